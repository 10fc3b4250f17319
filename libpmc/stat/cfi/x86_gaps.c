// SPDX-License-Identifier: BSD-2-Clause
/*
 * Reads unwind rules from x86-64 instructions, for the little code without CFI
 * that every process runs: PLTs, entry points, _init, crtstuff and part of
 * clone.
 */
#include <string.h>

#include "machine.h"
#include "x86_decode.h"

enum {
	ENCODED_RBX = 3,
	ENCODED_RBP = 5
};
enum {
	NR_EXIT = 60,
	NR_EXIT_GROUP = 231
};

#define DEEPEST_SLOT 14
#define GAP_BYTES    1024

/*
 * How many words below the CFA rsp is, and the slots in which rbp and rbx are
 * saved.
 */
struct frame {
	int64_t depth;
	uint32_t rbp;
	uint32_t rbx;
};

struct reader {
	const struct stat_gap_code *gap;
	size_t at;
	struct frame frame;
	size_t furthest; /* the furthest target of any jump so far */
	/*
	 * The frame at each offset. A depth of 0 means that it is not reached
	 * yet.
	 */
	struct frame expected[GAP_BYTES];
};

static const struct frame called = { .depth = 1 };

static uint32_t rule_of(struct frame frame)
{
	return HWPMC_X86_RULE(HWPMC_X86_RULE_CFA, HWPMC_X86_RSP, frame.depth,
			      frame.rbp, frame.rbx);
}

static struct stat_x86_instruction decode(const struct stat_gap_code *gap,
					  size_t at)
{
	return stat_x86_decode(gap->code + at, gap->bytes - at);
}

static size_t fill(const struct stat_gap_code *gap, size_t at, size_t bytes,
		   uint32_t rule)
{
	while (bytes--)
		gap->rules[at++] = rule;
	return at;
}

static bool ends_flow(struct stat_x86_instruction instruction)
{
	return instruction.effect >= STAT_X86_JUMP;
}

static size_t skip_padding(const struct stat_gap_code *gap, size_t at)
{
	while (at < gap->bytes) {
		struct stat_x86_instruction next = decode(gap, at);

		if (!gap->code[at])
			next.bytes = 1;
		else if (next.effect != STAT_X86_NOP &&
			 next.effect != STAT_X86_TRAP)
			break;
		at = fill(gap, at, next.bytes, STAT_RULE_PADDING);
	}
	return at;
}

static size_t read_plt(const struct stat_gap_code *gap)
{
	struct frame frame = called;
	size_t at = 0;

	while (at < gap->bytes) {
		struct stat_x86_instruction next = decode(gap, at);

		if (next.effect == STAT_X86_UNKNOWN)
			break;
		/*
		 * Only the PLT's header pushes from memory. It pushes the link
		 * map, and a stub has already pushed its index.
		 */
		if (next.effect == STAT_X86_PUSH_MEMORY)
			frame.depth = 2;
		at = fill(gap, at, next.bytes, rule_of(frame));
		if (next.effect == STAT_X86_PUSH ||
		    next.effect == STAT_X86_PUSH_MEMORY)
			frame.depth++;
		if (ends_flow(next)) {
			frame = called;
			at = skip_padding(gap, at);
		}
	}
	return at;
}

static size_t read_entry(const struct stat_gap_code *gap)
{
	size_t at = 0, end = gap->bytes, furthest = 0;
	int64_t eax = 0;

	while (at < end) {
		struct stat_x86_instruction next = decode(gap, at);
		size_t target = at + next.bytes + next.value;
		bool exits = next.effect == STAT_X86_SYSCALL &&
			     (eax == NR_EXIT || eax == NR_EXIT_GROUP);

		if (next.effect == STAT_X86_UNKNOWN)
			break;
		at = fill(gap, at, next.bytes, HWPMC_RULE_OUTERMOST);
		if (next.effect == STAT_X86_SET_EAX)
			eax = next.value;
		/* The target of a call is another function, so stop there. */
		if (next.effect == STAT_X86_CALL && target > at && target < end)
			end = target;
		if (next.effect == STAT_X86_BRANCH && target > furthest &&
		    target < end)
			furthest = target;
		if ((exits || ends_flow(next)) && at > furthest)
			break;
	}
	return at;
}

/*
 * Notes that control reaches at with the current frame. Returns false if
 * another path brought a different one, or control leaves the code with a frame
 * still set up.
 */
static bool arrive(struct reader *reader, size_t at)
{
	struct frame *expected;

	if (at >= reader->gap->bytes)
		return rule_of(reader->frame) == STAT_X86_RULE_CALLED;
	expected = &reader->expected[at];
	if (!expected->depth && at >= reader->at)
		*expected = reader->frame;
	if (at > reader->furthest)
		reader->furthest = at;
	return rule_of(*expected) == rule_of(reader->frame);
}

