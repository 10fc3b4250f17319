/* SPDX-License-Identifier: BSD-2-Clause */
/* pmc's subcommands. argv[0] is the subcommand; each returns the exit status. */
#ifndef PMC_SUBCOMMAND_H
#define PMC_SUBCOMMAND_H

struct subcommand {
	int (*run)(int argc, char **argv);
};

extern const struct subcommand pmc_stat, pmc_stat_system, pmc_list_events,
	pmc_doctor;
/* These are in the private library: see common/plugin.h. */
extern const struct subcommand pmc_filter, pmc_summary, pmc_diff;

#endif /* PMC_SUBCOMMAND_H */
