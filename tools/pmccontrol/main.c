// SPDX-License-Identifier: BSD-2-Clause
/* pmccontrol: list the counters, and keep some from being allocated. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <pmc_event.h>

#include "common/driver.h"
#include "common/events.h"
#include "common/parse.h"
#include "common/stream.h"

#define ALL (-1)

static const char help[] =
	"usage: pmccontrol -l | -L | -s\n"
	"       pmccontrol [-c CPU | -d PMC | -e PMC]...\n"
	"Show and administer the performance counters.\n"
	"\n"
	"  -l      list the counters of each CPU, and who uses them\n"
	"  -L      list the events\n"
	"  -s      show the module's statistics\n"
	"  -c CPU  the CPU for the -d and -e that follow: a number, or * (the default)\n"
	"  -d PMC  disable a counter: its number in the list, or *\n"
	"  -e PMC  enable one again\n"
	"\n"
	"Examples:\n"
	"  pmccontrol -l\n"
	"  pmccontrol -d 1 -c 0 -e 1    # only CPU 0 keeps counter 1\n"
	"  pmccontrol -e '*'\n"
	"\n"
	"--help shows this, and --version the version. See pmccontrol(8).\n";

struct change {
	int cpu, row; /* or ALL */
	bool enable;
};

struct request {
	int action; /* 'l', 'L', 's', or 'e' for changes */
	struct change *changes;
	size_t nr_changes;
};

static int parse_index(const char *what, const char *text)
{
	uint64_t value;

	if (!strcmp(text, "*"))
		return ALL;
	if (!scan_number(text, &value) || value > INT32_MAX)
		die(EX_DATAERR, "a %s is a number or *, not \"%s\"", what,
		    text);
	return (int)value;
}

static void parse_request(struct request *request, int argc, char **argv)
{
	static const struct option names[] = { STANDARD_OPTIONS };
	int option, cpu = ALL, last = 0;

	while ((option = next_option(argc, argv, ":c:d:e:lLs", names, help)) !=
	       -1) {
		int action = strchr("cde", option) ? 'e' : option;

		if (request->action && request->action != action)
			refuse("give only one of -l, -L, -s, and changes with -d and -e");
		request->action = action;
		last = option;
		if (option == 'c')
			cpu = parse_index("CPU", optarg);
		else if (action == 'e')
			*APPEND(request->changes, request->nr_changes) =
				(struct change){ cpu,
						 parse_index("PMC", optarg),
						 option == 'e' };
	}
	if (optind < argc)
		refuse("unexpected \"%s\"; to mean all, quote the star: '*'",
		       argv[optind]);
	if (!request->action)
		refuse("nothing to do: give -l, -L, -s, -d or -e; see --help");
	if (last == 'c')
		refuse("-c applies to the -d and -e after it, and none follows");
}

static void print_row(int row, const struct pmc_info *info)
{
	printf(" %-2d %-16s %-6s %-8s %-10s", row, info->pm_name,
	       pmc_name_of_class(info->pm_class) ?: "?",
	       info->pm_enabled ? "ENABLED" : "DISABLED",
	       pmc_name_of_disposition(info->pm_rowdisp) ?: "?");
	if (info->pm_ownerpid != -1) {
		printf(" (pid %d) %-32s", info->pm_ownerpid,
		       pmc_name_of_event(info->pm_event) ?: "?");
		if (PMC_IS_SAMPLING_MODE(info->pm_mode))
			printf(" (reload count %" PRIu64 ")",
			       info->pm_reloadcount);
	}
	putchar('\n');
}

/* Returns the state of a CPU's counters, or NULL if the CPU is offline. */
static struct pmc_pmcinfo *rows_of(int cpu)
{
	struct pmc_pmcinfo *rows;

	if (!pmc_pmcinfo(cpu, &rows))
		return rows;
	if (errno != ENXIO)
		driver_die();
	return NULL;
}

