// SPDX-License-Identifier: BSD-2-Clause
/*
 * Works out the unwind rule for any address of an image.
 *
 * A rule comes from .eh_frame, or else from .debug_frame. Code that neither
 * describes is a gap, and its rules are read from its instructions. The CFI is
 * read when the image is opened, and indexed when a rule is first needed.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "../symbols/image.h"
#include "areas.h"
#include "functions.h"
#include "machine.h"

/* How much of a gap is searched for a sign of frame pointers. */
#define GAP_SAMPLES	 16
#define GAP_SAMPLE_BYTES 8192

/* A rule that holds up to an address. */
struct rule_range {
	uint32_t rule;
	uint64_t end;
};

struct gap {
	uint64_t start;
	uint64_t end;
	size_t nr_known;
	/* the rules of the first nr_known bytes */
	uint32_t known[STAT_GAP_BYTES_MAX];
	/* the rule for the remaining bytes */
	uint32_t rest;
};

struct stat_rules {
	const struct stat_machine *machine;
	struct stat_elf file;
	struct stat_elf debug;
	struct stat_areas areas;
	bool failed;
	/* The CFI or the section headers are missing, so no gap gets a rule. */
	bool gaps_are_unknown;

	struct stat_functions eh_frame;
	struct stat_functions debug_frame;
	bool has_begun;
	/* where the outermost code at the entry point ends */
	uint64_t entry_end;

	struct stat_rules_inputs inputs;
	struct gap gap; /* the gap that was read last */
};

static bool read_code(struct stat_rules *rules, const struct stat_area *area,
		      uint64_t address, uint8_t *code, size_t bytes)
{
	if (pread(rules->file.fd, code, bytes,
		  address - area->address + area->offset) == (ssize_t)bytes)
		return true;
	rules->failed = true;
	return false;
}

/*
 * Looks an address up in one CFI section. Returns false if no function holds
 * it; *start and range->end then bound the gap.
 */
static bool look_up_cfi(const struct stat_rules *rules,
			struct stat_functions *functions, uint64_t address,
			uint64_t *start, struct rule_range *range)
{
	const struct stat_cfi_function *function =
		stat_functions_find(functions, address, start, &range->end);
	const struct stat_cfi_row *row;

	if (!function)
		return false;
	row = stat_functions_row(functions, function, address,
				 rules->machine->stack_pointer, &range->end);
	range->rule = row ? rules->machine->translate(row) : HWPMC_RULE_UNKNOWN;
	return true;
}

/*
 * Indexes the CFI, and finds how far the code at a program's entry point
 * reaches. A _start that is written in C has the CFI of an ordinary function,
 * which does not mark it as outermost. It starts with the rule of a function
 * just called, and never returns to that rule; so it ends where that rule comes
 * again, or the CFI stops.
 */
static void begin(struct stat_rules *rules)
{
	uint64_t entry = rules->areas.entry;

	rules->has_begun = true;
	if (stat_functions_index(&rules->eh_frame) ||
	    stat_functions_index(&rules->debug_frame))
		rules->failed = rules->gaps_are_unknown = true;
	rules->entry_end = entry;
	while (rules->areas.is_program) {
		struct rule_range range = { .end = UINT64_MAX };
		uint64_t start = 0;

		if (!look_up_cfi(rules, &rules->eh_frame, rules->entry_end,
				 &start, &range) ||
		    range.rule == HWPMC_RULE_OUTERMOST ||
		    (range.rule == rules->machine->called) !=
			    (rules->entry_end == entry))
			break;
		rules->entry_end = range.end;
	}
}

static bool has_cfi(const struct stat_rules *rules)
{
	return rules->eh_frame.list.count || rules->debug_frame.list.count;
}

static size_t read_gap_start(const struct stat_rules *rules,
			     const struct stat_area *area,
			     struct stat_gap_code head)
{
	const struct stat_gap_reader *reader = rules->machine->gap_reader;
	size_t known = 0;

	if (area->is_plt)
		return reader->read_plt(&head);
	if (rules->gap.start != rules->areas.entry)
		return reader->read_functions(&head);
	if (!rules->areas.is_program)
		known = reader->read_functions(&head);
	return known ? known : reader->read_entry(&head);
}

static bool gap_keeps_frame_pointers(struct stat_rules *rules,
				     const struct stat_area *area)
{
	uint64_t start = rules->gap.start, bytes = rules->gap.end - start;
	uint64_t stride = MAX(bytes / GAP_SAMPLES, GAP_SAMPLE_BYTES);
	uint8_t code[GAP_SAMPLE_BYTES];

	for (uint64_t at = 0; at < bytes; at += stride) {
		size_t count = MIN(bytes - at, sizeof(code));

		if (read_code(rules, area, start + at, code, count) &&
		    rules->machine->gap_reader->keeps_frame_pointers(code,
								     count))
			return true;
	}
	return false;
}

