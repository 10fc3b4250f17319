// SPDX-License-Identifier: BSD-2-Clause
/*
 * Random histories of processes are logged out of order. Each sample must fall
 * in the mapping that a plain array of pages had at its time.
 */
#include <sys/param.h>

#include "lib/unit.h"

#define NR_PIDS	   6
#define NR_PAGES   24
#define NR_STEPS   3000
#define PAGE_BYTES 4096
#define STEP_NS	   UINT64_C(50000000)

struct step {
	uint64_t record[32];
	uint64_t arrival;
};

struct model {
	bool alive[NR_PIDS];
	/* The step that mapped each page, or 0 if it is not mapped. */
	int pages[NR_PIDS][NR_PAGES];
	int expected[NR_STEPS];
	struct step steps[NR_STEPS];
	size_t nr_samples;
	size_t nr_checked;
};

static const void *map_pages(struct model *model, int step, int pid)
{
	int first = random() % NR_PAGES,
	    count = 1 + random() % (NR_PAGES - first);
	char path[32];

	for (int i = 0; i < count; i++)
		model->pages[pid][first + i] = step;
	snprintf(path, sizeof(path), "/nonexistent/%d", step);
	return make_map(step * STEP_NS, pid, first * PAGE_BYTES,
			count * PAGE_BYTES, path);
}

static const void *random_step(struct model *model, int step)
{
	int pid = random() % NR_PIDS, parent = random() % NR_PIDS;
	uint64_t ns = step * STEP_NS, page = random() % NR_PAGES;
	uint64_t pc = page * PAGE_BYTES + random() % 2 * (PAGE_BYTES - 1);
	int choice = random() % 40;

	if (!model->alive[pid] && model->alive[parent]) {
		model->alive[pid] = true;
		memcpy(model->pages[pid], model->pages[parent],
		       sizeof(model->pages[pid]));
		return make_task(HWPMC_RECORD_FORK, ns, pid, pid, parent, "");
	}
	if (!model->alive[pid] || choice == 0) {
		model->alive[pid] = true;
		memset(model->pages[pid], 0, sizeof(model->pages[pid]));
		return make_task(HWPMC_RECORD_EXEC, ns, pid, pid, 0, "new");
	}
	if (choice == 1) {
		model->alive[pid] = false;
		return make_task(HWPMC_RECORD_EXIT, ns, pid, pid, 0, "");
	}
	if (choice < 10)
		return map_pages(model, step, pid);
	model->expected[step] = model->pages[pid][page];
	model->nr_samples++;
	return make_sample(ns, 1, pid, &pc, 1);
}

static int check_sample(void *context, const struct pmcstat_stack *stack)
{
	const char *name = stack->frames[0]->function->image->name;
	struct model *model = context;

	/*
	 * An image is named by its step, and strtol() gives 0 for "[unknown]".
	 */
	assert_int_equal(strtol(name, NULL, 10),
			 model->expected[stack->time_ns / STEP_NS]);
	model->nr_checked++;
	return 0;
}

static int compare_arrivals(const void *a, const void *b)
{
	return (int)((const struct step *)a)->arrival -
	       (int)((const struct step *)b)->arrival;
}

/* Records come up to delay steps late, with a SYNC every sync_every steps. */
static void feed_shuffled(unsigned int seed, int delay, int sync_every)
{
	struct model *model = test_calloc(1, sizeof(*model));
	struct pmcstat_options options = { .size = sizeof(options),
					   .sample = check_sample,
					   .context = model };
	struct pmcstat_profile *profile = pmcstat_profile_open(&options);

	srandom(seed);
	for (int i = 1; i < NR_STEPS; i++) {
		const struct hwpmc_record *record = random_step(model, i);

		memcpy(model->steps[i].record, record,
		       HWPMC_RECORD_LENGTH(record->header));
		model->steps[i].arrival = i + random() % delay;
	}
	qsort(model->steps, NR_STEPS, sizeof(struct step), compare_arrivals);
	feed(profile, make_initialize());
	for (int i = 1; i < NR_STEPS; i++) {
		int arrival = model->steps[i].arrival;

		feed(profile, model->steps[i].record);
		if (i % sync_every == 0)
			feed(profile,
			     make_sync(MAX(arrival - delay, 0) * STEP_NS));
		if (i % 1000 == 0)
			pmcstat_profile_reset(profile);
	}
	assert_int_equal(pmcstat_profile_flush(profile), 0);
	assert_int_equal(model->nr_checked, model->nr_samples);
	pmcstat_profile_close(profile);
	test_free(model);
}

static void in_any_order_without_sync(void **state)
{
	(void)state;
	for (unsigned int seed = 1; seed <= 10; seed++)
		feed_shuffled(seed, 100 * NR_STEPS, NR_STEPS);
}

static void out_of_order_between_syncs(void **state)
{
	(void)state;
	for (unsigned int seed = 1; seed <= 30; seed++)
		feed_shuffled(seed, seed * 3, 1 + seed % 7 * 9);
}

static int print_stack(void *out, const struct pmcstat_stack *stack)
{
	fprintf(out, "%s/%s:%s ", stack->process->name, stack->thread_name,
		stack->frames[0]->function->image->name);
	return 0;
}

static void expect_stacks(struct pmcstat_profile *profile, const char *expected)
{
	char text[256] = "";
	FILE *out = fmemopen(text, sizeof(text), "w");

	assert_int_equal(pmcstat_profile_flush(profile), 0);
	assert_int_equal(pmcstat_profile_stacks(profile, 0, print_stack, out),
			 0);
	fclose(out);
	assert_string_equal(text, expected);
	pmcstat_profile_reset(profile);
}

static void snapshots_threads_and_equal_times(void **state)
{
	struct pmcstat_profile *profile = pmcstat_profile_open(NULL);
	struct hwpmc_record_sample *sample;
	struct hwpmc_record_task *exec;
	struct hwpmc_record_map *map;
	const uint64_t pc = 0x1010;

	(void)state;
	feed(profile, make_sample(5, 1, 10, &pc, 1));
	exec = (void *)make_task(HWPMC_RECORD_EXEC, 9, 10, 10, 0, "daemon");
	exec->flags = HWPMC_TASK_EXISTING;
	feed(profile, exec);
	map = make_map(9, 10, 0x1000, 0x1000, "/nonexistent/old");
	map->flags = HWPMC_TASK_EXISTING;
	feed(profile, map);
	expect_stacks(profile, "daemon/daemon:old ");

	feed(profile, make_task(HWPMC_RECORD_NAME, 20, 10, 10, 0, "server"));
	feed(profile, make_task(HWPMC_RECORD_FORK, 20, 10, 11, 10, "worker"));
	feed(profile, make_sample(20, 1, 10, &pc, 1));
	feed(profile, make_map(20, 10, 0x1000, 0x1000, "/nonexistent/new"));
	sample = make_sample(20, 1, 10, &pc, 1);
	sample->tid = 11;
	feed(profile, sample);
	expect_stacks(profile, "server/server:old server/worker:new ");
	assert_null(pmcstat_profile_process(profile, 0));
	assert_int_equal(pmcstat_profile_event(profile, 0)->samples, 0);
	pmcstat_profile_close(profile);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(in_any_order_without_sync),
		cmocka_unit_test(out_of_order_between_syncs),
		cmocka_unit_test(snapshots_threads_and_equal_times),
	};

	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
