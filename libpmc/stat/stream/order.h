/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Puts the samples of a log in step with the changes to its tasks.
 *
 * Between two SYNC records a log is in any order, so a sample may precede the
 * fork or the mapping that explains it. Both wait here. At a SYNC, the changes
 * up to its time are sorted and applied, and then the samples up to that time
 * are released. The samples need no sorting, because the model keeps each state
 * that one of them needs. Each release keeps its samples in the order in which
 * they went in.
 */
#ifndef STAT_ORDER_H
#define STAT_ORDER_H

#include "../process/task.h"

struct stat_waiting_sample {
	void *data; /* The rest of the sample, which the caller keeps. */
	struct stat_timestamp at;
	uint64_t weight;
	uint64_t cpu;
};

/* An order starts zeroed, and its owner then sets tasks and max_in_memory. */
struct stat_order {
	struct stat_tasks *tasks;
	/* More samples than this go to a temporary file. 0 means no limit. */
	size_t max_in_memory;

	struct stat_vector changes;
	struct stat_vector samples;
	FILE *spill; /* The samples that came before those in memory. */
	uint64_t nr_samples; /* This counts those in the file too. */
	/* The samples and changes that the last release left. */
	uint64_t nr_left;
	uint64_t nr_skipped; /* The SYNC records that have come since. */
	/* The file was what failed in the latest call. */
	bool has_spill_failed;
};

/* A result other than 0 ends the release, which returns it. */
struct stat_order_ops {
	/* Calls stat_change_apply(), and updates the caller's layers. */
	int (*apply)(void *context, const struct stat_change *change);
	/* Takes samples whose tasks stat_task_at() can now look up. */
	int (*deliver)(void *context, const struct stat_waiting_sample *samples,
		       size_t count);
	/* Gives a sample that is not due to stat_order_add_sample() again. */
	int (*requeue)(void *context, struct stat_waiting_sample *sample);
};

int stat_order_add_change(struct stat_order *order,
			  const struct stat_change *change);
int stat_order_add_sample(struct stat_order *order,
			  const struct stat_waiting_sample *sample, int32_t pid,
			  int32_t tid);

/* Call this at each SYNC. It returns whether to skip the release this time. */
bool stat_order_should_skip(struct stat_order *order, uint64_t until_ns);
/*
 * Releases everything up to a SYNC's time, or UINT64_MAX at the end of the log.
 * If it fails, the samples that it has not reached are dropped.
 */
int stat_order_release(struct stat_order *order, uint64_t until_ns,
		       const struct stat_order_ops *ops, void *context);
void stat_order_free(struct stat_order *order);

/* Returns the folder of the temporary file. */
const char *stat_order_spill_folder(void);

#endif /* STAT_ORDER_H */
