// SPDX-License-Identifier: BSD-2-Clause
/* Reads the status of a live run's PMCs, and says what the user should know. */
#include <inttypes.h>

#include "common/driver.h"
#include "warnings.h"

void note_backend(const struct counter_set *counters)
{
	for_each_counter(counter, counters) {
		struct hwpmc_allocate allocation =
			driver_allocation(counter->id);

		if (allocation.backend == HWPMC_BACKEND_NONE)
			continue;
		note("%s mode: %s", pmc_name_of_backend(allocation.backend),
		     pmc_describe_backend_reason(allocation.backend_reason));
		return;
	}
	note("these events use no hardware counter");
}

/*
 * A report gives the warnings for the sampling PMCs itself, from the log, and -q
 * silences them.
 */
static bool is_left_to_report(const struct counter_event *event,
			      const struct options *options)
{
	return PMC_IS_SAMPLING_MODE(event->mode) &&
	       (options_analyse(options) || !options->verbosity);
}

void warn_of_status(struct counter_set *counters, const struct options *options)
{
	static bool warned_of_user_mode;

	for_each_counter(counter, counters) {
		const struct counter_event *event = counter->event;

		if (counter->user_only && !warned_of_user_mode &&
		    options->verbosity) {
			driver_warn_user_mode();
			warned_of_user_mode = true;
		}
		if ((counter == counters->list || counter[-1].event != event) &&
		    !is_left_to_report(event, options))
			counter_set_warn_status(counters, event, event->spec);
	}
}

void warn_of_periods(const struct counter_set *counters)
{
	const struct counter_event *event = NULL;

	for_each_counter(counter, counters) {
		uint64_t period;

		if (counter->event == event)
			continue;
		event = counter->event;
		if (!event->rate || event->flags & PMC_F_FREQUENCY)
			continue;
		period = driver_allocation(counter->id).value;
		if (period != event->rate)
			warning("%s was sampled with -n %" PRIu64
				", the nearest that the module allows; see mincount in hwpmc(4)",
				event->spec, period);
	}
}

void warn_of_losses(const struct counter_set *counters)
{
	uint64_t taken = 0, lost = 0, skipped = 0;

	for_each_counter(counter, counters) {
		struct hwpmc_status status = driver_status(counter->id);

		taken += status.overflows;
		lost += status.lost;
		if (counter->event->rate)
			skipped += status.skipped;
	}
	if (lost)
		warning("%" PRIu64 " of %" PRIu64
			" samples were lost; raise --ring-size, or sample less often with -n",
			lost, taken);
	if (skipped)
		warning("throttling skipped %" PRIu64
			" samples; sample less often with -n",
			skipped);
}