static void list_counters(const struct pmc_cpuinfo *machine)
{
	struct pmc_pmcinfo **cpus =
		must(calloc(machine->pm_ncpu, sizeof(void *)));
	int online = 0;

	for (int cpu = 0; cpu < (int)machine->pm_ncpu; cpu++) {
		cpus[cpu] = rows_of(cpu);
		online += !!cpus[cpu];
	}
	printf("%d %s CPUs present, with %u PMCs per CPU\n", online,
	       pmc_name_of_cputype(machine->pm_cputype) ?: "?",
	       machine->pm_npmc);
	for (int cpu = 0; cpu < (int)machine->pm_ncpu; cpu++) {
		if (!cpus[cpu])
			continue;
		printf("#CPU %d:\n#N  %-16s %-6s %-8s ROW-DISP\n", cpu, "NAME",
		       "CLASS", "STATE");
		for (int row = 0; row < (int)machine->pm_npmc; row++)
			print_row(row, &cpus[cpu]->pm_pmcs[row]);
		free(cpus[cpu]);
	}
	free(cpus);
}

static void print_statistic(const char *label, unsigned int value)
{
	printf("%-40s %u\n", label, value);
}

static void show_statistics(void)
{
	struct pmc_driverstats all;

	if (pmc_get_driver_stats(&all))
		driver_die();
	print_statistic("interrupts processed:", all.pm_intr_processed);
	print_statistic("non-PMC interrupts:", all.pm_intr_ignored);
	print_statistic("sampling stalls due to space shortages:",
			all.pm_intr_bufferfull);
	print_statistic("system calls:", all.pm_syscalls);
	print_statistic("system calls with errors:", all.pm_syscall_errors);
	print_statistic("buffer requests:", all.pm_buffer_requests);
	print_statistic("buffer requests failed:",
			all.pm_buffer_requests_failed);
	print_statistic("sampling log sweeps:", all.pm_log_sweeps);
}

static void check_range(const char *what, int value, uint32_t count)
{
	if (value >= (int)count)
		die(EX_DATAERR, "there is no %s %d: they go from 0 to %u", what,
		    value, count - 1);
}

/* Returns the last change on the command line that covers a counter, or NULL. */
static const struct change *last_change(const struct request *request, int cpu,
					int row)
{
	for (size_t i = request->nr_changes; i--;) {
		const struct change *change = &request->changes[i];

		if ((change->cpu == ALL || change->cpu == cpu) &&
		    (change->row == ALL || change->row == row))
			return change;
	}
	return NULL;
}

/* One busy counter does not keep the others from being changed. */
static int change_cpu(const struct request *request, int cpu, int nr_rows)
{
	struct pmc_pmcinfo *rows = rows_of(cpu);
	int status = 0;

	for (int row = 0; row < nr_rows; row++) {
		const struct change *change = last_change(request, cpu, row);

		if (!change || (!rows && change->cpu == ALL))
			continue;
		if (rows && change->enable && rows->pm_pmcs[row].pm_enabled)
			continue;
		if (!(change->enable ? pmc_enable : pmc_disable)(cpu, row))
			continue;
		if (errno != EBUSY)
			driver_die();
		error_line(
			"cannot %s PMC %d on CPU %d: it is in use; pmccontrol -l shows by whom",
			change->enable ? "enable" : "disable", row, cpu);
		status = EX_OSERR;
	}
	free(rows);
	return status;
}

static int apply_changes(const struct request *request,
			 const struct pmc_cpuinfo *machine)
{
	int status = 0;

	for (size_t i = 0; i < request->nr_changes; i++) {
		check_range("CPU", request->changes[i].cpu, machine->pm_ncpu);
		check_range("PMC", request->changes[i].row, machine->pm_npmc);
	}
	for (int cpu = 0; cpu < (int)machine->pm_ncpu; cpu++)
		status = change_cpu(request, cpu, (int)machine->pm_npmc) ?:
									   status;
	return status;
}

int main(int argc, char **argv)
{
	static struct request request;
	const struct pmc_cpuinfo *machine;

	stream_catch_write_signals();
	parse_request(&request, argc, argv);
	if (request.action == 'L')
		return events_list(NULL, NULL,
				   pmc_event_table_problem(NULL) ?
					   EVENT_BY_CLASS :
					   EVENT_NAME);
	driver_open();
	if (pmc_cpuinfo(&machine))
		driver_die();
	if (!machine->pm_npmc)
		die(EX_CONFIG, "the module has no counters on this machine");
	if (request.action == 'e')
		return apply_changes(&request, machine);
	if (request.action == 'l')
		list_counters(machine);
	else
		show_statistics();
	return stream_close(stdout, "-");
}
