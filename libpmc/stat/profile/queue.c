// SPDX-License-Identifier: BSD-2-Clause
/*
 * Takes samples through the ordering, and counts them when they come out. Equal
 * traces are stored once, and remember the stack that they last gave.
 */
#include <string.h>
#include <sys/param.h>

#include "profile.h"

#define MAX_IN_MEMORY	 100000
#define KEPT_TRACE_BYTES (4 << 20)
#define LOOK_AHEAD	 8 /* samples, to have their memory fetched in time */
#define CANNOT_KEEP	 "cannot keep a sample"
#define CANNOT_FOLLOW	 "cannot follow the processes"

struct known_trace {
	struct stat_stack *stack; /* valid while the rest is the same */
	uint64_t resets;
	uint64_t user_serial;
	uint64_t kernel_serial;
	uint64_t key[]; /* struct stat_trace */
};

static const struct stat_trace *trace_of(const struct known_trace *known)
{
	return (const void *)known->key;
}

static int fail_spill(struct pmcstat_profile *profile)
{
	return stat_fail(
		profile,
		"cannot hold samples in a temporary file in %s (TMPDIR names another folder)",
		stat_order_spill_folder());
}

static int enqueue(struct pmcstat_profile *profile,
		   const struct stat_waiting_sample *sample)
{
	const struct stat_trace *trace = trace_of(sample->data);

	if (!stat_order_add_sample(&profile->order, sample, trace->pid,
				   trace->tid))
		return 0;
	return profile->order.has_spill_failed ?
		       fail_spill(profile) :
		       stat_fail(profile, CANNOT_KEEP);
}

static size_t trace_bytes(size_t nr_pcs)
{
	return sizeof(struct stat_trace) + nr_pcs * sizeof(uint64_t);
}

static uint32_t announce(const struct stat_trace_cache *cache,
			 const struct stat_trace *trace)
{
	return stat_set_announce(&cache->traces, trace,
				 trace_bytes(trace->nr_pcs));
}

static struct known_trace *know(struct stat_trace_cache *cache,
				const struct stat_trace *trace, uint32_t hash)
{
	size_t bytes = trace_bytes(trace->nr_pcs);
	size_t before = cache->traces.objects.count;
	struct known_trace *known = stat_set_get_hashed(
		&cache->traces, offsetof(struct known_trace, key), trace, bytes,
		hash);

	if (cache->traces.objects.count != before)
		cache->bytes += sizeof(*known) + bytes;
	return known;
}

/* Moves the oldest arrivals to the queue, until so many are left. */
static int admit(struct pmcstat_profile *profile, size_t left)
{
	struct stat_arrivals *arrivals = &profile->arrivals;

	while (arrivals->head - arrivals->tail > left) {
		const struct stat_arrival *oldest =
			&arrivals->ring[arrivals->tail++ % STAT_ARRIVALS];
		struct stat_waiting_sample waiting = {
			know(&profile->trace_cache, oldest->trace.items,
			     oldest->hash),
			oldest->at,
			oldest->weight,
			oldest->cpu,
		};

		if (!waiting.data)
			return stat_fail(profile, CANNOT_KEEP);
		if (enqueue(profile, &waiting))
			return -1;
	}
	return 0;
}

int stat_queue_add(struct pmcstat_profile *profile,
		   const struct hwpmc_record_sample *sample)
{
	uint32_t nr_pcs = sample->nr_kernel + sample->nr_user;
	struct stat_arrivals *arrivals = &profile->arrivals;
	struct stat_arrival *new =
		&arrivals->ring[arrivals->head % STAT_ARRIVALS];
	const struct stat_arrival *halfway =
		&arrivals->ring[(arrivals->head + STAT_ARRIVALS / 2) %
				STAT_ARRIVALS];
	struct stat_trace *trace;

	/* A record's length leaves room for fewer than this. */
	if (!nr_pcs || nr_pcs > UINT16_MAX)
		return 0;
	if (profile->options.flags & PMCSTAT_F_SHALLOW)
		nr_pcs = MIN(nr_pcs, profile->options.depth);
	new->trace.count = 0;
	trace = stat_vector_grow(&new->trace, 1, trace_bytes(nr_pcs));
	if (!trace)
		return stat_fail(profile, CANNOT_KEEP);
	*trace = (struct stat_trace){ sample->handle,
				      sample->pid,
				      sample->tid,
				      sample->flags,
				      MIN(sample->nr_kernel, nr_pcs),
				      nr_pcs };
	memcpy(trace->pcs, pmclog_frames_of(sample), nr_pcs * sizeof(uint64_t));
	new->hash = announce(&profile->trace_cache, trace);
	new->cpu = sample->record.cpu;
	new->at = (struct stat_timestamp){ sample->record.time_ns,
					   profile->nr_records };
	new->weight = sample->weight;
	arrivals->head++;

	stat_set_prefetch(&profile->trace_cache.traces, halfway->hash,
			  sizeof(struct known_trace) + halfway->trace.count);
	return admit(profile, STAT_ARRIVALS - 1);
}

