// SPDX-License-Identifier: BSD-2-Clause
/*
 * Reads the entries of .eh_frame and .debug_frame, for the unwinder and for the
 * symbol table. A stripped image keeps .eh_frame, which still says where each
 * function starts and ends; that keeps an unnamed function's samples together.
 */
#include "ehframe.h"

#include <dwarf.h>
#include <string.h>

#include "spans.h"

/* A sparse file can claim any size. Real sections have a few dozen megabytes. */
#define SECTION_BYTES_MAX (256 << 20)
/* A compressed section may unpack to this many times its whole file. */
#define INFLATION_MAX 8
/* A CIE is read again for each of its functions. Real ones have 20 to 40 bytes. */
#define CIE_BYTES_MAX 512

#define FORMAT_MASK 0x0f

static uint64_t read_number(const struct stat_cfi_section *section,
			    struct pmc_cursor *in, uint8_t encoding)
{
	bool is_signed = encoding & DW_EH_PE_signed;
	size_t width;

	switch (encoding & FORMAT_MASK & ~DW_EH_PE_signed) {
	case DW_EH_PE_absptr:
		width = section->ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
		break;
	case DW_EH_PE_uleb128:
		return pmc_cursor_leb(in, is_signed);
	case DW_EH_PE_udata2:
		width = 2;
		break;
	case DW_EH_PE_udata4:
		width = 4;
		break;
	case DW_EH_PE_udata8:
		width = 8;
		break;
	default:
		in->failed = true;
		return 0;
	}
	return pmc_sign_extend(pmc_cursor_fixed(in, width),
			       is_signed ? 8 * width : 64);
}

uint64_t stat_cfi_address(const struct stat_cfi_section *section,
			  struct pmc_cursor *in, uint8_t encoding)
{
	uint64_t base = 0;

	if ((encoding & ~FORMAT_MASK) == DW_EH_PE_pcrel)
		base = section->address +
		       (in->at - (const uint8_t *)section->data.d_buf);
	else if (encoding & ~FORMAT_MASK)
		in->failed = true;
	return base + read_number(section, in, encoding);
}

static struct pmc_cursor cursor_at(const struct stat_cfi_section *section,
				   uint64_t offset)
{
	const uint8_t *bytes = section->data.d_buf;
	struct pmc_cursor in = { bytes, bytes + section->data.d_size, false };

	pmc_cursor_take(&in, offset);
	return in;
}

/* Returns the length of an entry after its length field, or 0 for a terminator. */
static uint64_t length_at(const struct stat_cfi_section *section,
			  uint64_t offset)
{
	struct pmc_cursor in = cursor_at(section, offset);
	uint64_t length = pmc_cursor_fixed(&in, 4);

	return length == UINT32_MAX ? pmc_cursor_fixed(&in, 8) : length;
}

/* Returns the encoding in which a CIE's FDEs give their start and length. */
static uint8_t encoding_of(const struct stat_cfi_section *section,
			   const Dwarf_CIE *cie)
{
	const char *letter = cie->augmentation;
	struct pmc_cursor in = { cie->augmentation_data,
				 cie->initial_instructions, false };

	if (!strchr(letter, 'R'))
		return DW_EH_PE_absptr;
	if (!in.at || in.at > in.end)
		return DW_EH_PE_omit;
	for (; *letter != 'R'; letter++) {
		if (*letter == 'L')
			pmc_cursor_take(&in, 1);
		else if (*letter == 'P')
			read_number(section, &in, pmc_cursor_fixed(&in, 1));
		else if (!strchr("zSBG", *letter))
			return DW_EH_PE_omit;
	}
	return in.failed || in.at == in.end ? DW_EH_PE_omit : *in.at;
}

static int read_entry(const struct stat_cfi_section *section, uint64_t offset,
		      Dwarf_Off *next, Dwarf_CFI_Entry *entry)
{
	return dwarf_next_cfi(section->ident, (Elf_Data *)&section->data,
			      section->is_eh, offset, next, entry);
}

static bool read_fde(const struct stat_cfi_section *section,
		     const Dwarf_FDE *entry, struct stat_fde *fde)
{
	struct pmc_cursor in = { entry->start, entry->end, false };
	Dwarf_CFI_Entry common;
	Dwarf_Off unused;

	if (entry->CIE_pointer >= section->data.d_size || in.at > in.end ||
	    length_at(section, entry->CIE_pointer) > CIE_BYTES_MAX ||
	    read_entry(section, entry->CIE_pointer, &unused, &common) ||
	    !dwarf_cfi_cie_p(&common) ||
	    common.cie.initial_instructions >
		    common.cie.initial_instructions_end)
		return false;
	fde->cie_offset = entry->CIE_pointer;
	fde->cie = common.cie;
	fde->encoding = encoding_of(section, &fde->cie);
	fde->start = stat_cfi_address(section, &in, fde->encoding);
	fde->end = fde->start + read_number(section, &in, fde->encoding);
	pmc_cursor_take(&in, fde->cie.augmentation[0] == 'z' ?
				     pmc_cursor_uleb(&in) :
				     fde->cie.fde_augmentation_data_size);
	fde->instructions = in;
	/* A linker leaves the entry of a discarded function at 0. */
	return !in.failed && fde->start && fde->start < fde->end;
}

