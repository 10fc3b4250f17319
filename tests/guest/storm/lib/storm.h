/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A storm repeats some disruption while a few worker processes do known work
 * under a counter and a sampler. Afterwards the counts have to add up, every
 * overflow has to be accounted for, and every counter has to be free.
 */
#ifndef TESTS_STORM_H
#define TESTS_STORM_H

#include "guest.h"
#include "reader.h"

#define STORM_MODULE "/sys/module/hwpmc_storm/parameters/"
#define NR_CPUS	     4
#define WORK_UNIT    100000 /* instructions */

/* storm.c */

/* Returns full_rounds if the test's argument is "full", or else short_rounds. */
int storm_begin(int argc, char **argv, int short_rounds, int full_rounds);
/*
 * Checks that no row is busy, and that both perf and the module can count. It
 * opens and closes the device.
 */
void check_counters_free(void);
/* Returns -1 and sets errno as the system call does. */
int load_module(const char *folder_variable, const char *file);
int unload_module(const char *name);
void set_cpu_online(int cpu, bool online);
_Noreturn void exec_work_unit(void);

/*
 * accounting.c compares the samples with the module's totals and with the
 * emulated PMU's.
 */
struct accounting {
	bool any_backend;
	bool other_owners; /* other owners take samples too */
	/* Some overflows come when no PMC is running, or are repeated. */
	bool stray_overflows;
	uint32_t backend; /* set at each allocation */
};

extern struct accounting accounting;

/* Opens the device and the rings. */
void accounting_open(void);
uint32_t accounting_allocate(struct hwpmc_allocate request);
/* This is like accounting_allocate(), but returns 0 if no counter is free. */
uint32_t accounting_try_allocate(struct hwpmc_allocate request);
/* Stops the PMCs and checks them. They can be read until accounting_close(). */
void accounting_check(void);
void accounting_close(void);
struct hwpmc_stats module_stats(void);

/* workers.c */
struct workers {
	void (*work_unit)(void); /* runs WORK_UNIT instructions; NULL: spin */
	void (*before)(void); /* if set, called before the work begins */
	int overhead; /* further instructions in a unit, at most */
	int tasks; /* tasks that a unit creates */
};

extern struct workers workers;

/* Opens the accounting, and starts the workers under a counter and a sampler. */
void workers_start(void);
/* Waits until each worker has done another work unit. */
void workers_await_progress(void);
/*
 * Ends the workers, checks all counts, and closes the accounting. Returns the
 * number of work units that were done.
 */
long long workers_finish(void);

#endif /* TESTS_STORM_H */
