// SPDX-License-Identifier: BSD-2-Clause
/*
 * A query gives the same profile as reading only the matching samples of the
 * log. The logs and the queries are random, from fixed seeds.
 */
#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>

#include "lib/unit.h"

#define NR_STEPS   6000
#define NR_SEEDS   3
#define NR_QUERIES 12
#define NR_PIDS	   4
#define NR_CPUS	   4
#define NR_HANDLES 3
#define FIRST_PID  100
#define STEP_NS	   1000
#define KERNEL	   UINT64_C(0xffffffff81000000)

struct step {
	uint64_t record[32];
	uint64_t arrival;
};

/* A query, with room for its lists. */
struct filter {
	struct pmcstat_query query;
	int32_t pids[2], tids[3];
	uint32_t cpus[2], groups[1];
};

static struct step steps[NR_STEPS];

static uint64_t pick(uint64_t count)
{
	return random() % count;
}

static int32_t pick_tid(int32_t pid)
{
	return pid + 100 * (int32_t)pick(2);
}

/* Only CPU 3 and the last handle have uneven weights, so filters can avoid them. */
static const void *random_sample(uint64_t ns, int32_t pid)
{
	size_t nr_kernel = pick(4) ? 0 : 1 + pick(2);
	size_t count = nr_kernel + 1 + pick(3);
	struct hwpmc_record_sample *sample;
	uint64_t pcs[8];

	for (size_t i = 0; i < count; i++)
		pcs[i] = (i < nr_kernel ? KERNEL : 0) + 0x1000 * pick(4) +
			 0x10 * (1 + pick(2));
	sample = make_sample(ns, 1 + pick(NR_HANDLES), pid, pcs, count);
	sample->tid = pick_tid(pid);
	sample->record.cpu = pick(NR_CPUS);
	if (sample->record.cpu == 3 || sample->handle == NR_HANDLES)
		sample->weight += pick(5000);
	if (sample->handle == NR_HANDLES && sample->record.cpu)
		sample->flags |= HWPMC_SAMPLE_OFF_CPU;
	if (!pick(20))
		sample->flags |= pick(2) ? HWPMC_SAMPLE_BROKEN :
					   HWPMC_SAMPLE_TRUNCATED;
	return sample;
}

static const void *random_record(uint64_t ns)
{
	int32_t pid = FIRST_PID + (int32_t)pick(NR_PIDS);
	uint64_t number = pick(6);
	char name[32];

	snprintf(name, sizeof(name), "/name%" PRIu64, number);
	switch (pick(200)) {
	case 0:
		return make_task(HWPMC_RECORD_EXEC, ns, pid, pid, 0, name + 1);
	case 1:
		return make_task(HWPMC_RECORD_NAME, ns, pid, pick_tid(pid), 0,
				 name + 1);
	case 2:
	case 3:
	case 4:
		/*
		 * An image always has the same address. The files do not exist, so
		 * frames are named by the address at which they were first seen.
		 */
		return make_map(ns, pid, 0x1000 * (number % 3), 0x1000, name);
	default:
		return random_sample(ns, pid);
	}
}

