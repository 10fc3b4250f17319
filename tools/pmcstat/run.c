// SPDX-License-Identifier: BSD-2-Clause
/*
 * The main loop of a live run of pmcstat. It sets up the PMCs, targets and
 * outputs, and then waits for signals and deadlines until something ends the
 * run.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "children.h"
#include "common/driver.h"
#include "common/plugin.h"
#include "common/signals.h"
#include "rows.h"
#include "run.h"
#include "targets.h"
#include "warnings.h"

enum ending {
	STILL_RUNNING,
	ENDED_BY_TARGET,
	ENDED_BY_SIGNAL,
	ENDED_BY_TIME,
	ENDED_BY_OUTPUT, /* An output cannot be written. */
};

struct run {
	const struct options *options;
	struct signals signals;
	struct command command;
	struct counter_set counters;
	struct targets targets;
	struct children children;
	uint64_t unmeasured; /* how many descendants ran unmeasured */
	struct files files;
	struct rows rows;
	const struct log_calls *logs;
	struct recording *recording; /* or NULL */

	bool has_begun; /* The PMCs have been started at least once. */
	uint64_t zero_ns; /* when measuring began, or is due to */
	uint64_t paused_ns; /* when the PMCs last stopped before the end */
	/* When the start, the next row and the end are due, or NEVER. */
	uint64_t start_ns, row_ns, end_ns;
};

static void prepare(struct run *run)
{
	const struct options *options = run->options;

	signals_block(&run->signals);
	driver_open();
	run->counters.is_for_cgroup = options->cgroup;
	for (size_t i = 0; i < options->nr_events; i++)
		counter_set_add(&run->counters, &options->events[i]);
	counter_set_allocate(&run->counters);
	targets_find(&run->targets, options);
	if (options->command) {
		run->command = (struct command){
			.argv = options->command,
			.shell_status = options->given[OPT_EXIT_STATUS],
			.stdout_taken = options_take_stdout(options),
		};
		command_find(&run->command);
		command_prepare(&run->command, &run->signals.before);
	}

	/* Opening a FIFO or a socket may block for ever. */
	signals_allow_ending(&run->signals, true);
	files_open(&run->files, options, run->command.path);
	run->rows = (struct rows){
		.options = options,
		.counters = &run->counters,
		.out = run->files.text,
	};
	if (options_any(options, "PSEW")) {
		run->logs = plugin_object("pmcstat_log_calls");
		run->recording = run->logs->record(options, &run->files);
	}
	signals_allow_ending(&run->signals, false);
	targets_attach(&run->targets, options, &run->counters,
		       run->command.pid);
	if (options->verbosity > 1)
		note_backend(&run->counters);
}

static void set_clock(struct run *run, uint64_t zero_ns)
{
	const struct options *options = run->options;

	run->zero_ns = zero_ns;
	run->row_ns = run->end_ns = NEVER;
	if (options_any(options, "ps"))
		run->row_ns = zero_ns + options->interval_ns;
	if (options->duration_ns)
		run->end_ns = zero_ns + options->duration_ns;
}

/*
 * Starts or resumes the PMCs. Getting them ready can take long, so the run's
 * clock begins at the moment that the module reports for the first start.
 */
static void start(struct run *run)
{
	uint64_t limit_ns = run->options->duration_ns,
		 start_ns = monotonic_ns();

	if (run->has_begun && start_ns >= run->end_ns)
		return;
	if (!run->has_begun)
		children_find(&run->children, &run->targets, &run->counters);
	else if (limit_ns)
		limit_ns = run->end_ns - start_ns;
	if (counter_set_start(&run->counters, limit_ns, &start_ns))
		driver_die();
	if (!run->has_begun)
		set_clock(run, start_ns);
	run->has_begun = true;
	run->start_ns = NEVER;
}

static void resume(struct run *run)
{
	start(run);
	files_commit(&run->files);
}

/*
 * Begins the run. A start that --delay puts off can still fail, so the outputs
 * are not committed until the PMCs run or there is something to write.
 */
static void begin(struct run *run)
{
	set_clock(run, monotonic_ns() + run->options->delay_ns);
	run->start_ns = run->zero_ns;
	if (!run->options->delay_ns)
		start(run);
	if (run->command.pid)
		command_start(&run->command);
	if (run->has_begun ||
	    (run->recording && run->logs->is_live(run->recording)))
		files_commit(&run->files);
	if (run->recording)
		run->logs->running(run->recording);
}

