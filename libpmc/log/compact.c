// SPDX-License-Identifier: BSD-2-Clause
/*
 * Packs samples into their compact form, and unpacks them. A "step" is the
 * difference from an earlier value, as a zigzag LEB128 number.
 */
#include "log/compact.h"

#include <string.h>
#include <sys/mman.h>

#include "cursor.h"

#define INDEX_BITS   17
#define INDEX_BYTES  (sizeof(uint32_t) << INDEX_BITS)
#define STACK_BYTES  (sizeof(uint64_t) * PMCLOG_STACK_WORDS)
#define NUMBER_BYTES 10 /* at most */
#define NR_FIELDS    12 /* beside the frames, at most */

/* The most that a compact sample can take without its sections. */
#define PACKED_BYTES_MAX(nr_frames) \
	(16 + NUMBER_BYTES * (NR_FIELDS + (nr_frames)))

_Static_assert(PACKED_BYTES_MAX(HWPMC_DEPTH_MAX) + HWPMC_SECTIONS_BYTES_MAX <=
		       PMCLOG_RECORD_BYTES_MAX,
	       "any compact sample must fit in a record");

void pmclog_compact_reset(struct pmclog_compact *state)
{
	if (state->stacks)
		munmap(state->stacks, STACK_BYTES + INDEX_BYTES);
	memset(state, 0, sizeof(*state));
}

static void forget_stacks(struct pmclog_compact *state)
{
	state->nr_words = 1;
	for (size_t i = 0; i < PMCLOG_CONTEXTS; i++)
		state->contexts[i].stack = 0;
}

/* Maps the table of stacks, whose pages cost nothing until they are used. */
static bool make_stacks(struct pmclog_compact *state)
{
	char *memory = mmap(NULL, STACK_BYTES + INDEX_BYTES,
			    PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);

	if (memory == MAP_FAILED)
		return false;
	/* Clearing a huge page would be most of the cost of a short log. */
	madvise(memory, STACK_BYTES + INDEX_BYTES, MADV_NOHUGEPAGE);
	state->stacks = (void *)memory;
	state->index = (void *)(memory + STACK_BYTES);
	state->nr_words = 1;
	return true;
}

static bool has_room(const struct pmclog_compact *state, size_t nr_callers)
{
	return nr_callers < PMCLOG_STACK_WORDS - state->nr_words;
}

static inline uint8_t *put(uint8_t *out, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*out++ = number | 0x80;
	*out++ = number;
	return out;
}

static inline uint8_t *put_step(uint8_t *out, uint64_t from, uint64_t to)
{
	uint64_t step = to - from;

	return put(out, step << 1 ^ -(step >> 63));
}

/*
 * Returns the index's bucket for a stack. A bucket holds two positions, so that
 * two hot stacks with one hash do not keep evicting each other.
 */
static uint32_t *bucket_of(const struct pmclog_compact *state,
			   const uint64_t *callers, size_t count)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < count; i++)
		hash = ((hash << 5 | hash >> 59) ^ callers[i]) *
		       0x9e3779b97f4a7c15ULL;
	return &state->index[hash >> (64 - INDEX_BITS) & ~1ULL];
}

static bool is_stored(const uint64_t *stack, const uint64_t *callers,
		      size_t count)
{
	return stack[0] == count && !memcmp(stack + 1, callers, 8 * count);
}

static uint8_t *put_new_stack(struct pmclog_compact *state, uint8_t *out,
			      struct pmclog_context *last,
			      const uint64_t *callers, size_t count)
{
	const uint64_t *old = &state->stacks[last->stack];
	uint64_t *stack = &state->stacks[state->nr_words];
	uint64_t from = last->leaf;
	size_t shared = 0;

	while (shared < count && shared < old[0] &&
	       callers[count - 1 - shared] == old[old[0] - shared])
		shared++;
	out = put(put(out, shared), count - shared);
	for (size_t i = 0; i < count - shared; from = callers[i++])
		out = put_step(out, from, callers[i]);

	stack[0] = count;
	memcpy(stack + 1, callers, 8 * count);
	last->stack = state->nr_words;
	state->nr_words += 1 + count;
	return out;
}