/*
 * Finds the rules of the current gap. The bytes that cannot be read with
 * certainty follow frame pointers only if the image has no CFI at all, or the
 * gap shows a prologue that sets one. Other gaps are mostly hand-written code
 * that puts the frame pointer to its own use, and following it would skip
 * frames or invent them.
 */
static void read_gap(struct stat_rules *rules, const struct stat_area *area)
{
	struct gap *gap = &rules->gap;
	uint8_t code[STAT_GAP_BYTES_MAX];
	struct stat_gap_code head = {
		code,
		MIN(gap->end - gap->start,
		    rules->machine->gap_reader->max_bytes),
		gap->known
	};

	gap->nr_known = read_code(rules, area, gap->start, code, head.bytes) ?
				read_gap_start(rules, area, head) :
				0;
	gap->rest = HWPMC_RULE_UNKNOWN;
	if (gap->nr_known < gap->end - gap->start &&
	    (!has_cfi(rules) || gap_keeps_frame_pointers(rules, area)))
		gap->rest = HWPMC_RULE_FRAME_POINTER;
}

static struct rule_range range_in_gap(struct stat_rules *rules,
				      const struct stat_area *area,
				      uint64_t address, uint64_t start,
				      uint64_t end)
{
	size_t most = rules->machine->gap_reader->max_bytes;
	uint64_t entry = rules->areas.entry;
	struct gap *gap = &rules->gap;
	size_t at;

	if (area->is_plt) {
		start = address - (address - start) % most;
		end = start + MIN(end - start, most);
	} else if (entry > start && entry < end) {
		*(address < entry ? &end : &start) = entry;
	}
	if (gap->start != start || gap->end != end) {
		gap->start = start;
		gap->end = end;
		read_gap(rules, area);
	}
	at = address - start;
	if (at >= gap->nr_known)
		return (struct rule_range){ gap->rest, end };
	while (at + 1 < gap->nr_known && gap->known[at + 1] == gap->known[at])
		at++;
	return (struct rule_range){ gap->known[at], start + at + 1 };
}

static struct rule_range range_from_sources(struct stat_rules *rules,
					    const struct stat_area *area,
					    uint64_t address)
{
	struct rule_range range = { HWPMC_RULE_UNKNOWN,
				    area->address + area->bytes };
	uint64_t start = area->address;

	if (look_up_cfi(rules, &rules->eh_frame, address, &start, &range) ||
	    look_up_cfi(rules, &rules->debug_frame, address, &start, &range) ||
	    rules->gaps_are_unknown)
		return range;
	return range_in_gap(rules, area, address, start, range.end);
}

static struct rule_range range_at(struct stat_rules *rules,
				  const struct stat_area *area,
				  uint64_t address)
{
	uint8_t last[STAT_LAG_BYTES];
	struct rule_range range;

	if (!rules->has_begun)
		begin(rules);
	if (address >= rules->areas.entry && address < rules->entry_end)
		return (struct rule_range){ HWPMC_RULE_OUTERMOST,
					    rules->entry_end };
	range = range_from_sources(rules, area, address);
	if (!rules->machine->may_lag || !rules->machine->may_lag(range.rule) ||
	    range.end - area->address < sizeof(last))
		return range;
	if (address < range.end - sizeof(last))
		range.end -= sizeof(last);
	else if (read_code(rules, area, range.end - sizeof(last), last,
			   sizeof(last)))
		range.rule = rules->machine->catch_up(range.rule, last);
	return range;
}

uint32_t stat_rules_at(struct stat_rules *rules, uint64_t offset, uint64_t *end)
{
	const struct stat_area *area = stat_areas_from(&rules->areas, offset);
	struct rule_range range;

	if (!area || offset < area->offset) {
		*end = area ? area->offset : UINT64_MAX;
		return HWPMC_RULE_UNKNOWN;
	}
	range = range_at(rules, area, offset - area->offset + area->address);
	*end = range.end - area->address + area->offset;
	return range.rule;
}

uint32_t stat_rules_find(struct stat_rules *rules, uint64_t offset)
{
	uint64_t end;
	uint32_t rule = stat_rules_at(rules, offset, &end);

	while (rule == STAT_RULE_PADDING)
		rule = offset ? stat_rules_at(rules, --offset, &end) :
				HWPMC_RULE_UNKNOWN;
	return rule;
}

