// SPDX-License-Identifier: BSD-2-Clause
/*
 * Names x86-64 and arm64 code that only jumps elsewhere. Linkers lay out their
 * PLTs differently, so each stub is decoded to find the GOT slot that it jumps
 * through.
 *
 * The decoders in cfi/ would not help here: they give an instruction's effect
 * on the stack, and not the address of its operand.
 */
#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "spans.h"

#define ENDBR64	       "\xf3\x0f\x1e\xfa"
#define MOVE_TO_R11    "\x41\xbb"
#define BOUNDS_PREFIX  "\xf2"
#define JUMP_INDIRECT  "\xff\x25"
#define JUMP	       "\xe9"
#define MIN_STUB_BYTES 8
#define MAX_STUB_BYTES 16

#define A64_BYTES      4
#define A64_BTI_C      0xd503245f
#define A64_BR_X17     0xd61f0220
#define A64_STUB_WORDS 6

/* A position in a section's code. */
struct code {
	const Elf_Data *data;
	uint64_t base;
	uint64_t at;
	bool is_arm64;
};

struct slot {
	uint64_t address;
	const char *name;
};

static bool open_code(struct code *code, Elf *elf, const char *name)
{
	GElf_Ehdr file;
	GElf_Shdr header;
	Elf_Scn *section = stat_elf_section(elf, name, &header);

	if (!section || !gelf_getehdr(elf, &file) ||
	    (file.e_machine != EM_X86_64 && file.e_machine != EM_AARCH64))
		return false;
	*code = (struct code){ elf_rawdata(section, NULL), header.sh_addr, 0,
			       file.e_machine == EM_AARCH64 };
	return code->data && code->data->d_buf;
}

/* Steps over the instruction, if it is next. */
static bool skip(struct code *code, const char *opcode, size_t operand_bytes)
{
	size_t length = strlen(opcode);

	if (code->at > code->data->d_size ||
	    length + operand_bytes > code->data->d_size - code->at ||
	    memcmp((char *)code->data->d_buf + code->at, opcode, length) != 0)
		return false;
	code->at += length + operand_bytes;
	return true;
}

/* Returns the address in the jump that starts a stub, or 0 for another opcode. */
static uint64_t jump_operand(struct code code, const char *opcode)
{
	uint32_t distance;

	skip(&code, ENDBR64, 0);
	skip(&code, MOVE_TO_R11, sizeof(uint32_t));
	skip(&code, BOUNDS_PREFIX, 0);
	if (!skip(&code, opcode, sizeof(distance)))
		return 0;
	memcpy(&distance, (char *)code.data->d_buf + code.at - sizeof(distance),
	       sizeof(distance));
	return code.base + code.at + (int32_t)le32toh(distance);
}

/* Returns the instruction that many words ahead, or 0 outside the section. */
static uint32_t a64_word(struct code code, int64_t ahead)
{
	uint64_t at = code.at + ahead * A64_BYTES;
	uint32_t word = 0;

	if (at < code.data->d_size && code.data->d_size - at >= sizeof(word))
		memcpy(&word, (char *)code.data->d_buf + at, sizeof(word));
	return le32toh(word);
}

/* Returns the slot that "adrp x16, page; ldr x17, [x16, offset]" reads, or 0. */
static uint64_t a64_slot(struct code code)
{
	uint32_t adrp = a64_word(code, 0), load = a64_word(code, 1);
	uint64_t pages = (adrp >> 3 & 0x1ffffc) | (adrp >> 29 & 3);

	if ((adrp & 0x9f00001f) != 0x90000010 ||
	    (load & 0xffc003ff) != 0xf9400211)
		return 0;
	pages = (pages ^ 0x100000) - 0x100000 + ((code.base + code.at) >> 12);
	return (pages << 12) + (uint64_t)(load >> 10 & 0xfff) * 8;
}

/* Returns the target of a function that is a single branch, or 0. */
static uint64_t a64_jump_target(struct code code)
{
	uint64_t words;

	code.at += a64_word(code, 0) == A64_BTI_C ? A64_BYTES : 0;
	words = a64_word(code, 0) ^ 0x14000000;
	if (words >> 26)
		return 0;
	return code.base + code.at +
	       ((words ^ 0x2000000) - 0x2000000) * A64_BYTES;
}

