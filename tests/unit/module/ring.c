// SPDX-License-Identifier: BSD-2-Clause
/*
 * The module's ring writer, on the host: each record arrives whole or is counted as
 * lost, wherever an NMI or the reader comes in between, and no tail that the reader
 * stores leads a write outside the ring.
 */
#include "lib/kernel.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#include "ring/ring.h"

#define RING_BYTES 4096
#define MOST_WORDS 40

/* A test record's words all follow from its number. */
struct numbered {
	struct hwpmc_record record;
	u64 words[MOST_WORDS];
};

static struct {
	u64 before[512];
	u64 data[RING_BYTES / sizeof(u64)];
	u64 after[512];
} memory;

static struct pmc_owner owner;
static struct hwpmc_ring_page page;
static struct pmc_ring ring;
static struct pmc_rings rings = { .cpus = &ring };

/* The arrays have the samples at index 1, and the other records at 0. */
static struct accounting {
	u64 written[2];
	u64 delivered[2];
	u64 lost[2];
	u64 next_number[2]; /* outside an NMI, and in one */
	u64 least_number[2]; /* that the reader may still see */
	u64 nested;
} counts;

static bool in_nmi;

static int reset(void **state)
{
	(void)state;
	memset(&memory, 0, sizeof(memory));
	page = (struct hwpmc_ring_page){};
	ring = (struct pmc_ring){ .page = &page,
				  .data = memory.data,
				  .data_bytes = RING_BYTES,
				  .wakeup_bytes = RING_BYTES / 4,
				  .owner = &owner };
	counts = (struct accounting){};
	kernel_wakeups = 0;
	kernel_nmi = NULL;
	return 0;
}

static void fill(struct numbered *to, u32 type, u32 nr_words, u64 number)
{
	pmc_record_init(&to->record, type,
			sizeof(to->record) + nr_words * sizeof(u64), number);
	for (u32 i = 0; i < nr_words; i++) {
		barrier();
		to->words[i] = ~number + i;
	}
}

/* Samples take the inline path, as in the module. */
static bool put(enum pmc_record_kind kind, u32 nr_words)
{
	u64 number = 2 * counts.next_number[in_nmi]++ + in_nmi;
	struct numbered other, *sample;

	counts.written[kind < PMC_RECORD_BULK]++;
	if (kind >= PMC_RECORD_BULK) {
		fill(&other, HWPMC_RECORD_MAP, nr_words, number);
		return pmc_ring_write(&rings, &other.record, kind);
	}
	sample = pmc_ring_reserve_quickly(
		&ring, sizeof(sample->record) + nr_words * sizeof(u64), kind,
		number);
	if (!sample)
		return false;
	fill(sample, HWPMC_RECORD_SAMPLE, nr_words, number);
	pmc_ring_commit_quickly(&ring, kind);
	return true;
}

static void put_random(void)
{
	put(kernel_random(PMC_RECORD_URGENT + 1),
	    kernel_random(MOST_WORDS + 1));
}

static void check(const struct numbered *got, u32 bytes)
{
	u64 number = got->record.time_ns;

	assert_true(number >= counts.least_number[number % 2]);
	counts.least_number[number % 2] = number + 1;
	for (u32 i = 0; i < (bytes - sizeof(got->record)) / sizeof(u64); i++)
		assert_int_equal(got->words[i], ~number + i);
}

static void drain(void)
{
	while (page.tail != page.head) {
		u32 offset = page.tail % RING_BYTES;
		struct hwpmc_record *record = (void *)memory.data + offset;
		const struct hwpmc_record_lost *lost = (void *)record;
		u32 type = HWPMC_RECORD_TYPE(record->header);
		u32 bytes = HWPMC_RECORD_LENGTH(record->header);

		assert_int_equal(record->header >> 24, HWPMC_RECORD_MAGIC);
		assert_in_range(bytes, 8, RING_BYTES - offset);
		assert_true(bytes <= page.head - page.tail);
		if (type == HWPMC_RECORD_LOST) {
			counts.lost[0] += lost->others;
			counts.lost[1] += lost->samples;
		} else if (type != HWPMC_RECORD_PAD) {
			check((void *)record, bytes);
			counts.delivered[type == HWPMC_RECORD_SAMPLE]++;
		}
		memset(record, 0, bytes);
		page.tail += bytes;
	}
}

/* The reader is on another CPU, so it can run at any of these points too. */
static void interfere(void)
{
	if (!kernel_random(400))
		drain();
	if (in_nmi || kernel_random(30))
		return;
	in_nmi = true;
	counts.nested += ring.nesting;
	put_random();
	in_nmi = false;
}

static void every_record_arrives_or_is_counted(void **state)
{
	(void)state;
	/* The positions wrap early in the run. */
	ring.head = page.head = page.tail = -16U * RING_BYTES;
	kernel_nmi = interfere;
	for (int i = 0; i < 200000; i++) {
		put_random();
		assert_int_equal(ring.nesting, 0);
		assert_int_equal(page.head, (u32)ring.head);
	}
	kernel_nmi = NULL;
	drain();
	pmc_ring_flush(&rings);
	drain();
	for (int i = 0; i < 2; i++) {
		assert_int_equal(counts.delivered[i] + counts.lost[i],
				 counts.written[i]);
		assert_true(counts.delivered[i] > 1000 &&
			    counts.lost[i] > 1000);
	}
	assert_true(counts.nested > 1000);
}

static void samples_leave_a_quarter_for_context(void **state)
{
	(void)state;
	while (put(PMC_RECORD_SAMPLE, 6))
		;
	assert_int_equal(page.head, RING_BYTES / 4 * 3);
	assert_false(put(PMC_RECORD_URGENT_SAMPLE, 0));
	assert_false(put(PMC_RECORD_BULK, 0));
	while (put(PMC_RECORD_CONTEXT, 0))
		;
	assert_int_equal(page.head, RING_BYTES);
}

static void the_reader_is_woken_once(void **state)
{
	(void)state;
	for (int i = 1; i <= 32; i++) {
		put(PMC_RECORD_SAMPLE, 6);
		assert_int_equal(kernel_wakeups, i * 64 >= RING_BYTES / 4);
	}
	drain();
	put(PMC_RECORD_CONTEXT, 0);
	assert_int_equal(kernel_wakeups, 1);
	put(PMC_RECORD_URGENT, 0);
	assert_int_equal(kernel_wakeups, 2);
}

static void store_any_tail(void)
{
	if (!kernel_random(8))
		page.tail = kernel_random(2) ?
				    kernel_random(1ULL << 32) :
				    ring.head + RING_BYTES -
					    kernel_random(3UL * RING_BYTES);
}

static void no_tail_leads_outside(void **state)
{
	static const u64 zeroes[512];

	(void)state;
	kernel_nmi = store_any_tail;
	for (int i = 0; i < 200000; i++)
		put_random();
	assert_true(ring.head > 100L * RING_BYTES);
	assert_memory_equal(memory.before, zeroes, sizeof(zeroes));
	assert_memory_equal(memory.after, zeroes, sizeof(zeroes));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(every_record_arrives_or_is_counted,
				       reset),
		cmocka_unit_test_setup(samples_leave_a_quarter_for_context,
				       reset),
		cmocka_unit_test_setup(the_reader_is_woken_once, reset),
		cmocka_unit_test_setup(no_tail_leads_outside, reset),
	};

	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