bool stat_rules_failed(const struct stat_rules *rules)
{
	return rules->failed;
}

bool stat_rules_are_stale(const struct stat_rules *rules)
{
	return stat_elf_is_rewritten(&rules->file);
}

const struct stat_rules_inputs *
stat_rules_inputs(const struct stat_rules *rules)
{
	return &rules->inputs;
}

static struct iovec bytes_of(const struct stat_functions *functions)
{
	return (struct iovec){ functions->section.data.d_buf,
			       functions->section.data.d_size };
}

static void describe_inputs(struct stat_rules *rules)
{
	struct stat_rules_inputs *inputs = &rules->inputs;
	struct stat status;

	inputs->identity = stat_elf_build_id(&rules->file);
	inputs->facts = (struct stat_rules_facts){
		.owner = fstat(rules->file.fd, &status) ? UINT64_MAX :
							  status.st_uid,
		.entry = rules->areas.entry,
		.is_program = rules->areas.is_program,
		.eh_frame_address = rules->eh_frame.section.address,
	};
	inputs->parts[0] =
		(struct iovec){ &inputs->facts, sizeof(inputs->facts) };
	inputs->parts[1] = (struct iovec){ rules->areas.list.items,
					   rules->areas.list.count *
						   sizeof(struct stat_area) };
	inputs->parts[2] = bytes_of(&rules->eh_frame);
	inputs->parts[3] = bytes_of(&rules->debug_frame);
	for (size_t i = 0; i < STAT_RULES_PARTS; i++) {
		inputs->facts.part_bytes[i] = inputs->parts[i].iov_len;
		inputs->bytes += inputs->parts[i].iov_len;
	}
}

/*
 * Reads the CFI sections. It never asks debuginfod, because the rings would
 * overflow while it waited.
 */
static void read_cfi(struct stat_rules *rules, const char *path)
{
	struct stat_catalog catalog = { .root = "", .is_offline = true };
	struct stat_image image = { .catalog = &catalog, .key.path = path };
	struct stat_elf *holder = &rules->file;

	if (!stat_elf_section(holder->elf, ".debug_frame", NULL)) {
		holder = &rules->debug;
		stat_find_debug(&image, &rules->file, ".debug_frame", holder);
	}
	if (stat_eh_frame_read(&rules->eh_frame.section, rules->file.elf))
		rules->failed = rules->gaps_are_unknown = true;
	/* Without section headers, a PLT cannot be told from other code. */
	rules->gaps_are_unknown |= rules->eh_frame.section.is_unbounded;
	if (stat_debug_frame_read(&rules->debug_frame.section, holder) ||
	    stat_elf_is_rewritten(&rules->debug)) {
		rules->debug_frame.section = (struct stat_cfi_section){ 0 };
		rules->failed = true;
	}
	stat_elf_detach(&rules->debug);
}

static const struct stat_machine *machine_of(Elf *elf)
{
	static const struct stat_machine *const machines[] = {
		&stat_x86_machine, &stat_arm64_machine
	};
	GElf_Ehdr header;

	if (!gelf_getehdr(elf, &header) ||
	    header.e_ident[EI_DATA] != ELFDATA2LSB ||
	    header.e_ident[EI_CLASS] != ELFCLASS64)
		return NULL;
	for (size_t i = 0; i < STAT_COUNT(machines); i++)
		if (machines[i]->id == header.e_machine)
			return machines[i];
	return NULL;
}

uint32_t stat_rules_machine(const struct stat_rules *rules)
{
	return rules->machine->id;
}

struct stat_rules *stat_rules_open(struct stat_elf *file, const char *path)
{
	struct stat_rules *rules = calloc(1, sizeof(*rules));
	int error = ENOEXEC;

	if (!rules) {
		stat_elf_close(file);
		errno = ENOMEM;
		return NULL;
	}
	rules->file = *file;
	*file = (struct stat_elf){ 0 };
	rules->machine = machine_of(rules->file.elf);
	if (rules->machine) {
		if (!stat_areas_read(&rules->areas, &rules->file)) {
			read_cfi(rules, path);
			describe_inputs(rules);
			return rules;
		}
		error = errno;
	}
	stat_rules_close(rules);
	errno = error;
	return NULL;
}

void stat_rules_close(struct stat_rules *rules)
{
	if (!rules)
		return;
	stat_functions_free(&rules->eh_frame);
	stat_functions_free(&rules->debug_frame);
	stat_elf_close(&rules->debug);
	stat_elf_close(&rules->file);
	stat_vector_free(&rules->areas.list);
	free(rules);
}
