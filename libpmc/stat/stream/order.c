// SPDX-License-Identifier: BSD-2-Clause
/*
 * Holds samples and changes until a SYNC record. A log without any keeps every
 * sample waiting to its end, so a long queue goes to a temporary file.
 */
#include "order.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define READ_BATCH 512
#define FEW_LEFT   1024

struct release {
	struct stat_order *order;
	uint64_t until_ns;
	const struct stat_order_ops *ops;
	void *context;
};

const char *stat_order_spill_folder(void)
{
	const char *folder = secure_getenv("TMPDIR");

	return folder && folder[0] ? folder : P_tmpdir;
}

static int fail_spill(struct stat_order *order)
{
	order->has_spill_failed = true;
	return -1;
}

static FILE *open_spill(void)
{
	char path[PATH_MAX];
	FILE *file;
	int fd;

	snprintf(path, sizeof(path), "%s/pmcstat.XXXXXX",
		 stat_order_spill_folder());
	fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return NULL;
	unlink(path);
	file = fdopen(fd, "w+");
	if (!file)
		close(fd);
	return file;
}

static __attribute__((noinline)) int spill(struct stat_order *order)
{
	size_t count = order->samples.count;

	if (!order->spill)
		order->spill = open_spill();
	if (!order->spill ||
	    fwrite(order->samples.items, sizeof(struct stat_waiting_sample),
		   count, order->spill) != count)
		return fail_spill(order);
	order->samples.count = 0;
	return 0;
}

int stat_order_add_sample(struct stat_order *order,
			  const struct stat_waiting_sample *sample, int32_t pid,
			  int32_t tid)
{
	struct stat_vector *samples = &order->samples;
	struct stat_waiting_sample *slot;

	order->has_spill_failed = false;
	if (samples->count == order->max_in_memory && samples->count &&
	    spill(order))
		return -1;
	if (stat_task_pin(order->tasks, pid, sample->at.ns) ||
	    (tid != pid && stat_task_pin(order->tasks, tid, sample->at.ns)))
		return -1;
	if (samples->count < samples->capacity)
		slot = (struct stat_waiting_sample *)samples->items +
		       samples->count++;
	else if (!(slot = stat_vector_grow(samples, sizeof(*slot), 1)))
		return -1;
	*slot = *sample;
	order->nr_samples++;
	return 0;
}

int stat_order_add_change(struct stat_order *order,
			  const struct stat_change *change)
{
	struct stat_change *slot =
		stat_vector_grow(&order->changes, sizeof(*slot), 1);

	if (!slot)
		return -1;
	*slot = *change;
	return 0;
}

static int compare_changes(const void *a, const void *b)
{
	return stat_timestamp_compare(((const struct stat_change *)a)->at,
				      ((const struct stat_change *)b)->at);
}

static int apply_changes(const struct release *release)
{
	struct stat_vector *changes = &release->order->changes;
	struct stat_change *all = changes->items;
	size_t done = 0;
	int result = 0;

	stat_vector_sort(changes, sizeof(*all), compare_changes);
	while (!result && done < changes->count &&
	       all[done].at.ns <= release->until_ns)
		result = release->ops->apply(release->context, &all[done++]);
	changes->count -= done;
	if (done)
		memmove(all, all + done, changes->count * sizeof(*all));
	return result;
}

/*
 * Delivers each run of due samples in one call, and requeues the others. The
 * new queue may share its memory with samples, which is safe because it never
 * grows past the sample that is being read.
 */
static int release_samples(const struct release *release,
			   const struct stat_waiting_sample *samples,
			   size_t count)
{
	const struct stat_order_ops *ops = release->ops;
	int result = 0;

	for (size_t start = 0, end; !result && start < count; start = end) {
		struct stat_waiting_sample later;

		for (end = start;
		     end < count && samples[end].at.ns <= release->until_ns;)
			end++;
		if (end > start) {
			result = ops->deliver(release->context, samples + start,
					      end - start);
		} else {
			later = samples[end++];
			result = ops->requeue(release->context, &later);
		}
	}
	return result;
}

static int release_spill(const struct release *release, FILE *file)
{
	struct stat_waiting_sample batch[READ_BATCH];
	int result = 0;

	if (fseek(file, 0, SEEK_SET))
		return fail_spill(release->order);
	while (!result && !feof(file) && !ferror(file))
		result = release_samples(release, batch,
					 fread(batch, sizeof(batch[0]),
					       READ_BATCH, file));
	return !result && ferror(file) ? fail_spill(release->order) : result;
}

/*
 * A release reads the whole queue. If many SYNC records each left a long queue
 * as it was, the time would be quadratic. So a long queue waits until it has
 * grown by half, or until a number of SYNC records in proportion to its length
 * has come.
 */
bool stat_order_should_skip(struct stat_order *order, uint64_t until_ns)
{
	return until_ns != UINT64_MAX && order->nr_left > FEW_LEFT &&
	       order->nr_samples < order->nr_left + order->nr_left / 2 &&
	       ++order->nr_skipped < order->nr_left / FEW_LEFT;
}

int stat_order_release(struct stat_order *order, uint64_t until_ns,
		       const struct stat_order_ops *ops, void *context)
{
	const struct release release = { order, until_ns, ops, context };
	struct stat_vector samples = order->samples;
	FILE *file = order->spill;
	int result;

	order->has_spill_failed = false;
	result = apply_changes(&release);
	stat_tasks_unpin(order->tasks);

	/* What is requeued from a file would overwrite unread samples. */
	if (file)
		order->samples = (struct stat_vector){ 0 };
	order->samples.count = order->nr_samples = order->nr_skipped = 0;
	order->spill = NULL;
	if (!result && file)
		result = release_spill(&release, file);
	if (!result)
		result =
			release_samples(&release, samples.items, samples.count);
	if (file) {
		stat_vector_free(&samples);
		fclose(file);
	}
	stat_tasks_drop_old_states(order->tasks);
	order->nr_left = order->nr_samples + order->changes.count;
	return result;
}

void stat_order_free(struct stat_order *order)
{
	stat_vector_free(&order->changes);
	stat_vector_free(&order->samples);
	if (order->spill)
		fclose(order->spill);
}
