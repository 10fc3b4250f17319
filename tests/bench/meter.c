// SPDX-License-Identifier: BSD-2-Clause
#include "meter.h"

#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* docs/lab/README.md describes these registers, under "Tallies". */
#define MSR_LAB_RDMSR	      0x4c414200
#define MSR_LAB_WRMSR	      0x4c414201
#define MSR_LAB_RDPMC	      0x4c414202
#define MSR_LAB_WATCH	      0x4c414300
#define MSR_LAB_ATOMICS	      0x4c414301
#define MSR_LAB_SHARED_WRITES 0x4c414302

#define LAB_CPUS_MAX	64
#define WORKERS_TURN_US 10000

static int msr_fds[LAB_CPUS_MAX], nr_msr_fds;

static void watch_memory(uint64_t on)
{
	if (nr_msr_fds &&
	    pwrite(msr_fds[0], &on, sizeof(on), MSR_LAB_WATCH) != sizeof(on))
		err(1, "the lab's watch on memory");
}

void meter_rest(void)
{
	watch_memory(0);
}

/* Real machines are never asked for these registers. */
static void open_tallies(void)
{
	const char *lab = getenv("BENCH_TALLIES");

	if (!lab || !*lab || nr_msr_fds)
		return;
	while (nr_msr_fds < LAB_CPUS_MAX &&
	       nr_msr_fds < sysconf(_SC_NPROCESSORS_ONLN)) {
		char path[32];

		snprintf(path, sizeof(path), "/dev/cpu/%d/msr", nr_msr_fds);
		msr_fds[nr_msr_fds] = open(path, O_RDWR | O_CLOEXEC);
		if (msr_fds[nr_msr_fds++] < 0)
			err(1, "%s", path);
	}
	atexit(meter_rest);
}

static double tally(off_t msr, int nr_cpus)
{
	double sum = nr_msr_fds ? 0 : NAN;

	for (int cpu = 0; cpu < nr_cpus && cpu < nr_msr_fds; cpu++) {
		uint64_t value;

		if (pread(msr_fds[cpu], &value, sizeof(value), msr) < 0)
			err(1, "the lab's tally %#llx", (long long)msr);
		sum += (double)value;
	}
	return sum;
}

static bool is_ipi(const char *name)
{
	return !strncmp(name, "IPI", 3) || !strcmp(name, "CAL") ||
	       !strcmp(name, "RES") || !strcmp(name, "IWI") ||
	       !strcmp(name, "TLB");
}

static double count_ipis(void)
{
	FILE *file = fopen("/proc/interrupts", "re");
	char *line = NULL, *next, name[16];
	double sum = 0;
	size_t size;

	if (!file)
		return NAN;
	while (getline(&line, &size, file) > 0) {
		char *at = strchr(line, ':');

		if (!at || sscanf(line, " %15[^:]", name) != 1 || !is_ipi(name))
			continue;
		for (at++;; at = next) {
			sum += (double)strtoull(at, &next, 10);
			if (next == at)
				break;
		}
	}
	free(line);
	fclose(file);
	return sum;
}

/* Adds a figure's present value to a cost, or with -1 takes it away. */
static void note(struct cost *cost, enum figure figure, int sign)
{
	double value;

	switch (figure) {
	case FIGURE_NS:
		value = (double)now_ns();
		break;
	case FIGURE_MSR_READS:
		value = tally(MSR_LAB_RDMSR, nr_msr_fds) +
			tally(MSR_LAB_RDPMC, nr_msr_fds);
		break;
	case FIGURE_MSR_WRITES:
		value = tally(MSR_LAB_WRMSR, nr_msr_fds);
		break;
	case FIGURE_ATOMICS:
		value = tally(MSR_LAB_ATOMICS, 1);
		break;
	case FIGURE_IPIS:
		value = count_ipis();
		break;
	default:
		value = tally(MSR_LAB_SHARED_WRITES, 1);
	}
	cost->of[figure] += sign * value;
}

static struct cost meter_batch(void (*operation)(void), unsigned int rounds)
{
	/* Outermost first, so that no figure includes the reading of its kind. */
	static const enum figure order[FIGURES] = {
		FIGURE_MSR_READS,     FIGURE_MSR_WRITES, FIGURE_IPIS,
		FIGURE_SHARED_WRITES, FIGURE_ATOMICS,	 FIGURE_NS,
	};
	struct cost cost = { 0 };

	/*
	 * Real-time tasks keep the kernel's workers waiting, and the scheduler does
	 * more at each switch while one waits. So those get their turn first.
	 */
	usleep(WORKERS_TURN_US);
	for (int i = 0; i < FIGURES; i++) {
		if (order[i] == FIGURE_SHARED_WRITES)
			watch_memory(1);
		note(&cost, order[i], -1);
	}
	for (unsigned int i = 0; i < rounds; i++)
		operation();
	for (int i = FIGURES; i--;)
		note(&cost, order[i], 1);
	return cost;
}

struct cost meter(void (*operation)(void), unsigned int batches,
		  unsigned int rounds)
{
	struct cost least;

	open_tallies();
	least = meter_batch(operation, rounds);
	while (--batches) {
		struct cost cost = meter_batch(operation, rounds);

		for (int i = 0; i < FIGURES; i++)
			if (cost.of[i] < least.of[i])
				least.of[i] = cost.of[i];
	}
	return cost_added((struct cost){ 0 }, least, rounds);
}

struct cost cost_added(struct cost before, struct cost after, double count)
{
	for (int i = 0; i < FIGURES; i++)
		after.of[i] = (after.of[i] - before.of[i]) / count;
	return after;
}

void cost_print(struct cost cost)
{
	for (int i = 0; i < FIGURES; i++) {
		if (isnan(cost.of[i]))
			putchar('-');
		else
			printf("%.3f", cost.of[i]);
		putchar(i == FIGURES - 1 ? '\n' : ' ');
	}
}
