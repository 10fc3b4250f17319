// SPDX-License-Identifier: BSD-2-Clause
/*
 * A rule comes from .eh_frame, else from .debug_frame, else from the code in the
 * gap between their functions. The CFI is read when the image is opened, and
 * indexed when a rule is first needed.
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
struct run {
	uint32_t rule;
	uint64_t end;
};

struct gap {
	uint64_t start;
	uint64_t end;
	size_t nr_sure;
	uint32_t sure[STAT_STUB_BYTES_MAX]; /* the rules of its first bytes */
	uint32_t rest;
};

struct stat_rules {
	const struct stat_machine *machine;
	struct stat_elf file;
	struct stat_elf debug;
	struct stat_areas areas;
	bool failed;
	bool has_blind_gaps; /* nothing can be said of code without CFI */

	struct stat_functions eh_frame;
	struct stat_functions debug_frame;
	bool has_begun;
	uint64_t entry_end; /* of the entry point's CFI */

	struct stat_rules_basis basis;
	struct gap gap; /* the latest */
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

/* False if no function holds the address; *start and run->end then bound the gap. */
static bool ask_cfi(const struct stat_rules *rules,
		    struct stat_functions *functions, uint64_t address,
		    uint64_t *start, struct run *run)
{
	const struct stat_cfi_function *function =
		stat_functions_find(functions, address, start, &run->end);
	const struct stat_cfi_row *row;

	if (!function)
		return false;
	row = stat_functions_row(functions, function, address,
				 rules->machine->stack_pointer, &run->end);
	run->rule = row ? rules->machine->translate(row) : HWPMC_RULE_UNKNOWN;
	return true;
}

/* A _start in C has the CFI of any function. It never gets back to its first rule. */
static void begin(struct stat_rules *rules)
{
	uint64_t entry = rules->areas.entry;

	rules->has_begun = true;
	if (stat_functions_index(&rules->eh_frame) ||
	    stat_functions_index(&rules->debug_frame))
		rules->failed = rules->has_blind_gaps = true;
	rules->entry_end = entry;
	while (rules->areas.is_program) {
		struct run run = { .end = UINT64_MAX };
		uint64_t start = 0;

		if (!ask_cfi(rules, &rules->eh_frame, rules->entry_end, &start,
			     &run) ||
		    run.rule == HWPMC_RULE_OUTERMOST ||
		    (run.rule == rules->machine->called) !=
			    (rules->entry_end == entry))
			break;
		rules->entry_end = run.end;
	}
}

static bool has_cfi(const struct stat_rules *rules)
{
	return rules->eh_frame.list.count || rules->debug_frame.list.count;
}

static size_t read_stub(const struct stat_rules *rules,
			const struct stat_area *area, struct stat_stub stub)
{
	const struct stat_stub_reader *reader = rules->machine->stubs;
	size_t sure = 0;

	if (area->is_plt)
		return reader->read_plt(&stub);
	if (rules->gap.start != rules->areas.entry)
		return reader->read_functions(&stub);
	if (!rules->areas.is_program)
		sure = reader->read_functions(&stub);
	return sure ? sure : reader->read_entry(&stub);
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
		    rules->machine->stubs->keeps_frame_pointers(code, count))
			return true;
	}
	return false;
}

/*
 * Among code that has CFI, code without it is mostly hand-written and uses the
 * frame pointer for its own ends; following that would skip frames, or invent
 * them.
 */
static void read_gap(struct stat_rules *rules, const struct stat_area *area)
{
	struct gap *gap = &rules->gap;
	uint8_t code[STAT_STUB_BYTES_MAX];
	struct stat_stub stub = { code,
				  MIN(gap->end - gap->start,
				      rules->machine->stubs->stub_bytes),
				  gap->sure };

	gap->nr_sure = read_code(rules, area, gap->start, code, stub.bytes) ?
			       read_stub(rules, area, stub) :
			       0;
	gap->rest = HWPMC_RULE_UNKNOWN;
	if (gap->nr_sure < gap->end - gap->start &&
	    (!has_cfi(rules) || gap_keeps_frame_pointers(rules, area)))
		gap->rest = HWPMC_RULE_FRAME_POINTER;
}