static void push(struct frame *frame, int64_t reg)
{
	uint32_t *slot = reg == ENCODED_RBP ? &frame->rbp :
			 reg == ENCODED_RBX ? &frame->rbx :
					      NULL;

	frame->depth++;
	if (slot && *slot == HWPMC_X86_SLOT_SAME)
		*slot = frame->depth <= DEEPEST_SLOT ? frame->depth :
						       HWPMC_X86_SLOT_LOST;
}

static void pop(struct frame *frame, int64_t reg)
{
	if (reg == ENCODED_RBP && frame->rbp == frame->depth)
		frame->rbp = HWPMC_X86_SLOT_SAME;
	if (reg == ENCODED_RBX && frame->rbx == frame->depth)
		frame->rbx = HWPMC_X86_SLOT_SAME;
	frame->depth--;
}

static bool follow(struct reader *reader, struct stat_x86_instruction next)
{
	struct frame *frame = &reader->frame;

	switch (next.effect) {
	case STAT_X86_SET_RSP:
	case STAT_X86_TRAP:
		return false;
	case STAT_X86_BRANCH:
	case STAT_X86_JUMP:
		return arrive(reader, reader->at + next.value);
	case STAT_X86_LEAVE:
		return rule_of(*frame) == STAT_X86_RULE_CALLED;
	case STAT_X86_PUSH:
		push(frame, next.value);
		break;
	case STAT_X86_PUSH_MEMORY:
		push(frame, -1);
		break;
	case STAT_X86_POP:
		pop(frame, next.value);
		break;
	case STAT_X86_GROW:
		frame->depth += next.value / 8;
		return !(next.value % 8) && frame->depth > 0 &&
		       frame->depth <= INT16_MAX;
	default:
		break;
	}
	return frame->depth > 0 && frame->depth <= INT16_MAX;
}

/*
 * Guesses that a function starts at reader->at, and returns whether every path
 * through it confirms the guess.
 */
static bool read_function(struct reader *reader)
{
	const struct stat_gap_code *gap = reader->gap;

	reader->frame = called;
	while (reader->at < gap->bytes && arrive(reader, reader->at)) {
		struct stat_x86_instruction next = decode(gap, reader->at);

		if (next.effect == STAT_X86_UNKNOWN)
			return false;
		reader->at = fill(gap, reader->at, next.bytes,
				  rule_of(reader->frame));
		if (!follow(reader, next))
			return false;
		if (!ends_flow(next))
			continue;
		if (reader->at > reader->furthest)
			return true;
		reader->at = skip_padding(gap, reader->at);
		if (reader->at == gap->bytes ||
		    !reader->expected[reader->at].depth)
			return false;
		reader->frame = reader->expected[reader->at];
	}
	return false;
}

/*
 * glibc's clone has no CFI from the system call on, where parent and child run
 * the same code on different stacks. That code gets a rule of its own.
 */
static void mark_clone(const struct stat_gap_code *gap, size_t bytes)
{
	static const uint8_t syscall_test[] = { 0x0f, 0x05, 0x48, 0x85, 0xc0 };

	if (bytes < sizeof(syscall_test) ||
	    memcmp(gap->code, syscall_test, sizeof(syscall_test)) != 0)
		return;
	for (size_t at = 0;
	     at < bytes && gap->rules[at] == STAT_X86_RULE_CALLED; at++)
		gap->rules[at] = HWPMC_X86_RULE(HWPMC_X86_RULE_CLONE,
						HWPMC_X86_RSP, 1, 0, 0);
}

static size_t read_functions(const struct stat_gap_code *gap)
{
	size_t known = skip_padding(gap, 0);
	struct reader reader;

	if (known == gap->bytes)
		return known;
	reader = (struct reader){ .gap = gap, .at = known };
	while (read_function(&reader))
		known = reader.at = skip_padding(gap, reader.at);
	mark_clone(gap, known);
	return known;
}

static bool keeps_frame_pointers(const uint8_t *code, size_t bytes)
{
	static const uint8_t prologue[] = { 0x55, 0x48, 0x89, 0xe5 };

	return memmem(code, bytes, prologue, sizeof(prologue));
}

const struct stat_gap_reader stat_x86_gap_reader = {
	.max_bytes = GAP_BYTES,
	.read_plt = read_plt,
	.read_entry = read_entry,
	.read_functions = read_functions,
	.keeps_frame_pointers = keeps_frame_pointers,
};
