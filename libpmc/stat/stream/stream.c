// SPDX-License-Identifier: BSD-2-Clause
/*
 * Implements pmcstat_stream, which passes a log's records on in their own
 * order, and each sample with the names that its process and thread had at its
 * time.
 *
 * A sample's names are known only when the ordering releases it. Until then the
 * sample is held in a list, and so is every record behind it.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "order.h"

/* FreeBSD's logs have no SYNC records. Its buffers reorder less than this. */
#define HELD_BYTES_MAX (64 << 20)

struct held_record {
	STAILQ_ENTRY(held_record) link;
	struct pmcstat_task_names names;
	/* It is a sample that the ordering has not released. */
	bool is_waiting;
	_Alignas(uint64_t) char bytes[];
};

struct pmcstat_stream {
	pmcstat_record_fn *take;
	void *context;
	struct stat_set names;
	struct stat_tasks tasks;
	struct stat_order order;
	STAILQ_HEAD(, held_record) held;
	size_t held_bytes;
	uint64_t nr_records;
};

static int apply_change(void *context, const struct stat_change *change)
{
	struct pmcstat_stream *stream = context;
	struct stat_task_state *state;

	return stat_change_apply(&stream->tasks, change, &state);
}

static void name_sample(struct stat_tasks *tasks,
			const struct stat_waiting_sample *waiting)
{
	struct held_record *held = waiting->data;
	const struct hwpmc_record_sample *sample = (const void *)held->bytes;
	const struct stat_task_state *leader =
		stat_task_at(stat_task_find(tasks, sample->pid), waiting->at);
	const struct stat_task_state *thread = stat_thread_at(
		tasks, leader, sample->pid, sample->tid, waiting->at);

	held->names = (struct pmcstat_task_names){ leader->name, thread->name };
	held->is_waiting = false;
}

static int name_samples(void *context,
			const struct stat_waiting_sample *samples, size_t count)
{
	struct pmcstat_stream *stream = context;

	for (size_t i = 0; i < count; i++)
		name_sample(&stream->tasks, &samples[i]);
	return 0;
}

static int enqueue(void *context, struct stat_waiting_sample *waiting)
{
	const struct held_record *held = waiting->data;
	const struct hwpmc_record_sample *sample = (const void *)held->bytes;
	struct pmcstat_stream *stream = context;

	return stat_order_add_sample(&stream->order, waiting, sample->pid,
				     sample->tid);
}

/* Passes on the records that precede the first sample that still waits. */
static int pass_on(struct pmcstat_stream *stream)
{
	struct held_record *held;
	int result = 0;

	while (!result && (held = STAILQ_FIRST(&stream->held)) &&
	       !held->is_waiting) {
		const struct hwpmc_record *record = (const void *)held->bytes;

		STAILQ_REMOVE_HEAD(&stream->held, link);
		stream->held_bytes -= HWPMC_RECORD_LENGTH(record->header);
		result = stream->take(stream->context, record, &held->names);
		free(held);
	}
	return result;
}

static int release(struct pmcstat_stream *stream, uint64_t until_ns)
{
	static const struct stat_order_ops ops = {
		.apply = apply_change,
		.deliver = name_samples,
		.requeue = enqueue,
	};

	if (!stat_order_should_skip(&stream->order, until_ns) &&
	    stat_order_release(&stream->order, until_ns, &ops, stream))
		return -1;
	return pass_on(stream);
}

static int hold(struct pmcstat_stream *stream,
		const struct hwpmc_record *record)
{
	size_t bytes = HWPMC_RECORD_LENGTH(record->header);
	struct held_record *held = malloc(sizeof(*held) + bytes);
	struct stat_waiting_sample waiting = {
		.data = held,
		.at = { record->time_ns, ++stream->nr_records },
	};
	struct stat_change change;
	int result;

	if (!held)
		return -1;
	held->names = (struct pmcstat_task_names){ 0 };
	held->is_waiting = HWPMC_RECORD_TYPE(record->header) ==
			   HWPMC_RECORD_SAMPLE;
	memcpy(held->bytes, record, bytes);
	STAILQ_INSERT_TAIL(&stream->held, held, link);
	stream->held_bytes += bytes;
	if (held->is_waiting)
		return enqueue(stream, &waiting);
	result = stat_change_read(&stream->tasks, record, stream->nr_records,
				  &change);
	return result > 0 ? stat_order_add_change(&stream->order, &change) :
			    result;
}

int pmcstat_stream_add(struct pmcstat_stream *stream,
		       const struct hwpmc_record *record)
{
	unsigned int type = HWPMC_RECORD_TYPE(record->header);

	if (hold(stream, record))
		return -1;
	/* Where two logs were joined, the times of the second start anew. */
	if (type == PMCLOG_RECORD_INITIALIZE ||
	    stream->held_bytes > HELD_BYTES_MAX)
		return pmcstat_stream_flush(stream);
	return type == PMCLOG_RECORD_SYNC ? release(stream, record->time_ns) :
					    0;
}

int pmcstat_stream_flush(struct pmcstat_stream *stream)
{
	return release(stream, UINT64_MAX);
}

struct pmcstat_stream *pmcstat_stream_open(pmcstat_record_fn *take,
					   void *context)
{
	struct pmcstat_stream *stream;

	if (!take) {
		errno = EINVAL;
		return NULL;
	}
	stream = calloc(1, sizeof(*stream));
	if (!stream)
		return NULL;
	stream->take = take;
	stream->context = context;
	stream->tasks.names = &stream->names;
	stream->order.tasks = &stream->tasks;
	STAILQ_INIT(&stream->held);
	return stream;
}

void pmcstat_stream_close(struct pmcstat_stream *stream)
{
	struct held_record *held;

	if (!stream)
		return;
	while ((held = STAILQ_FIRST(&stream->held))) {
		STAILQ_REMOVE_HEAD(&stream->held, link);
		free(held);
	}
	stat_order_free(&stream->order);
	stat_tasks_clear(&stream->tasks);
	stat_set_free(&stream->names);
	free(stream);
}