static uint8_t *put_stack(struct pmclog_compact *state, uint8_t *out,
			  uint8_t *has, struct pmclog_context *last,
			  const uint64_t *callers, size_t count)
{
	uint32_t *bucket = bucket_of(state, callers, count);

	/* An empty bucket holds position 0, and so finds the empty stack. */
	if (is_stored(&state->stacks[bucket[0]], callers, count))
		return put(out, last->stack = bucket[0]);
	if (is_stored(&state->stacks[bucket[1]], callers, count))
		return put(out, last->stack = bucket[1]);

	if (!has_room(state, count)) {
		*has |= PMCLOG_FORGET_STACKS;
		forget_stacks(state);
		memset(state->index, 0, INDEX_BYTES);
	}
	*has |= PMCLOG_NEW_STACK;
	bucket[1] = bucket[0];
	bucket[0] = state->nr_words;
	return put_new_stack(state, out, last, callers, count);
}

static uint8_t *put_changes(uint8_t *out, uint8_t *has,
			    struct pmclog_context *last,
			    const struct hwpmc_record_sample *sample)
{
	if (last->handle != sample->handle) {
		*has |= PMCLOG_HAS_HANDLE;
		out = put(out, last->handle = sample->handle);
	}
	if (last->pid != (uint32_t)sample->pid ||
	    last->tid != (uint32_t)sample->tid) {
		*has |= PMCLOG_HAS_TASK;
		out = put(out, last->pid = sample->pid);
		out = put_step(out, last->pid, last->tid = sample->tid);
	}
	if (last->flags != sample->flags) {
		*has |= PMCLOG_HAS_FLAGS;
		out = put(out, last->flags = sample->flags);
	}
	if (last->weight != sample->weight) {
		*has |= PMCLOG_HAS_WEIGHT;
		out = put(out, last->weight = sample->weight);
	}
	if (last->nr_kernel != sample->nr_kernel) {
		*has |= PMCLOG_HAS_KERNEL;
		out = put(out, last->nr_kernel = sample->nr_kernel);
	}
	return out;
}

int pmclog_compact_pack(struct pmclog_compact *state,
			const struct hwpmc_record_sample *sample,
			uint64_t time_ns, struct pmc_buffer *out)
{
	size_t nr_frames = sample->nr_kernel + sample->nr_user;
	size_t sections_bytes = pmclog_sections_bytes(sample);
	const uint64_t *frames = pmclog_frames_of(sample);
	uint32_t cpu = sample->record.cpu, header;
	struct pmclog_context *last = &state->contexts[cpu % PMCLOG_CONTEXTS];
	uint8_t *record, *end, has = 0;
	size_t length;

	if (!state->stacks && !make_stacks(state))
		return pmc_fail_memory();
	record = pmc_buffer_reserve(out, PACKED_BYTES_MAX(nr_frames) +
						 sections_bytes);
	if (!record)
		return -1;

	end = put(record + sizeof(header) + sizeof(has), cpu);
	end = put_step(end, state->time_ns, time_ns);
	state->time_ns = time_ns;
	end = put_changes(end, &has, last, sample);
	end = put_step(end, last->leaf, frames[0]);
	last->leaf = frames[0];
	end = put_stack(state, end, &has, last, frames + 1, nr_frames - 1);

	memset(end, 0, 8);
	length = (end - record + 7) & ~7;
	if (sections_bytes) {
		memcpy(record + length, pmclog_sections_of(sample),
		       sections_bytes);
		length += sections_bytes;
	}
	header = HWPMC_RECORD_HEADER(PMCLOG_RECORD_COMPACT, length);
	memcpy(record, &header, sizeof(header));
	record[sizeof(header)] = has;
	out->end += length;
	return 0;
}

static inline uint64_t get_step(struct pmc_cursor *in, uint64_t from)
{
	uint64_t number = pmc_cursor_uleb(in);

	return from + (number >> 1 ^ -(number & 1));
}

static void get_changes(struct pmc_cursor *in, uint8_t has,
			struct pmclog_context *last)
{
	if (has & PMCLOG_HAS_HANDLE)
		last->handle = pmc_cursor_uleb(in);
	if (has & PMCLOG_HAS_TASK) {
		last->pid = pmc_cursor_uleb(in);
		last->tid = get_step(in, last->pid);
	}
	if (has & PMCLOG_HAS_FLAGS)
		last->flags = pmc_cursor_uleb(in);
	if (has & PMCLOG_HAS_WEIGHT)
		last->weight = pmc_cursor_uleb(in);
	if (has & PMCLOG_HAS_KERNEL)
		last->nr_kernel = pmc_cursor_uleb(in);
}