static struct run run_in_gap(struct stat_rules *rules,
			     const struct stat_area *area, uint64_t address,
			     uint64_t start, uint64_t end)
{
	size_t most = rules->machine->stubs->stub_bytes;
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
	if (at >= gap->nr_sure)
		return (struct run){ gap->rest, end };
	while (at + 1 < gap->nr_sure && gap->sure[at + 1] == gap->sure[at])
		at++;
	return (struct run){ gap->sure[at], start + at + 1 };
}

static struct run run_from_sources(struct stat_rules *rules,
				   const struct stat_area *area,
				   uint64_t address)
{
	struct run run = { HWPMC_RULE_UNKNOWN, area->address + area->bytes };
	uint64_t start = area->address;

	if (ask_cfi(rules, &rules->eh_frame, address, &start, &run) ||
	    ask_cfi(rules, &rules->debug_frame, address, &start, &run) ||
	    rules->has_blind_gaps)
		return run;
	return run_in_gap(rules, area, address, start, run.end);
}

static struct run run_at(struct stat_rules *rules, const struct stat_area *area,
			 uint64_t address)
{
	uint8_t last[STAT_LAG_BYTES];
	struct run run;

	if (!rules->has_begun)
		begin(rules);
	if (address >= rules->areas.entry && address < rules->entry_end)
		return (struct run){ HWPMC_RULE_OUTERMOST, rules->entry_end };
	run = run_from_sources(rules, area, address);
	if (!rules->machine->may_lag || !rules->machine->may_lag(run.rule) ||
	    run.end - area->address < sizeof(last))
		return run;
	if (address < run.end - sizeof(last))
		run.end -= sizeof(last);
	else if (read_code(rules, area, run.end - sizeof(last), last,
			   sizeof(last)))
		run.rule = rules->machine->catch_up(run.rule, last);
	return run;
}

uint32_t stat_rules_at(struct stat_rules *rules, uint64_t offset, uint64_t *end)
{
	const struct stat_area *area = stat_areas_from(&rules->areas, offset);
	struct run run;

	if (!area || offset < area->offset) {
		*end = area ? area->offset : UINT64_MAX;
		return HWPMC_RULE_UNKNOWN;
	}
	run = run_at(rules, area, offset - area->offset + area->address);
	*end = run.end - area->address + area->offset;
	return run.rule;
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

const struct stat_rules_basis *stat_rules_basis(const struct stat_rules *rules)
{
	return &rules->basis;
}

static struct iovec bytes_of(const struct stat_functions *functions)
{
	return (struct iovec){ functions->section.data.d_buf,
			       functions->section.data.d_size };
}

static void describe_basis(struct stat_rules *rules)
{
	struct stat_rules_basis *basis = &rules->basis;
	struct stat status;

	basis->identity = stat_elf_build_id(&rules->file);
	basis->facts = (struct stat_rules_facts){
		.owner = fstat(rules->file.fd, &status) ? UINT64_MAX :
							  status.st_uid,
		.entry = rules->areas.entry,
		.is_program = rules->areas.is_program,
		.eh_frame_address = rules->eh_frame.section.address,
	};
	basis->parts[0] = (struct iovec){ &basis->facts, sizeof(basis->facts) };
	basis->parts[1] = (struct iovec){ rules->areas.list.items,
					  rules->areas.list.count *
						  sizeof(struct stat_area) };
	basis->parts[2] = bytes_of(&rules->eh_frame);
	basis->parts[3] = bytes_of(&rules->debug_frame);
	for (size_t i = 0; i < STAT_RULES_PARTS; i++) {
		basis->facts.part_bytes[i] = basis->parts[i].iov_len;
		basis->bytes += basis->parts[i].iov_len;
	}
}

/* The rings would overflow while a server was asked. */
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
		rules->failed = rules->has_blind_gaps = true;
	/* Without section headers, nothing tells a PLT from other code. */
	rules->has_blind_gaps |= rules->eh_frame.section.is_unbounded;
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
			describe_basis(rules);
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
