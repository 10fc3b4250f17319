// SPDX-License-Identifier: BSD-2-Clause
/*
 * The calls that describe the machine, and that disable and enable its rows, work
 * and explain their refusals.
 * lab: each-mode
 */
#include "lib/helpers.h"

#define CPU_1_ONLINE "/sys/devices/system/cpu/cpu1/online"

static struct pmc_info row_of(int cpu, int row)
{
	struct pmc_pmcinfo *all;
	struct pmc_info info;

	PMC_OK(pmc_pmcinfo(cpu, &all));
	CHECK_EQUAL(all->pm_cpu, cpu);
	info = all->pm_pmcs[row];
	free(all);
	return info;
}

static void description(void)
{
	const struct pmc_cpuinfo *info;
	struct pmc_pmcinfo *rows;
	uint32_t nr_rows = 0;

	PMC_FAILS(pmc_cpuinfo(&info), ENXIO, "pmc_init");
	PMC_FAILS(pmc_ncpu(), ENXIO, "pmc_init");
	PMC_FAILS(pmc_npmc(0), ENXIO, "pmc_init");
	PMC_OK(pmc_init());
	PMC_OK(pmc_cpuinfo(&info));
	CHECK(info->pm_cputype != PMC_CPU_GENERIC &&
	      pmc_name_of_cputype(info->pm_cputype));
	CHECK_EQUAL(pmc_ncpu(), sysconf(_SC_NPROCESSORS_CONF));
	for (uint32_t i = 0; i < info->pm_nclass; i++) {
		const char *name =
			pmc_name_of_class(info->pm_classes[i].pm_class);
		struct pmc_info first = row_of(0, nr_rows);

		CHECK_EQUAL(first.pm_class, info->pm_classes[i].pm_class);
		CHECK(!strncmp(first.pm_name, name, strlen(name)));
		nr_rows += info->pm_classes[i].pm_num;
	}
	CHECK_EQUAL(pmc_npmc(0), nr_rows);
	PMC_FAILS(pmc_npmc(-1), EINVAL, "no CPU");
	PMC_FAILS(pmc_pmcinfo(pmc_ncpu(), &rows), EINVAL, "no CPU");
}

static int busy_row;

static void see_from_outside(void)
{
	struct pmc_info info = row_of(1, busy_row);

	CHECK_EQUAL(info.pm_ownerpid, getppid());
	CHECK_EQUAL(info.pm_flags, PMC_F_CALLCHAIN);
	CHECK(pmc_name_of_event(info.pm_event));
}

static void dispositions(void)
{
	pmc_id_t id = new_sampler(PMC_F_CALLCHAIN, 123456);
	int row = busy_row = PMC_ID_TO_ROWINDEX(id);
	struct pmc_info info = row_of(1, row);

	CHECK_EQUAL(info.pm_rowdisp, PMC_DISP_THREAD);
	CHECK_EQUAL(info.pm_ownerpid, getpid());
	CHECK_EQUAL(info.pm_mode, PMC_MODE_TS);
	CHECK_EQUAL(info.pm_flags, PMC_F_CALLCHAIN | PMC_F_NEEDS_LOGFILE);
	CHECK_EQUAL(info.pm_reloadcount, 123456);
	run_in_child(see_from_outside);
	PMC_FAILS(pmc_disable(1, row), EBUSY, "in use");
	PMC_OK(pmc_release(id));
	CHECK_EQUAL(row_of(1, row).pm_rowdisp, PMC_DISP_FREE);
	CHECK_EQUAL(row_of(1, row).pm_ownerpid, -1);

	PMC_OK(pmc_disable(1, row));
	CHECK(!row_of(1, row).pm_enabled && row_of(0, row).pm_enabled);
	CHECK_EQUAL(row_of(1, row).pm_rowdisp, PMC_DISP_STANDALONE);
	PMC_OK(pmc_enable(1, row));
	CHECK(row_of(1, row).pm_enabled);
	PMC_FAILS(pmc_disable(0, pmc_npmc(0)), EINVAL, "no counter");
	PMC_FAILS(pmc_enable(pmc_ncpu(), 0), EINVAL, "no CPU");
}

static void all_disabled(void)
{
	pmc_id_t id;

	for (int row = 0; row < pmc_npmc(0); row++)
		PMC_OK(pmc_disable(0, row));
	PMC_FAILS(pmc_allocate("branches", PMC_MODE_SC, 0, 0, &id), EPERM,
		  "disabled");
	for (int row = 0; row < pmc_npmc(0); row++)
		PMC_OK(pmc_enable(0, row));
}

static void statistics(void)
{
	struct pmc_driverstats before, after;

	PMC_OK(pmc_get_driver_stats(&before));
	CHECK_ERRNO(pmc_disable(0, -1), EINVAL);
	PMC_OK(pmc_get_driver_stats(&after));
	CHECK_EQUAL(after.pm_syscalls - before.pm_syscalls, 2);
	CHECK_EQUAL(after.pm_syscall_errors - before.pm_syscall_errors, 1);
	PMC_FAILS(pmc_get_driver_stats(NULL), EFAULT, "NULL");
}

static void offline_cpu(void)
{
	struct pmc_pmcinfo *rows;
	pmc_id_t id, late;

	PMC_OK(pmc_allocate("branches", PMC_MODE_SC, 0, 1, &id));
	write_text(CPU_1_ONLINE, "0");
	PMC_FAILS(pmc_start(id), ENXIO, "offline");
	PMC_FAILS(pmc_allocate("branches", PMC_MODE_SC, 0, 1, &late), ENXIO,
		  "offline");
	PMC_FAILS(pmc_pmcinfo(1, &rows), ENXIO, "offline");
	PMC_FAILS(pmc_enable(1, 0), ENXIO, "offline");
	write_text(CPU_1_ONLINE, "1");
	PMC_OK(pmc_start(id));
	PMC_OK(pmc_release(id));
}

int main(void)
{
	description();
	dispositions();
	all_disabled();
	statistics();
	offline_cpu();
	return 0;
}
