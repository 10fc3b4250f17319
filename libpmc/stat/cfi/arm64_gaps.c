// SPDX-License-Identifier: BSD-2-Clause
/*
 * Reads unwind rules from arm64 instructions, for code that has no CFI: the
 * whole vDSO, PLTs, linkers' veneers, _init and crtstuff.
 */
#include <endian.h>
#include <string.h>

#include "arm64.h"
#include "arm64_decode.h"

#define WORDS_MAX (STAT_GAP_BYTES_MAX / STAT_A64_BYTES)
#define DEPTH_MAX (1 << 20)

enum {
	NR_EXIT = 93,
	NR_EXIT_GROUP = 94,
	NR_RT_SIGRETURN = 139
};

/* How many bytes below the CFA sp is, and lr and fp are saved; 0 is not saved. */
struct frame {
	int32_t depth;
	int32_t lr_at;
	int32_t fp_at;
};

/* Positions in this struct count instructions, not bytes. */
struct reader {
	const struct stat_gap_code *gap;
	size_t count;
	size_t start; /* of the function that is being read */
	/* The function has an exit that only a real function could have. */
	bool leaves;
	size_t nr_queued;
	uint16_t queue[WORDS_MAX];
	bool is_reached[WORDS_MAX];
	struct frame frames[WORDS_MAX];
};

static uint32_t word_at(const uint8_t *code, size_t at)
{
	uint32_t word;

	memcpy(&word, code + at * STAT_A64_BYTES, sizeof(word));
	return le32toh(word);
}

static void fill(const struct stat_gap_code *gap, size_t at, uint32_t rule)
{
	for (size_t i = 0; i < STAT_A64_BYTES; i++)
		gap->rules[at * STAT_A64_BYTES + i] = rule;
}

static uint32_t rule_of(struct frame frame)
{
	return stat_arm64_rule(&(struct stat_arm64_frame){
		.base = HWPMC_ARM64_SP,
		.offset = frame.depth,
		.return_at = frame.lr_at,
		.return_in = HWPMC_ARM64_LR,
		.fp_at = frame.fp_at,
	});
}

static bool is_called(struct frame frame)
{
	return !frame.depth && !frame.lr_at && !frame.fp_at;
}

static bool is_padding(uint32_t word)
{
	return word == STAT_A64_NOP ||
	       stat_a64_decode(word).flow == STAT_A64_TRAP;
}

/*
 * Follows one register: its first store to the stack saves it, and a load from
 * there restores it. Returns false if it is overwritten without being saved.
 */
static bool track(int32_t *saved_at, uint32_t reg, int32_t depth,
		  const struct stat_a64_instruction *it)
{
	for (int64_t i = 0; i < 2; i++) {
		int64_t at = depth - it->at - 8 * i;

		if (it->moved[i] != reg || at <= 0)
			continue;
		if (!it->loads && !*saved_at)
			*saved_at = (int32_t)at;
		if (it->loads && *saved_at == at) {
			*saved_at = 0;
			return true;
		}
	}
	return *saved_at || !(it->writes >> reg & 1);
}

static bool apply(struct frame *frame, const struct stat_a64_instruction *it)
{
	int64_t depth = frame->depth - it->sp_change;

	if (it->flow == STAT_A64_UNKNOWN || depth < 0 || depth > DEPTH_MAX ||
	    !track(&frame->lr_at, HWPMC_ARM64_LR, frame->depth, it) ||
	    !track(&frame->fp_at, HWPMC_ARM64_FP, frame->depth, it))
		return false;
	frame->depth = (int32_t)depth;
	return true;
}

static size_t read_plt(const struct stat_gap_code *gap)
{
	struct frame frame = { 0 };
	size_t at;

	for (at = 0; at < gap->bytes / STAT_A64_BYTES; at++) {
		uint32_t word = word_at(gap->code, at);
		struct stat_a64_instruction it = stat_a64_decode(word);
		/* The stub for thread-local data jumps through another register. */
		bool jumps = (word & 0xfffffc1f) == 0xd61f0000;

		fill(gap, at, rule_of(frame));
		if (jumps || it.flow >= STAT_A64_JUMP)
			frame = (struct frame){ 0 };
		else if (!apply(&frame, &it))
			break;
	}
	return at * STAT_A64_BYTES;
}

static size_t read_entry(const struct stat_gap_code *gap)
{
	size_t at = 0, end = gap->bytes / STAT_A64_BYTES, furthest = 0;
	bool would_exit = false;

	while (at < end) {
		uint32_t word = word_at(gap->code, at);
		struct stat_a64_instruction it = stat_a64_decode(word);
		size_t target = at + it.distance / STAT_A64_BYTES;

		fill(gap, at++, HWPMC_RULE_OUTERMOST);
		would_exit |= word == STAT_A64_SET_X8(NR_EXIT) ||
			      word == STAT_A64_SET_X8(NR_EXIT_GROUP);
		/* The target of a call is another function, so stop there. */
		if (it.flow == STAT_A64_CALL && target >= at && target < end)
			end = target;
		if (it.flow == STAT_A64_BRANCH && target > furthest &&
		    target < end)
			furthest = target;
		if (at > furthest &&
		    (it.flow >= STAT_A64_JUMP || word >> 16 == 0xd61f ||
		     (would_exit && word == STAT_A64_SVC)))
			break;
	}
	return at * STAT_A64_BYTES;
}

