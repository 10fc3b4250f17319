// SPDX-License-Identifier: BSD-2-Clause
/*
 * Holds samples until the records before them are known (see stream/order.h),
 * and then counts them.
 *
 * Most samples repeat an earlier trace. The trace cache keeps each trace once,
 * so a waiting sample is small. It also remembers the stack that the trace last
 * resolved to, so a repeat needs no lookup of addresses.
 */
#include <string.h>
#include <sys/param.h>

#include "profile.h"

#define MAX_IN_MEMORY	 100000
#define KEPT_TRACE_BYTES (4 << 20)
#define LOOK_AHEAD	 8 /* how many samples ahead to prefetch */
#define CANNOT_KEEP	 "cannot keep a sample"
#define CANNOT_FOLLOW	 "cannot follow the processes"

struct cached_trace {
	/* The stack is valid while the generation and both serials are current. */
	struct stat_stack *stack;
	uint64_t generation;
	uint64_t user_serial;
	uint64_t kernel_serial;
	uint64_t key[]; /* struct stat_trace */
};

static const struct stat_trace *trace_of(const struct cached_trace *cached)
{
	return (const void *)cached->key;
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

static uint32_t hash_and_prefetch(const struct stat_trace_cache *cache,
				  const struct stat_trace *trace)
{
	return stat_set_hash_and_prefetch(&cache->traces, trace,
					  trace_bytes(trace->nr_pcs));
}

static struct cached_trace *cache_trace(struct stat_trace_cache *cache,
					const struct stat_trace *trace,
					uint32_t hash)
{
	size_t bytes = trace_bytes(trace->nr_pcs);
	size_t before = cache->traces.objects.count;
	struct cached_trace *cached = stat_set_get_hashed(
		&cache->traces, offsetof(struct cached_trace, key), trace,
		bytes, hash);

	if (cache->traces.objects.count != before)
		cache->bytes += sizeof(*cached) + bytes;
	return cached;
}

/* Moves the oldest samples on to the queue, until at most left remain. */
static int drain_prefetch_ring(struct pmcstat_profile *profile, size_t left)
{
	struct stat_prefetch_ring *prefetch = &profile->prefetch;

	while (prefetch->head - prefetch->tail > left) {
		const struct stat_prefetch_slot *oldest =
			&prefetch->ring[prefetch->tail++ % STAT_PREFETCH_SLOTS];
		struct stat_waiting_sample waiting = {
			cache_trace(&profile->trace_cache, oldest->trace.items,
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
	struct stat_prefetch_ring *prefetch = &profile->prefetch;
	struct stat_prefetch_slot *new =
		&prefetch->ring[prefetch->head % STAT_PREFETCH_SLOTS];
	const struct stat_prefetch_slot *halfway =
		&prefetch->ring[(prefetch->head + STAT_PREFETCH_SLOTS / 2) %
				STAT_PREFETCH_SLOTS];
	struct stat_trace *trace;

	/*
	 * A stack counts its addresses in 16 bits, and no valid record has
	 * more.
	 */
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
	new->hash = hash_and_prefetch(&profile->trace_cache, trace);
	new->cpu = sample->record.cpu;
	new->at = (struct stat_timestamp){ sample->record.time_ns,
					   profile->nr_records };
	new->weight = sample->weight;
	prefetch->head++;

	stat_set_prefetch(&profile->trace_cache.traces, halfway->hash,
			  sizeof(struct cached_trace) + halfway->trace.count);
	return drain_prefetch_ring(profile, STAT_PREFETCH_SLOTS - 1);
}

static struct stat_sample_context
context_of(struct stat_tasks *tasks, const struct stat_task *kernel,
	   const struct stat_waiting_sample *sample)
{
	const struct stat_trace *trace = trace_of(sample->data);
	struct stat_sample_context context = {
		.ns = sample->at.ns,
		.user = stat_task_at(stat_task_find(tasks, trace->pid),
				     sample->at),
		.kernel = stat_task_at(kernel, sample->at),
		.latest_kernel = stat_task_latest(kernel),
	};
	const struct stat_task_state *thread = stat_thread_at(
		tasks, context.user, trace->pid, trace->tid, sample->at);

	context.thread_name = thread->name ? thread->name :
					     context.user->process->public.name;
	return context;
}

static int store_sample(struct pmcstat_profile *profile,
			const struct stat_stack *stack,
			const struct stat_waiting_sample *sample)
{
	struct stat_stored_sample stored = {
		.time_ns = sample->at.ns,
		.weight = sample->weight,
		.stack = stat_set_index(stack),
		.tid = trace_of(sample->data)->tid,
		.cpu = sample->cpu,
	};

	return stat_store_add(&profile->store, &stored);
}

static int count_sample(struct pmcstat_profile *profile,
			const struct stat_task *kernel,
			const struct stat_waiting_sample *sample)
{
	struct stat_sample_context context =
		context_of(&profile->tasks, kernel, sample);
	struct cached_trace *cached = sample->data;
	const struct stat_trace *trace = trace_of(cached);
	uint64_t kernel_serial = trace->nr_kernel ? context.kernel->serial : 0;

	if (!cached->stack || cached->generation != profile->generation ||
	    cached->user_serial != context.user->serial ||
	    cached->kernel_serial != kernel_serial ||
	    cached->stack->key.thread_name != context.thread_name) {
		cached->stack = stat_stack_of_trace(profile, &context, trace);
		if (!cached->stack)
			return stat_fail(profile, CANNOT_KEEP);
		cached->generation = profile->generation;
		cached->user_serial = context.user->serial;
		cached->kernel_serial = kernel_serial;
	}
	if ((profile->options.flags & PMCSTAT_F_STORE) &&
	    store_sample(profile, cached->stack, sample))
		return stat_fail(profile, CANNOT_KEEP);
	stat_stack_count(profile, cached->stack, sample->weight);
	cached->stack->key.leaf->samples++;
	if (!profile->options.sample)
		return 0;
	return stat_stack_visit_sample(profile, cached->stack, trace, sample);
}

/* One release of the samples that were waiting. */
struct release {
	struct pmcstat_profile *profile;
	const struct stat_task *kernel;
	/* The samples that go on waiting move their traces to a new cache. */
	bool is_rebuilding;
};

static int apply_change(void *context, const struct stat_change *change)
{
	const struct release *release = context;

	if (stat_profile_apply_change(release->profile, change))
		return stat_fail(release->profile, CANNOT_FOLLOW);
	return 0;
}

static int count_samples(void *context,
			 const struct stat_waiting_sample *samples,
			 size_t nr_samples)
{
	const struct release *release = context;
	struct pmcstat_profile *profile = release->profile;
	int result = 0;

	for (size_t i = 0; !result && i < nr_samples; i++) {
		if (i + LOOK_AHEAD < nr_samples) {
			const struct cached_trace *far =
				samples[i + LOOK_AHEAD].data;
			const struct cached_trace *near =
				samples[i + LOOK_AHEAD / 2].data;

			__builtin_prefetch(far);
			__builtin_prefetch(trace_of(far)->pcs);
			__builtin_prefetch(near->stack);
		}
		profile->counted_ns =
			MAX(profile->counted_ns, samples[i].at.ns);
		result = count_sample(profile, release->kernel, &samples[i]);
	}
	return result;
}

static int requeue(void *context, struct stat_waiting_sample *sample)
{
	const struct release *release = context;
	struct pmcstat_profile *profile = release->profile;

	if (release->is_rebuilding) {
		const struct stat_trace *trace = trace_of(sample->data);

		sample->data = cache_trace(
			&profile->trace_cache, trace,
			hash_and_prefetch(&profile->trace_cache, trace));
		if (!sample->data)
			return stat_fail(profile, CANNOT_KEEP);
	}
	return enqueue(profile, sample);
}

/*
 * The cache is rebuilt to drop the traces that no waiting sample needs. That is
 * done only if it exceeds 4 MiB, and either the log has ended or it holds twice
 * as many traces as the profile has stacks. Below that it grows no faster than
 * the profile does.
 */
static bool should_rebuild_cache(const struct pmcstat_profile *profile,
				 uint64_t until_ns)
{
	const struct stat_trace_cache *cache = &profile->trace_cache;

	return cache->bytes > KEPT_TRACE_BYTES &&
	       (until_ns == UINT64_MAX ||
		cache->traces.objects.count >
			2 * profile->stacks.objects.count +
				profile->order.nr_samples);
}

int stat_queue_release(struct pmcstat_profile *profile, uint64_t until_ns)
{
	static const struct stat_order_ops ops = {
		.apply = apply_change,
		.deliver = count_samples,
		.requeue = requeue,
	};
	struct release release = { .profile = profile };
	struct stat_trace_cache old = { 0 };
	int result;

	if (drain_prefetch_ring(profile, 0))
		return -1;
	if (stat_order_should_skip(&profile->order, until_ns))
		return 0;
	release.kernel = stat_task_get(&profile->tasks, PMCLOG_PID_KERNEL);
	if (!release.kernel)
		return stat_fail(profile, CANNOT_FOLLOW);
	release.is_rebuilding = should_rebuild_cache(profile, until_ns);
	if (release.is_rebuilding) {
		old = profile->trace_cache;
		profile->trace_cache = (struct stat_trace_cache){ 0 };
	}
	result = stat_order_release(&profile->order, until_ns, &ops, &release);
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
	for (size_t i = 0; i < STAT_PREFETCH_SLOTS; i++)
		stat_vector_free(&profile->prefetch.ring[i].trace);
	stat_order_free(&profile->order);
	stat_set_free(&profile->trace_cache.traces);
}