static struct stat_scene scene_of(struct stat_tasks *tasks,
				  const struct stat_task *kernel,
				  const struct stat_waiting_sample *sample)
{
	const struct stat_trace *trace = trace_of(sample->data);
	struct stat_scene scene = {
		.ns = sample->at.ns,
		.user = stat_task_at(stat_task_find(tasks, trace->pid),
				     sample->at),
		.kernel = stat_task_at(kernel, sample->at),
		.latest_kernel = stat_task_latest(kernel),
	};
	const struct stat_task_state *thread = stat_thread_at(
		tasks, scene.user, trace->pid, trace->tid, sample->at);

	scene.thread_name = thread->name ? thread->name :
					   scene.user->process->public.name;
	return scene;
}

static int count(struct pmcstat_profile *profile,
		 const struct stat_task *kernel,
		 const struct stat_waiting_sample *sample)
{
	struct stat_scene scene = scene_of(&profile->tasks, kernel, sample);
	struct known_trace *known = sample->data;
	const struct stat_trace *trace = trace_of(known);
	uint64_t kernel_serial = trace->nr_kernel ? scene.kernel->serial : 0;

	if (!known->stack || known->resets != profile->resets ||
	    known->user_serial != scene.user->serial ||
	    known->kernel_serial != kernel_serial ||
	    known->stack->key.thread_name != scene.thread_name) {
		known->stack = stat_stack_get(profile, &scene, trace);
		if (!known->stack)
			return stat_fail(profile, CANNOT_KEEP);
		known->resets = profile->resets;
		known->user_serial = scene.user->serial;
		known->kernel_serial = kernel_serial;
	}
	stat_stack_count(profile, known->stack, sample->weight);
	if (!profile->options.sample)
		return 0;
	return stat_stack_report(profile, known->stack, trace,
				 (struct pmcstat_stack){
					 .weight = sample->weight,
					 .time_ns = sample->at.ns,
					 .cpu = sample->cpu,
				 });
}

/* One release of the samples that were waiting. */
struct round {
	struct pmcstat_profile *profile;
	const struct stat_task *kernel;
	bool renewing; /* the traces are moving to a new set */
};

static int apply_change(void *context, const struct stat_change *change)
{
	const struct round *round = context;

	if (stat_profile_apply_change(round->profile, change))
		return stat_fail(round->profile, CANNOT_FOLLOW);
	return 0;
}

static int count_samples(void *context,
			 const struct stat_waiting_sample *samples,
			 size_t nr_samples)
{
	const struct round *round = context;
	struct pmcstat_profile *profile = round->profile;
	int result = 0;

	for (size_t i = 0; !result && i < nr_samples; i++) {
		if (i + LOOK_AHEAD < nr_samples) {
			const struct known_trace *far =
				samples[i + LOOK_AHEAD].data;
			const struct known_trace *near =
				samples[i + LOOK_AHEAD / 2].data;

			__builtin_prefetch(far);
			__builtin_prefetch(trace_of(far)->pcs);
			__builtin_prefetch(near->stack);
		}
		profile->settled_ns =
			MAX(profile->settled_ns, samples[i].at.ns);
		result = count(profile, round->kernel, &samples[i]);
	}
	return result;
}

static int requeue(void *context, struct stat_waiting_sample *sample)
{
	const struct round *round = context;
	struct pmcstat_profile *profile = round->profile;

	if (round->renewing) {
		const struct stat_trace *trace = trace_of(sample->data);

		sample->data = know(&profile->trace_cache, trace,
				    announce(&profile->trace_cache, trace));
		if (!sample->data)
			return stat_fail(profile, CANNOT_KEEP);
	}
	return enqueue(profile, sample);
}

/* While most traces have a stack of their own, they grow only with the profile. */
static bool should_renew(const struct pmcstat_profile *profile,
			 uint64_t until_ns)
{
	const struct stat_trace_cache *cache = &profile->trace_cache;

	return cache->bytes > KEPT_TRACE_BYTES &&
	       (until_ns == UINT64_MAX ||
		cache->traces.objects.count >
			2 * profile->stacks.objects.count +
				profile->order.nr_samples);
}

int stat_queue_settle(struct pmcstat_profile *profile, uint64_t until_ns)
{
	static const struct stat_order_ops ops = {
		.apply = apply_change,
		.deliver = count_samples,
		.requeue = requeue,
	};
	struct round round = { .profile = profile };
	struct stat_trace_cache old = { 0 };
	int result;

	if (admit(profile, 0))
		return -1;
	if (stat_order_should_skip(&profile->order, until_ns))
		return 0;
	round.kernel = stat_task_get(&profile->tasks, PMCLOG_PID_KERNEL);
	if (!round.kernel)
		return stat_fail(profile, CANNOT_FOLLOW);
	round.renewing = should_renew(profile, until_ns);
	if (round.renewing) {
		old = profile->trace_cache;
		profile->trace_cache = (struct stat_trace_cache){ 0 };
	}
	result = stat_order_release(&profile->order, until_ns, &ops, &round);
	if (profile->order.has_spill_failed)
		fail_spill(profile);
	stat_set_free(&old.traces);
	return result;
}

void stat_queue_init(struct pmcstat_profile *profile)
{
	profile->order.tasks = &profile->tasks;
	profile->order.max_in_memory = MAX_IN_MEMORY;
}

void stat_queue_free(struct pmcstat_profile *profile)
{
	for (size_t i = 0; i < STAT_ARRIVALS; i++)
		stat_vector_free(&profile->arrivals.ring[i].trace);
	stat_order_free(&profile->order);
	stat_set_free(&profile->trace_cache.traces);
}