/*
 * Notes that control reaches at with this frame. Returns false if another path
 * brought a different one, or control leaves the code with a frame still set
 * up.
 */
static bool arrive(struct reader *reader, size_t at, struct frame frame)
{
	if (at >= reader->count)
		return is_called(frame);
	if (reader->is_reached[at]) {
		reader->leaves |= at < reader->start;
		return !memcmp(&reader->frames[at], &frame, sizeof(frame));
	}
	if (at < reader->start)
		return false;
	reader->is_reached[at] = true;
	reader->frames[at] = frame;
	reader->queue[reader->nr_queued++] = at;
	return true;
}

static bool follow(struct reader *reader, size_t at)
{
	struct stat_a64_instruction it =
		stat_a64_decode(word_at(reader->gap->code, at));
	struct frame frame = reader->frames[at];
	size_t target = at + it.distance / STAT_A64_BYTES;

	if (!apply(&frame, &it))
		return false;
	if (it.flow == STAT_A64_TRAP)
		return true;
	if (it.flow == STAT_A64_LEAVE)
		return reader->leaves = is_called(frame);
	if (it.flow >= STAT_A64_BRANCH && !arrive(reader, target, frame))
		return false;
	return it.flow == STAT_A64_JUMP ||
	       (at + 1 < reader->count && arrive(reader, at + 1, frame));
}

/*
 * Guesses that a function starts here, and returns whether every path through
 * it confirms the guess. A jump out of the code confirms nothing, because a
 * linker moves single instructions out of functions.
 */
static bool read_function(struct reader *reader, size_t start)
{
	reader->start = start;
	reader->leaves = false;
	arrive(reader, start, (struct frame){ 0 });
	while (reader->nr_queued)
		if (!follow(reader, reader->queue[--reader->nr_queued]))
			return false;
	return reader->leaves;
}

/*
 * Whether the signal trampoline is here. A handler returns to its two
 * instructions, and that return address is looked up at the no-op before them.
 */
static bool is_signal_return(const struct reader *reader, size_t at)
{
	const uint8_t *code = reader->gap->code;

	return at + 2 < reader->count && word_at(code, at) == STAT_A64_NOP &&
	       word_at(code, at + 1) == STAT_A64_SET_X8(NR_RT_SIGRETURN) &&
	       word_at(code, at + 2) == STAT_A64_SVC;
}

/*
 * Gives each signal trampoline its rule. Returns how many instructions then
 * have rules, which exceeds known if a trampoline lies beyond it.
 */
static size_t mark_signal_returns(const struct reader *reader, size_t known)
{
	for (size_t at = 0; at < reader->count; at++) {
		if (!is_signal_return(reader, at))
			continue;
		for (; known < at + 3; known++)
			fill(reader->gap, known, HWPMC_RULE_UNKNOWN);
		for (size_t i = 0; i < 3; i++)
			fill(reader->gap, at + i, HWPMC_ARM64_RULE_SIGNAL);
	}
	return known;
}

static size_t read_functions(const struct stat_gap_code *gap)
{
	struct reader reader;
	size_t at;

	reader.gap = gap;
	reader.count = gap->bytes / STAT_A64_BYTES;
	reader.nr_queued = 0;
	memset(reader.is_reached, 0, reader.count);
	for (at = 0; at < reader.count; at++) {
		if (is_signal_return(&reader, at)) {
			at += 2;
			continue;
		}
		if (!reader.is_reached[at]) {
			if (is_padding(word_at(gap->code, at))) {
				fill(gap, at, STAT_RULE_PADDING);
				continue;
			}
			if (!read_function(&reader, at))
				break;
			/* _init begins with a no-op, which is not padding. */
			if (at == 1 && word_at(gap->code, 0) == STAT_A64_NOP)
				fill(gap, 0, HWPMC_ARM64_RULE_CALLED);
		}
		fill(gap, at, rule_of(reader.frames[at]));
	}
	return mark_signal_returns(&reader, at) * STAT_A64_BYTES;
}

static bool keeps_frame_pointers(const uint8_t *code, size_t bytes)
{
	uint32_t prologue = htole32(STAT_A64_SET_FP);

	return memmem(code, bytes, &prologue, sizeof(prologue));
}

const struct stat_gap_reader stat_arm64_gap_reader = {
	.max_bytes = STAT_GAP_BYTES_MAX,
	.read_plt = read_plt,
	.read_entry = read_entry,
	.read_functions = read_functions,
	.keeps_frame_pointers = keeps_frame_pointers,
};
