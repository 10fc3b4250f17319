// SPDX-License-Identifier: BSD-2-Clause
/* Keeps a recording's model of tasks up to date, and runs its stages. */
#include "pipeline.h"

void stat_pipeline_init(struct stat_pipeline *pipeline)
{
	pipeline->tasks.is_live = true;
}

void stat_pipeline_append(struct stat_pipeline *pipeline,
			  struct stat_stage *stage,
			  const struct stat_stage_ops *ops)
{
	*stage = (struct stat_stage){ ops, pipeline, NULL, pipeline->last };
	if (pipeline->last)
		pipeline->last->next = stage;
	else
		pipeline->first = stage;
	pipeline->last = stage;
}

static __attribute__((noinline)) void
update_model(struct stat_pipeline *pipeline, const struct hwpmc_record *record)
{
	struct stat_tasks *tasks = &pipeline->tasks;
	struct stat_task_state *state = NULL;
	struct stat_change change;
	int result = stat_change_read(tasks, record, 0, &change);

	if (result > 0)
		result = stat_change_apply(tasks, &change, &state);
	pipeline->state = result ? NULL : state;
	if (pipeline->state && change.type == HWPMC_RECORD_MAP)
		result = stat_prune_mappings(tasks, state, &change);
	pipeline->has_lost_tasks |= result < 0;
}

void stat_pipeline_push(struct stat_pipeline *pipeline,
			const struct hwpmc_record *record)
{
	const struct hwpmc_record_sample *sample = (const void *)record;
	const struct stat_task *task;

	if (HWPMC_RECORD_TYPE(record->header) == HWPMC_RECORD_SAMPLE) {
		task = stat_task_find(&pipeline->tasks, sample->pid);
		pipeline->state = task ? stat_task_latest(task) : NULL;
	} else {
		update_model(pipeline, record);
	}
	pipeline->first->ops->record(pipeline->first, record);
}

bool stat_pipeline_work(struct stat_pipeline *pipeline)
{
	bool has_more = false;

	for (struct stat_stage *stage = pipeline->first; stage;
	     stage = stage->next)
		if (stage->ops->work)
			has_more |= stage->ops->work(stage);
	return has_more;
}

void stat_pipeline_finish(struct stat_pipeline *pipeline)
{
	pipeline->state = NULL;
	stat_tasks_clear(&pipeline->tasks);
}

void stat_pipeline_warn(const struct stat_pipeline *pipeline,
			const struct stat_warning_sink *sink)
{
	for (const struct stat_stage *stage = pipeline->last; stage;
	     stage = stage->previous)
		if (stage->ops->warn)
			stage->ops->warn(stage, sink);
}

void stat_pipeline_close(struct stat_pipeline *pipeline)
{
	struct stat_stage *next;

	pipeline->is_closing = true;
	stat_pipeline_finish(pipeline);
	for (struct stat_stage *stage = pipeline->first; stage; stage = next) {
		next = stage->next;
		if (stage->ops->close)
			stage->ops->close(stage);
	}
}