static int by_arrival(const void *left, const void *right)
{
	const struct step *a = left, *b = right;

	return (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

/* Each record is logged up to delay steps late. Pairs of them share a time. */
static void make_log(unsigned int seed, uint64_t delay)
{
	srandom(seed);
	for (uint64_t i = 0; i < NR_STEPS; i++) {
		const struct hwpmc_record *record =
			random_record((1 + i / 2) * STEP_NS);

		memcpy(steps[i].record, record,
		       HWPMC_RECORD_LENGTH(record->header));
		steps[i].arrival = (i + pick(delay + 1)) * NR_STEPS + i;
	}
	qsort(steps, NR_STEPS, sizeof(*steps), by_arrival);
}

static void make_filter(struct filter *filter, bool by_sample)
{
	struct pmcstat_query *query = &filter->query;

	*query = (struct pmcstat_query){
		.size = sizeof(*query),
		.depth = pick(3) ? 0 : 1 + pick(3),
		.pids = filter->pids,
		.tids = filter->tids,
		.cpus = filter->cpus,
		.groups = filter->groups,
		.nr_pids = pick(3),
		.nr_groups = pick(2),
	};
	for (int i = 0; i < 2; i++) {
		filter->pids[i] = FIRST_PID + (int32_t)pick(NR_PIDS);
		filter->cpus[i] = pick(NR_CPUS);
	}
	for (int i = 0; i < 3; i++)
		filter->tids[i] = pick_tid(filter->pids[i % 2]);
	filter->groups[0] = pick(NR_HANDLES);
	if (!by_sample)
		return;
	query->nr_tids = pick(2) ? 0 : 1 + pick(3);
	query->nr_cpus = pick(3);
	query->start_ns = pick(2) * pick(NR_STEPS / 4) * STEP_NS;
	query->end_ns =
		pick(2) * (query->start_ns + pick(NR_STEPS / 2) * STEP_NS);
}

static bool is_listed(const void *list, uint32_t count, uint32_t id)
{
	for (uint32_t i = 0; i < count; i++)
		if (((const uint32_t *)list)[i] == id)
			return true;
	return !count;
}

static const struct hwpmc_record_sample *sample_at(size_t index)
{
	const struct hwpmc_record_sample *sample =
		(const void *)steps[index].record;

	return HWPMC_RECORD_TYPE(sample->record.header) == HWPMC_RECORD_SAMPLE ?
		       sample :
		       NULL;
}

/* Each PMC has a spec of its own, so its group is its handle less 1. */
static bool matches(const struct pmcstat_query *query,
		    const struct hwpmc_record_sample *sample)
{
	uint64_t ns = sample->record.time_ns;

	return ns >= query->start_ns &&
	       (!query->end_ns || ns < query->end_ns) &&
	       is_listed(query->pids, query->nr_pids, sample->pid) &&
	       is_listed(query->tids, query->nr_tids, sample->tid) &&
	       is_listed(query->cpus, query->nr_cpus, sample->record.cpu) &&
	       is_listed(query->groups, query->nr_groups, sample->handle - 1);
}

static struct pmcstat_profile *start_profile(uint32_t flags, uint32_t depth)
{
	struct pmcstat_options options = { .size = sizeof(options),
					   .flags = flags,
					   .depth = depth };
	struct pmcstat_profile *profile = pmcstat_profile_open(&options);

	assert_non_null(profile);
	feed(profile, make_initialize());
	feed(profile, make_allocate(1, "cycles", 0, 0));
	feed(profile, make_allocate(2, "branches", PMC_F_USERSTACK, 0));
	feed(profile, make_allocate(3, "waits", 0, 0));
	feed(profile,
	     make_symbol(0, PMCLOG_PID_KERNEL, KERNEL, 0x1000, "schedule", ""));
	return profile;
}

/* Reads the log, without the samples that the query does not match. */
static struct pmcstat_profile *read_log(uint32_t flags,
					const struct pmcstat_query *query)
{
	struct pmcstat_profile *profile = start_profile(
		flags | (query->depth ? PMCSTAT_F_SHALLOW : 0), query->depth);

	for (size_t i = 0; i < NR_STEPS; i++)
		if (!sample_at(i) || matches(query, sample_at(i)))
			feed(profile, steps[i].record);
	assert_int_equal(pmcstat_profile_flush(profile), 0);
	return profile;
}

typedef int writer_fn(struct pmcstat_profile *profile, FILE *out);

static int print_stack(void *out, const struct pmcstat_stack *stack)
{
	fprintf(out,
		"%s %d %s/%s %" PRIu64 " %#x: %" PRIu64 " %" PRIu64 " %.0f",
		stack->event->spec, stack->process->pid, stack->process->name,
		stack->thread_name, stack->process->samples, stack->flags,
		stack->samples, stack->weight, stack->weight_squares);
	for (uint32_t i = 0; i < stack->nr_frames; i++)
		fprintf(out, " %u:%s@%s", stack->frames[i]->kind,
			stack->frames[i]->function->name,
			stack->frames[i]->function->image->path);
	fputc('\n', out);
	return 0;
}

static void print_limit(void *out, const struct pmcstat_limit *limit)
{
	fprintf(out, "%s\n", limit->problem);
}

/* Writes all that a caller can learn of a profile, except the events' flags. */
static int write_contents(struct pmcstat_profile *profile, FILE *out)
{
	struct pmcstat_statistics sums = { .size = sizeof(sums) };
	const struct pmcstat_event *event;

	for (size_t i = 0; (event = pmcstat_profile_event(profile, i)); i++)
		fprintf(out, "%s %" PRIu64 " %" PRIu64 "\n", event->spec,
			event->samples, event->weight);
	if (pmcstat_profile_stacks(profile, PMCSTAT_F_AS_ASKED, print_stack,
				   out) ||
	    pmcstat_profile_statistics(profile, &sums))
		return -1;
	fprintf(out,
		"%" PRIu64 " samples, %" PRIu64 " unclaimed, %" PRIu64
		" and %" PRIu64 " unknown\n",
		sums.samples_total, sums.samples_unclaimed,
		sums.samples_unknown_object, sums.samples_unknown_function);
	return pmcstat_profile_limits(profile, print_limit, out);
}

static char *output_of(writer_fn *writer, struct pmcstat_profile *profile,
		       size_t *bytes)
{
	char *text;
	FILE *out = open_memstream(&text, bytes);

	assert_int_equal(writer(profile, out), 0);
	assert_int_equal(fclose(out), 0);
	return text;
}

static void expect_same_bytes(writer_fn *writer, struct pmcstat_profile *a,
			      struct pmcstat_profile *b)
{
	size_t a_bytes, b_bytes, same = 0;
	char *a_text = output_of(writer, a, &a_bytes);
	char *b_text = output_of(writer, b, &b_bytes);

	while (same < MIN(a_bytes, b_bytes) && a_text[same] == b_text[same])
		same++;
	if (same < MAX(a_bytes, b_bytes))
		fail_msg("at byte %zu, \"%.100s\" is not \"%.100s\"", same,
			 a_text + same, b_text + same);
	free(a_text);
	free(b_text);
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static int write_sorted_contents(struct pmcstat_profile *profile, FILE *out)
{
	static char *lines[2 * NR_STEPS];
	size_t bytes, count = 0;
	char *text = output_of(write_contents, profile, &bytes);

	for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n"))
		lines[count++] = line;
	qsort(lines, count, sizeof(*lines), by_text);
	for (size_t i = 0; i < count; i++)
		fputs(lines[i], out);
	free(text);
	return 0;
}

/*
 * Stacks are listed as they first appear: in a result by time, and in a profile by
 * the log. Rounding and ties follow that order, so the formats are the same byte
 * for byte only if the log is in order of time.
 */
static void expect_same_formats(struct pmcstat_profile *a,
				struct pmcstat_profile *b)
{
	expect_same_bytes(pmcstat_write_callgraph, a, b);
	expect_same_bytes(pmcstat_write_callgrind, a, b);
	expect_same_bytes(pmcstat_write_folded, a, b);
	expect_same_bytes(pmcstat_write_pprof, a, b);
	expect_same_bytes(pmcstat_write_flamegraph, a, b);
	expect_same_bytes(pmcstat_write_gmon_map, a, b);
}

static void check_queries(unsigned int seed, uint64_t delay, uint32_t flags)
{
	struct pmcstat_profile *source, *result;

	make_log(seed, delay);
	source = read_log(flags, &(struct pmcstat_query){ 0 });
	result = pmcstat_result_open(source);
	for (int i = 0; i < NR_QUERIES; i++) {
		struct pmcstat_profile *expected;
		struct filter filter;

		make_filter(&filter, flags & PMCSTAT_F_STORE);
		expected = read_log(0, &filter.query);
		pmcstat_profile_reset(result);
		assert_int_equal(pmcstat_result_query(result, &filter.query),
				 0);
		expect_same_bytes(write_sorted_contents, result, expected);
		for (size_t j = 0; (flags & PMCSTAT_F_STORE) && j < NR_HANDLES;
		     j++)
			assert_int_equal(
				pmcstat_profile_event(result, j)->flags,
				pmcstat_profile_event(expected, j)->flags);
		if (!delay && (flags & PMCSTAT_F_STORE))
			expect_same_formats(result, expected);
		pmcstat_profile_close(expected);
	}
	pmcstat_profile_close(result);
	pmcstat_profile_close(source);
}

static void every_writer_agrees(void **state)
{
	(void)state;
	for (unsigned int seed = 1; seed <= NR_SEEDS; seed++)
		check_queries(seed, 0, PMCSTAT_F_STORE);
}

static void a_log_out_of_order(void **state)
{
	(void)state;
	for (unsigned int seed = 1; seed <= NR_SEEDS; seed++)
		check_queries(10 + seed, 1 << 4 * seed, PMCSTAT_F_STORE);
}

static void processes_and_events_need_no_store(void **state)
{
	(void)state;
	for (unsigned int seed = 1; seed <= NR_SEEDS; seed++)
		check_queries(20 + seed, 100, 0);
}

/* The matching samples of the log, in the order in which they must be visited. */
struct expected_samples {
	const struct hwpmc_record_sample *list[NR_STEPS];
	size_t count, nr_visited;
};

static int by_time_and_place(const void *left, const void *right)
{
	const struct hwpmc_record *a = *(const void *const *)left;
	const struct hwpmc_record *b = *(const void *const *)right;

	if (a->time_ns != b->time_ns)
		return a->time_ns < b->time_ns ? -1 : 1;
	return (a > b) - (a < b);
}

static int check_sample(void *context, const struct pmcstat_stack *stack)
{
	struct expected_samples *expected = context;
	const struct hwpmc_record_sample *sample;

	assert_true(expected->nr_visited < expected->count);
	sample = expected->list[expected->nr_visited++];
	assert_int_equal(stack->time_ns, sample->record.time_ns);
	assert_int_equal(stack->process->pid, sample->pid);
	assert_int_equal(stack->tid, sample->tid);
	assert_int_equal(stack->cpu, sample->record.cpu);
	assert_int_equal(stack->event->index, sample->handle - 1);
	assert_int_equal(stack->samples, 1);
	assert_int_equal(stack->weight, sample->weight);
	assert_int_equal(stack->nr_frames, sample->nr_kernel + sample->nr_user);
	for (uint32_t i = 0; i < stack->nr_frames; i++)
		assert_int_equal(stack->frames[i]->kind,
				 pmclog_frame_kind(sample, i));
	return 0;
}

static void samples_come_in_order_of_time(void **state)
{
	static struct expected_samples expected;
	struct pmcstat_profile *source;

	(void)state;
	make_log(30, 3000);
	source = read_log(PMCSTAT_F_STORE, &(struct pmcstat_query){ 0 });
	for (int i = 0; i < NR_QUERIES; i++) {
		struct filter filter;

		make_filter(&filter, true);
		filter.query.depth = 0;
		expected.count = expected.nr_visited = 0;
		for (size_t j = 0; j < NR_STEPS; j++)
			if (sample_at(j) &&
			    matches(&filter.query, sample_at(j)))
				expected.list[expected.count++] = sample_at(j);
		qsort(expected.list, expected.count, sizeof(void *),
		      by_time_and_place);
		assert_int_equal(pmcstat_profile_samples(source, &filter.query,
							 0, check_sample,
							 &expected),
				 0);
		assert_int_equal(expected.nr_visited, expected.count);
	}
	pmcstat_profile_close(source);
}

/* Queries for new samples add up to the whole log, with or without resets. */
static void check_accumulation(uint32_t flags, bool resets)
{
	const struct pmcstat_query new = { .size = sizeof(new),
					   .flags = PMCSTAT_QUERY_F_NEW };
	struct pmcstat_profile *source = start_profile(flags, 0);
	struct pmcstat_profile *result = pmcstat_result_open(source);
	struct pmcstat_profile *expected = start_profile(0, 0);

	for (size_t i = 0; i < NR_STEPS; i++) {
		feed(source, steps[i].record);
		feed(expected, steps[i].record);
		if (i % 500 != 499)
			continue;
		assert_int_equal(pmcstat_profile_flush(source), 0);
		assert_int_equal(pmcstat_profile_flush(expected), 0);
		assert_int_equal(pmcstat_result_query(result, &new), 0);
		if (resets)
			pmcstat_profile_reset(source);
	}
	expect_same_bytes(pmcstat_write_folded, result, expected);
	expect_same_bytes(pmcstat_write_callgraph, result, expected);
	pmcstat_profile_close(expected);
	pmcstat_profile_close(result);
	pmcstat_profile_close(source);
}

static void new_samples_accumulate(void **state)
{
	(void)state;
	make_log(40, 0);
	check_accumulation(0, false);
	check_accumulation(0, true);
	check_accumulation(PMCSTAT_F_STORE, false);
}

static void processes_can_be_merged(void **state)
{
	const struct pmcstat_query query = {
		.size = sizeof(query), .flags = PMCSTAT_QUERY_F_MERGE_PROCESSES
	};
	struct pmcstat_profile *source, *result;
	const struct pmcstat_process *all;
	size_t nr_samples = 0;

	(void)state;
	make_log(50, 0);
	for (size_t i = 0; i < NR_STEPS; i++)
		nr_samples += !!sample_at(i);
	source = read_log(0, &query);
	result = pmcstat_result_open(source);
	assert_int_equal(pmcstat_result_query(result, &query), 0);
	expect_same_bytes(pmcstat_write_callgraph, result, source);
	all = pmcstat_profile_process(result, 0);
	assert_string_equal(all->name, "[all]");
	assert_int_equal(all->pid, -1);
	assert_int_equal(all->samples, nr_samples);
	assert_null(pmcstat_profile_process(result, 1));
	pmcstat_profile_close(result);
	pmcstat_profile_close(source);
}

static int stop_with_7(void *calls, const struct pmcstat_stack *stack)
{
	(void)stack;
	++*(int *)calls;
	return 7;
}

static void a_visitor_stops_and_a_reset_empties(void **state)
{
	struct pmcstat_profile *source;
	int calls = 0;

	(void)state;
	make_log(60, 0);
	source = read_log(PMCSTAT_F_STORE, &(struct pmcstat_query){ 0 });
	assert_int_equal(pmcstat_profile_samples(source, NULL, 0, stop_with_7,
						 &calls),
			 7);
	pmcstat_profile_reset(source);
	assert_int_equal(pmcstat_profile_samples(source, NULL, 0, stop_with_7,
						 &calls),
			 0);
	assert_int_equal(calls, 1);
	pmcstat_profile_close(source);
}

static void expect_error(int result, int error)
{
	assert_int_equal(result, -1);
	assert_int_equal(errno, error);
}

#define QUERY(...)                                                      \
	(&(struct pmcstat_query){ .size = sizeof(struct pmcstat_query), \
				  __VA_ARGS__ })

static void mistakes_are_refused(void **state)
{
	struct pmcstat_profile *source = start_profile(0, 0);
	struct pmcstat_profile *result = pmcstat_result_open(source);
	struct {
		struct pmcstat_query known;
		uint64_t newer;
	} longer = { { .size = sizeof(longer) }, 1 };

	(void)state;
	expect_error(pmcstat_result_query(result, QUERY(.end_ns = 1)), ENODATA);
	assert_non_null(
		strstr(pmcstat_profile_error(result), "PMCSTAT_F_STORE"));
	expect_error(pmcstat_profile_samples(source, NULL, 0, print_stack,
					     stdout),
		     ENODATA);
	expect_error(pmcstat_result_query(result, &longer.known), E2BIG);
	expect_error(pmcstat_result_query(result, &(struct pmcstat_query){ 0 }),
		     EINVAL);
	expect_error(pmcstat_result_query(result, QUERY(.flags = 1U << 31)),
		     EINVAL);
	expect_error(pmcstat_result_query(result, QUERY(.nr_pids = 1)), EINVAL);
	expect_error(pmcstat_result_query(result,
					  QUERY(.flags = PMCSTAT_QUERY_F_NEW,
						.end_ns = 1)),
		     EINVAL);
	expect_error(pmcstat_profile_samples(source, QUERY(.depth = 1), 0,
					     print_stack, stdout),
		     EINVAL);
	expect_error(pmcstat_profile_samples(result, NULL, 0, print_stack,
					     stdout),
		     EINVAL);
	expect_error(pmcstat_result_query(source, NULL), EINVAL);
	expect_error(pmcstat_profile_add(result, make_sync(1)), EINVAL);
	assert_null(pmcstat_result_open(result));
	assert_int_equal(pmcstat_result_query(result, NULL), 0);
	pmcstat_profile_close(result);
	pmcstat_profile_close(source);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_writer_agrees),
		cmocka_unit_test(a_log_out_of_order),
		cmocka_unit_test(processes_and_events_need_no_store),
		cmocka_unit_test(samples_come_in_order_of_time),
		cmocka_unit_test(new_samples_accumulate),
		cmocka_unit_test(processes_can_be_merged),
		cmocka_unit_test(a_visitor_stops_and_a_reset_empties),
		cmocka_unit_test(mistakes_are_refused),
	};

	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
