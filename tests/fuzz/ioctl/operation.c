// SPDX-License-Identifier: BSD-2-Clause
/* Draws the fuzzer's operations and their values, and counts their outcomes. */
#include <stdarg.h>

#include "fuzz.h"

#define NAME(name, weight)     #name,
#define WEIGHT(name, weight)   weight,
#define FUNCTION(name, weight) do_##name,

const char *const kind_names[] = { FUZZ_KINDS(NAME) };
static const uint32_t weights[] = { FUZZ_KINDS(WEIGHT) };
static enum outcome (*const functions[])(void) = {
	FUZZ_IOCTLS(FUNCTION) FUZZ_OTHERS(FUNCTION)
};

struct board *board;
struct process self;

static __thread uint64_t state;
static __thread uint32_t this_thread, this_step;
static __thread const char *doing = "setting up";

/* SplitMix64. */
uint32_t random32(void)
{
	uint64_t mixed = state += 0x9e3779b97f4a7c15;

	mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
	mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
	return (mixed ^ mixed >> 31) >> 32;
}

/* Each step has numbers of its own, however many the one before it used. */
void position(uint32_t thread, uint32_t step)
{
	this_thread = thread;
	this_step = step;
	state = (uint64_t)board->seed << 32 | self.round;
	state = (uint64_t)(random32() + thread) << 32 | step;
}

uint32_t below(uint32_t limit)
{
	return (uint64_t)random32() * limit >> 32;
}

bool one_in(uint32_t chances)
{
	return !below(chances);
}

uint32_t awkward(void)
{
	uint32_t power = 1U << below(32);

	return ONE_OF(0, 1, below(16), below(256), power, power - 1, power + 1,
		      -power, UINT32_MAX, random32());
}

/* Zero marks a free place. Without one, an older value is pushed out. */
void pool_add(struct pool *pool, uint32_t value)
{
	uint32_t place = value % POOL_SIZE;

	for (int i = 0; i < POOL_SIZE; i++) {
		uint32_t old = LOAD(pool->values[i]);

		if (old == value)
			return;
		if (!old)
			place = i;
	}
	SWAP(pool->values[place], value);
}

void pool_remove(struct pool *pool, uint32_t value)
{
	for (int i = 0; i < POOL_SIZE; i++)
		if (LOAD(pool->values[i]) == value)
			SWAP(pool->values[i], 0);
}

uint32_t pool_pick(const struct pool *pool)
{
	uint32_t first = below(POOL_SIZE), value = 0;

	for (int i = 0; i < POOL_SIZE && !value; i++)
		value = LOAD(pool->values[(first + i) % POOL_SIZE]);
	return value;
}

void fail(const char *format, ...)
{
	char text[256];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	dprintf(STDERR_FILENO,
		"fuzz: seed %u, round %u, thread %u, step %u, %s: %s\n",
		board ? board->seed : 0, self.round, this_thread, this_step,
		doing, text);
	if (board)
		BUMP(board->failures);
	_exit(1);
}

void tally(enum kind kind, enum outcome outcome)
{
	if (outcome != SKIPPED)
		BUMP(board->outcomes[kind][outcome]);
}

static enum kind draw(void)
{
	uint32_t total = 0, lot;
	enum kind kind;

	for (kind = 0; kind < NR_DRAWN; kind++)
		total += weights[kind];
	lot = below(total);
	for (kind = 0; lot >= weights[kind]; kind++)
		lot -= weights[kind];
	return kind;
}

static enum outcome perform(enum kind kind)
{
	enum outcome outcome;

	doing = kind_names[kind];
	if (board->verbose)
		dprintf(STDOUT_FILENO, "%u %u %u %s\n", self.round, this_thread,
			this_step, doing);
	outcome = functions[kind]();
	tally(kind, outcome);
	return outcome;
}

/* Chance alone would seldom take the steps that lead to samples with stacks. */
static void follow_the_manual(void)
{
	static const enum kind steps[] = {
		KIND_RINGS_CREATE, KIND_map_ring,     KIND_map_ring,
		KIND_ALLOCATE,	   KIND_START,	      KIND_ALLOCATE,
		KIND_START,	   KIND_SNAPSHOT,     KIND_map_code,
		KIND_drain,	   KIND_UNWIND_TABLE, KIND_UNWIND_PROCESS,
	};

	for (size_t i = 0; i < COUNT_OF(steps); i++)
		for (int tries = 3; tries && perform(steps[i]) != SUCCEEDED;)
			tries--;
}

void operate(uint32_t thread, uint32_t first_step, uint32_t steps)
{
	for (uint32_t step = first_step; step < first_step + steps; step++) {
		position(thread, step);
		if (self.owner && one_in(step ? 1000 : 3))
			follow_the_manual();
		else
			perform(draw());
	}
}