static bool print_row(struct run *run, bool last)
{
	uint64_t now_ns = counter_set_read(&run->counters);

	files_commit(&run->files);
	if (last && run->counters.stopped_ns > run->paused_ns)
		now_ns = run->counters.stopped_ns;
	return rows_print(&run->rows,
			  now_ns > run->zero_ns ? now_ns - run->zero_ns : 0,
			  last);
}

static enum ending on_time(struct run *run)
{
	const uint64_t now_ns = monotonic_ns();
	const uint64_t interval_ns = run->options->interval_ns;

	if (now_ns >= run->start_ns)
		resume(run);
	if (now_ns >= run->end_ns)
		return ENDED_BY_TIME;
	if (now_ns < run->row_ns)
		return STILL_RUNNING;
	run->row_ns =
		now_ns + interval_ns - (now_ns - run->row_ns) % interval_ns;
	if (!print_row(run, false))
		return ENDED_BY_OUTPUT;
	if (!run->options->given['T'])
		warn_of_status(&run->counters, run->options);
	return STILL_RUNNING;
}

static enum ending on_signal(struct run *run, int number)
{
	bool has_command = run->options->command;

	if (signal_ends_run(number))
		return ENDED_BY_SIGNAL;
	if (number == SIGUSR1) {
		run->start_ns = NEVER;
		counter_set_stop(&run->counters);
	} else if (number == SIGUSR2) {
		resume(run);
	} else if (number == SIGCHLD) {
		if (has_command && command_reap(&run->command, false))
			return ENDED_BY_TARGET;
	} else if (!has_command && targets_have_exited(&run->counters)) {
		return ENDED_BY_TARGET;
	} else if (run->recording && pmc_flush_logfile()) {
		return ENDED_BY_OUTPUT;
	}
	return STILL_RUNNING;
}

static uint64_t earlier(uint64_t a_ns, uint64_t b_ns)
{
	return a_ns < b_ns ? a_ns : b_ns;
}

static enum ending measure(struct run *run)
{
	enum ending ending = STILL_RUNNING;

	while (ending == STILL_RUNNING) {
		int number = signals_wait(
			&run->signals,
			earlier(run->start_ns,
				earlier(run->row_ns, run->end_ns)));

		ending = number ? on_signal(run, number) : on_time(run);
	}
	run->paused_ns = run->counters.stopped_ns;
	counter_set_stop(&run->counters);
	run->unmeasured = children_unmeasured(&run->children, &run->counters);
	if (ending == ENDED_BY_SIGNAL)
		signals_forward(&run->signals, &run->command);
	else if (ending == ENDED_BY_TIME && run->command.pid)
		kill(run->command.pid, SIGTERM);
	return ending;
}

static void print_warnings(struct run *run)
{
	const struct options *options = run->options;

	warn_of_status(&run->counters, options);
	targets_warn_refused(&run->targets);
	if (!options->verbosity)
		return;
	options_warn_late(options);
	if (run->unmeasured)
		warning("%" PRIu64
			" child process%s ran unmeasured; put -d before the events to include descendants",
			run->unmeasured, run->unmeasured == 1 ? "" : "es");
	warn_of_periods(&run->counters);
	if (run->recording && !options_analyse(options))
		warn_of_losses(&run->counters);
}

static int finish(struct run *run)
{
	int status = 0;

	files_commit(&run->files);
	if (run->recording)
		run->logs->end(run->recording);
	/* Some programs, such as timeout(1), send their signal twice. */
	signals_forget_pending(&run->signals);
	signals_allow_ending(&run->signals, true);
	if (run->recording)
		status = run->logs->close(run->recording);
	if (options_any(run->options, "ps"))
		print_row(run, true);
	print_warnings(run);
	if (run->recording) {
		/* Let others have the counters while the symbols are read. */
		counter_set_free(&run->counters);
		status = run->logs->report(run->recording) ?: status;
	}
	return files_close(&run->files, status);
}

int run_measure(const struct options *options)
{
	static struct run run;
	enum ending ending;
	int status;

	run.options = options;
	prepare(&run);
	begin(&run);
	ending = measure(&run);
	status = finish(&run);

	/* A full disk is no reason to kill the user's job, or to orphan it. */
	if (ending == ENDED_BY_OUTPUT || options->given[OPT_EXIT_STATUS])
		command_reap(&run.command, true);
	if (!status && options->given[OPT_EXIT_STATUS])
		return command_status(&run.command);
	return status;
}
