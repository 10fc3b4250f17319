// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a mapped file's build id from its first page, if that is in memory. A
 * user controls the contents, and can change them while they are read.
 */
#include <linux/elf.h>
#include <linux/highmem.h>
#include <linux/pagemap.h>
#include <linux/uaccess.h>

#include "image/image.h"

#define PMC_NT_GNU_BUILD_ID 3

/*
 * The caller holds no reference to the page, which may even have been unmapped.
 */
static bool pmc_page_read(const void *page, u64 offset, void *to, size_t bytes)
{
	return offset <= PAGE_SIZE && bytes <= PAGE_SIZE - offset &&
	       !copy_from_kernel_nofault(to, page + offset, bytes);
}

static unsigned int pmc_notes_search(const void *page, u64 offset, u64 bytes,
				     u64 alignment, u8 *id)
{
	u64 end = offset + min_t(u64, bytes, PAGE_SIZE);
	struct {
		Elf32_Nhdr header; /* the same for 64 bits */
		char name[4];
	} note;

	alignment = alignment == 8 ? 8 : 4;
	while (offset + sizeof(note) <= end &&
	       pmc_page_read(page, offset, &note, sizeof(note))) {
		u32 id_bytes = note.header.n_descsz;

		offset = ALIGN(offset + sizeof(note.header) +
				       note.header.n_namesz,
			       alignment);
		if (note.header.n_type == PMC_NT_GNU_BUILD_ID &&
		    note.header.n_namesz == 4 && !memcmp(note.name, "GNU", 4))
			return id_bytes <= HWPMC_BUILD_ID_MAX &&
					       pmc_page_read(page, offset, id,
							     id_bytes) ?
				       id_bytes :
				       0;
		offset = ALIGN(offset + id_bytes, alignment);
	}
	return 0;
}

static bool pmc_segment_read(const void *page, u64 offset, bool wide,
			     Elf64_Phdr *segment)
{
	Elf32_Phdr narrow;

	if (wide)
		return pmc_page_read(page, offset, segment, sizeof(*segment));
	if (!pmc_page_read(page, offset, &narrow, sizeof(narrow)))
		return false;
	segment->p_type = narrow.p_type;
	segment->p_offset = narrow.p_offset;
	segment->p_filesz = narrow.p_filesz;
	segment->p_align = narrow.p_align;
	return true;
}

static unsigned int pmc_elf_search(const void *page, u8 *id)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} elf;
	unsigned int count, id_bytes = 0;
	Elf64_Phdr segment;
	u64 offset;
	bool wide;

	if (!pmc_page_read(page, 0, &elf, sizeof(elf)) ||
	    memcmp(elf.wide.e_ident, ELFMAG, SELFMAG))
		return 0;
	wide = elf.wide.e_ident[EI_CLASS] == ELFCLASS64;
	offset = wide ? elf.wide.e_phoff : elf.narrow.e_phoff;
	count = wide ? elf.wide.e_phnum : elf.narrow.e_phnum;

	while (!id_bytes && count-- &&
	       pmc_segment_read(page, offset, wide, &segment)) {
		if (segment.p_type == PT_NOTE)
			id_bytes = pmc_notes_search(page, segment.p_offset,
						    segment.p_filesz,
						    segment.p_align, id);
		offset += wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
	}
	return id_bytes;
}

/**
 * pmc_build_id_read() - find a file's build id without waiting
 * @file: the file
 * @id: HWPMC_BUILD_ID_MAX bytes, which are zero unless they hold the id
 *
 * Dropping a reference to the page could free it, which a probe may not do on
 * PREEMPT_RT. It is read without one, and believed if it is still the file's.
 *
 * Context: any but the NMI.
 * Return: the id's length, or zero.
 */
unsigned int pmc_build_id_read(struct file *file, u8 *id)
{
	struct xarray *pages = &file->f_mapping->i_pages;
	unsigned int id_bytes = 0;
	struct folio *folio;

	if (!S_ISREG(file_inode(file)->i_mode) || IS_DAX(file_inode(file)))
		return 0;
	rcu_read_lock();
	folio = xa_load(pages, 0);
	if (folio && !xa_is_value(folio) && folio_test_uptodate(folio)) {
		void *page = kmap_local_page(&folio->page);

		id_bytes = pmc_elf_search(page, id);
		kunmap_local(page);
		/*
		 * The page must be read before the cache is checked again.
		 * Pairs with the release of the xarray's lock when the page is
		 * removed, which comes before any reuse of the page.
		 */
		smp_rmb();
		if (xa_load(pages, 0) != folio)
			id_bytes = 0;
	}
	rcu_read_unlock();
	memset(id + id_bytes, 0, HWPMC_BUILD_ID_MAX - id_bytes);
	return id_bytes;
}