static const char *slot_name(Elf *elf, const GElf_Shdr *relocations,
			     const GElf_Rela *relocation,
			     const struct stat_vector *functions)
{
	Elf_Scn *table = elf_getscn(elf, relocations->sh_link);
	const struct stat_span *resolver;
	GElf_Shdr header;
	GElf_Sym symbol;

	switch (GELF_R_TYPE(relocation->r_info)) {
	case R_X86_64_IRELATIVE:
	case R_AARCH64_IRELATIVE:
		resolver = stat_spans_find(functions, relocation->r_addend);
		return resolver && resolver->start ==
					       (uint64_t)relocation->r_addend ?
			       resolver->name :
			       NULL;
	case R_X86_64_JUMP_SLOT:
	case R_X86_64_GLOB_DAT:
	case R_AARCH64_JUMP_SLOT:
	case R_AARCH64_GLOB_DAT:
		if (!gelf_getshdr(table, &header) ||
		    !gelf_getsym(elf_getdata(table, NULL),
				 GELF_R_SYM(relocation->r_info), &symbol))
			return NULL;
		return elf_strptr(elf, header.sh_link, symbol.st_name);
	default:
		return NULL;
	}
}

static int read_slots(struct stat_vector *slots, Elf *elf, const char *name,
		      const struct stat_vector *functions)
{
	GElf_Shdr header;
	Elf_Scn *section = stat_elf_section(elf, name, &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	GElf_Rela relocation;

	for (int i = 0; data && gelf_getrela(data, i, &relocation); i++) {
		const char *target =
			slot_name(elf, &header, &relocation, functions);
		struct slot *slot;

		if (!target || !target[0])
			continue;
		slot = stat_vector_grow(slots, sizeof(*slot), 1);
		if (!slot)
			return -1;
		*slot = (struct slot){ relocation.r_offset, target };
	}
	return 0;
}

static int compare_slots(const void *a, const void *b)
{
	return STAT_ORDER(((const struct slot *)a)->address,
			  ((const struct slot *)b)->address);
}

static struct stat_span x86_stub(struct code code)
{
	struct code next = code;

	next.at += MIN_STUB_BYTES;
	if (!jump_operand(next, JUMP_INDIRECT))
		next.at = code.at + MAX_STUB_BYTES;
	return (struct stat_span){
		.start = code.base + code.at,
		.end = code.base + MIN(next.at, code.data->d_size),
	};
}

/* An arm64 stub may begin with a BTI, and may authenticate its target. */
static struct stat_span a64_stub(struct code code)
{
	uint64_t here = code.base + code.at;
	int64_t last = 1;

	while (last < A64_STUB_WORDS && a64_word(code, last + 1) &&
	       a64_word(code, last) != A64_BR_X17)
		last++;
	return (struct stat_span){
		.start = here -
			 (a64_word(code, -1) == A64_BTI_C ? A64_BYTES : 0),
		.end = here + (last + 1) * A64_BYTES,
	};
}

static int add_stubs(struct stat_vector *stubs, struct code code,
		     const struct stat_vector *slots)
{
	for (; code.at < code.data->d_size;
	     code.at += code.is_arm64 ? A64_BYTES : MIN_STUB_BYTES) {
		struct slot wanted = {
			code.is_arm64 ? a64_slot(code) :
					jump_operand(code, JUMP_INDIRECT),
			NULL
		};
		const struct slot *slot = bsearch(&wanted, slots->items,
						  slots->count, sizeof(wanted),
						  compare_slots);
		struct stat_span stub;

		if (!slot)
			continue;
		stub = code.is_arm64 ? a64_stub(code) : x86_stub(code);
		stub.name = slot->name;
		if (stat_spans_add(stubs, stub))
			return -1;
	}
	return 0;
}

int stat_spans_from_plt(struct stat_vector *stubs, Elf *elf,
			const struct stat_vector *functions)
{
	static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got",
						".iplt" };
	struct stat_vector slots = { 0 };
	struct code code;
	int result = read_slots(&slots, elf, ".rela.plt", functions) ||
		     read_slots(&slots, elf, ".rela.dyn", functions);

	stat_vector_sort(&slots, sizeof(struct slot), compare_slots);
	for (size_t i = 0; !result && slots.count && i < STAT_COUNT(sections);
	     i++)
		if (open_code(&code, elf, sections[i]))
			result = add_stubs(stubs, code, &slots);
	stat_vector_free(&slots);
	return result ? -1 : 0;
}

void stat_spans_follow_jumps(struct stat_vector *functions, Elf *elf)
{
	struct code code;

	if (!open_code(&code, elf, ".text"))
		return;
	STAT_FOR_EACH(struct stat_span, span, functions) {
		struct stat_span *body;
		uint64_t target;

		code.at = span->start - code.base;
		target = code.is_arm64 ? a64_jump_target(code) :
					 jump_operand(code, JUMP);
		body = stat_spans_find(functions, target);
		if (body && body->start == target && !body->name)
			body->name = span->name;
	}
}
