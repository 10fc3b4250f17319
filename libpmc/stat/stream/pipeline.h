/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The pipeline of a recording: a source, the model of tasks, and then a chain
 * of stages.
 *
 * Nothing waits for a SYNC record here, because a stage must act while the
 * files and processes that a record names still exist. libpmc merges the rings
 * by time, which is nearly exact, and each change reaches the model as it
 * arrives. A stage therefore sees only the latest state of a process, and must
 * cope with a sample whose process the model does not know.
 */
#ifndef STAT_PIPELINE_H
#define STAT_PIPELINE_H

#include "../base/text.h"
#include "../process/task.h"

struct stat_stage;

/* Every function but record may be NULL. */
struct stat_stage_ops {
	/*
	 * Takes a record, which is valid during the call, and gives any number
	 * of records to stat_stage_pass(). A stage passes on the types that it
	 * does not know. If it rebuilds a sample, it keeps the sample's
	 * sections.
	 */
	void (*record)(struct stat_stage *stage,
		       const struct hwpmc_record *record);
	/* Does a little of its deferred work. Returns whether any is left. */
	bool (*work)(struct stat_stage *stage);
	/* Reports what the stage has failed to do. */
	void (*warn)(const struct stat_stage *stage,
		     const struct stat_warning_sink *sink);
	/* Frees the stage. The model is empty by then. */
	void (*close)(struct stat_stage *stage);
};

/* This is the first member of each stage's own struct. */
struct stat_stage {
	const struct stat_stage_ops *ops;
	struct stat_pipeline *pipeline;
	struct stat_stage *next;
	struct stat_stage *previous;
};

struct stat_pipeline {
	struct stat_stage *first;
	struct stat_stage *last;
	struct stat_tasks tasks;
	/*
	 * While a SAMPLE or MAP record is in the stages, this is the state of
	 * its process. It is NULL if the process is unknown or memory ran out.
	 */
	struct stat_task_state *state;

	/* The source sets these before the first record. */
	struct pmc_log *log; /* NULL unless the source is a log's filter. */
	const struct pmc_rings *rings; /* Set if they capture stacks. */
	uint32_t depth; /* The most frames that a sample of those rings has. */

	bool is_closing; /* The log and the rings may be gone: use neither. */
	bool has_lost_tasks; /* The model has run out of memory. */
	/* A stage that keeps names has run out of memory. */
	bool has_lost_names;
};

/* pipeline must be zeroed. */
void stat_pipeline_init(struct stat_pipeline *pipeline);
void stat_pipeline_append(struct stat_pipeline *pipeline,
			  struct stat_stage *stage,
			  const struct stat_stage_ops *ops);

/* Takes a record through the model and the stages. */
void stat_pipeline_push(struct stat_pipeline *pipeline,
			const struct hwpmc_record *record);
/* Lets each stage work for a moment. Returns whether any has more to do. */
bool stat_pipeline_work(struct stat_pipeline *pipeline);
/* Ends every process, so that the stages pass on what they have held back. */
void stat_pipeline_finish(struct stat_pipeline *pipeline);
/* Reports the warnings of the stages, from the last stage to the first. */
void stat_pipeline_warn(const struct stat_pipeline *pipeline,
			const struct stat_warning_sink *sink);
/* Frees the model and closes the stages. No more records are passed on. */
void stat_pipeline_close(struct stat_pipeline *pipeline);

static inline void stat_stage_pass(const struct stat_stage *stage,
				   const struct hwpmc_record *record)
{
	stage->next->ops->record(stage->next, record);
}

#endif /* STAT_PIPELINE_H */