bool stat_fde_next(const struct stat_cfi_section *section, uint64_t *offset,
		   struct stat_fde *fde)
{
	while (*offset < section->data.d_size) {
		Dwarf_Off next = *offset;
		Dwarf_CFI_Entry entry;
		int result;

		if (!section->is_unbounded && !length_at(section, *offset)) {
			*offset += sizeof(uint32_t);
			continue;
		}
		fde->offset = *offset;
		result = read_entry(section, fde->offset, &next, &entry);
		*offset = next > fde->offset ? next : UINT64_MAX;
		if (!result && !dwarf_cfi_cie_p(&entry) &&
		    read_fde(section, &entry.fde, fde))
			return true;
	}
	return false;
}

static int set_section(struct stat_cfi_section *section, Elf *elf,
		       const Elf_Data *data, uint64_t address)
{
	section->ident = (const unsigned char *)elf_getident(elf, NULL);
	if (!data || (data->d_size && !data->d_buf) || !section->ident ||
	    section->ident[EI_DATA] != ELFDATA2LSB)
		return -1;
	section->data = *data;
	section->address = address;
	return 0;
}

/*
 * Reads up to that many bytes at an address, but not past the end of its
 * segment.
 */
static int read_loaded(struct stat_cfi_section *section, Elf *elf,
		       uint64_t address, uint64_t bytes)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
		uint64_t at = address - header.p_vaddr;

		if (header.p_type != PT_LOAD || at >= header.p_filesz)
			continue;
		if (bytes > header.p_filesz - at)
			bytes = header.p_filesz - at;
		return set_section(section, elf,
				   elf_getdata_rawchunk(elf,
							header.p_offset + at,
							bytes, ELF_T_BYTE),
				   address);
	}
	return -1;
}

/*
 * Finds .eh_frame without section headers, through .eh_frame_hdr. That has a
 * version, three encodings, and then the address of .eh_frame.
 */
static int read_by_segment(struct stat_cfi_section *section, Elf *elf)
{
	struct stat_cfi_section index = { 0 };
	struct pmc_cursor in;
	GElf_Phdr header;
	uint64_t address;
	uint8_t encoding;
	int i = 0;

	do {
		if (!gelf_getphdr(elf, i++, &header))
			return 0;
	} while (header.p_type != PT_GNU_EH_FRAME || !header.p_filesz);
	if (read_loaded(&index, elf, header.p_vaddr, 4 + sizeof(address)))
		return -1;
	in = cursor_at(&index, 1);
	encoding = pmc_cursor_fixed(&in, 1);
	pmc_cursor_take(&in, 2);
	address = stat_cfi_address(&index, &in, encoding);
	section->is_unbounded = true;
	return in.failed ?
		       -1 :
		       read_loaded(section, elf, address, SECTION_BYTES_MAX);
}

int stat_eh_frame_read(struct stat_cfi_section *section, Elf *elf)
{
	GElf_Shdr header;
	Elf_Scn *found = stat_elf_section(elf, ".eh_frame", &header);

	*section = (struct stat_cfi_section){ .is_eh = true };
	if (!found)
		return read_by_segment(section, elf);
	if (header.sh_size > SECTION_BYTES_MAX)
		return -1;
	return set_section(section, elf, elf_rawdata(found, NULL),
			   header.sh_addr);
}

int stat_debug_frame_read(struct stat_cfi_section *section,
			  const struct stat_elf *file)
{
	GElf_Shdr header;
	Elf_Scn *found = stat_elf_section(file->elf, ".debug_frame", &header);
	GElf_Chdr packed;

	*section = (struct stat_cfi_section){ 0 };
	if (!found)
		return 0;
	if (header.sh_size > SECTION_BYTES_MAX)
		return -1;
	if (header.sh_flags & SHF_COMPRESSED &&
	    (!gelf_getchdr(found, &packed) ||
	     packed.ch_size > SECTION_BYTES_MAX ||
	     packed.ch_size / INFLATION_MAX > file->version.bytes ||
	     elf_compress(found, 0, 0) < 0))
		return -1;
	return set_section(section, file->elf, elf_getdata(found, NULL), 0);
}

int stat_spans_from_eh_frame(struct stat_vector *spans, Elf *elf)
{
	struct stat_cfi_section section;
	struct stat_fde fde;

	if (stat_eh_frame_read(&section, elf))
		return 0;
	for (uint64_t at = 0; stat_fde_next(&section, &at, &fde);)
		if (stat_spans_add(spans,
				   (struct stat_span){ .start = fde.start,
						       .end = fde.end,
						       .rank = UINT32_MAX }))
			return -1;
	return 0;
}