static bool get_new_stack(struct pmclog_compact *state, struct pmc_cursor *in,
			  struct pmclog_context *last)
{
	const uint64_t *old = &state->stacks[last->stack];
	uint64_t *stack = &state->stacks[state->nr_words];
	uint64_t shared = pmc_cursor_uleb(in), fresh = pmc_cursor_uleb(in),
		 from = last->leaf;

	if (shared > old[0] || fresh >= HWPMC_DEPTH_MAX - shared ||
	    !has_room(state, shared + fresh))
		return false;
	stack[0] = shared + fresh;
	for (size_t i = 1; i <= fresh; i++)
		stack[i] = from = get_step(in, from);
	memcpy(stack + 1 + fresh, old + 1 + old[0] - shared, 8 * shared);
	last->stack = state->nr_words;
	state->nr_words += 1 + stack[0];
	return true;
}

/*
 * Reads the position of a known stack. A damaged position may point into the
 * middle of a stack, so the count found there is checked too.
 */
static bool get_old_stack(const struct pmclog_compact *state,
			  struct pmc_cursor *in, struct pmclog_context *last)
{
	uint64_t position = pmc_cursor_uleb(in);

	if (position >= state->nr_words ||
	    state->stacks[position] >= HWPMC_DEPTH_MAX ||
	    state->stacks[position] >= state->nr_words - position)
		return false;
	last->stack = position;
	return true;
}

/* Appends the rest of a compact record, from its next multiple of 8 bytes. */
static bool get_sections(const struct pmc_cursor *in,
			 struct pmclog_full_sample *full)
{
	struct hwpmc_record_sample *sample = &full->sample;
	size_t bytes = (in->end - in->at) & ~7;
	size_t length = pmclog_length_of(&sample->record);

	if (bytes > HWPMC_SECTIONS_BYTES_MAX)
		return false;
	memcpy((char *)full + length, in->end - bytes, bytes);
	sample->record.header =
		HWPMC_RECORD_HEADER(HWPMC_RECORD_SAMPLE, length + bytes);
	return pmclog_sections_are_valid(sample);
}

int pmclog_compact_unpack(struct pmclog_compact *state, const void *record,
			  size_t length, struct pmclog_full_sample *full)
{
	const uint8_t *bytes = record, has = bytes[sizeof(uint32_t)];
	struct pmc_cursor in = { bytes + sizeof(uint32_t) + 1, bytes + length,
				 0 };
	uint32_t cpu = pmc_cursor_uleb(&in);
	struct pmclog_context *last = &state->contexts[cpu % PMCLOG_CONTEXTS];
	const uint64_t *stack;
	size_t nr_frames;

	if (!state->stacks && !make_stacks(state))
		return ENOMEM;
	state->time_ns = get_step(&in, state->time_ns);
	get_changes(&in, has, last);
	last->leaf = get_step(&in, last->leaf);
	if (has & PMCLOG_FORGET_STACKS)
		forget_stacks(state);
	if (!(has & PMCLOG_NEW_STACK ? get_new_stack(state, &in, last) :
				       get_old_stack(state, &in, last)))
		return EBADMSG;
	stack = &state->stacks[last->stack];
	nr_frames = 1 + stack[0];
	if (in.failed || has & 0x80 || last->nr_kernel > nr_frames)
		return EBADMSG;

	length = sizeof(full->sample) + 8 * nr_frames;
	full->sample = (struct hwpmc_record_sample){
		.record = { HWPMC_RECORD_HEADER(HWPMC_RECORD_SAMPLE, length),
			    cpu, state->time_ns },
		.handle = last->handle,
		.pid = last->pid,
		.tid = last->tid,
		.flags = last->flags,
		.weight = last->weight,
		.frames_offset = sizeof(full->sample),
		.nr_kernel = last->nr_kernel,
		.nr_user = nr_frames - last->nr_kernel,
	};
	full->words[0] = last->leaf;
	memcpy(full->words + 1, stack + 1, 8 * stack[0]);
	if (last->flags & HWPMC_SAMPLE_SECTIONS && !get_sections(&in, full))
		return EBADMSG;
	return 0;
}
