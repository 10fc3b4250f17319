// SPDX-License-Identifier: BSD-2-Clause
/* Starts a storm, and has the disruptions and checks that storms share. */
#include "storm.h"

#include <limits.h>
#include <sys/syscall.h>

static char work_unit_path[PATH_MAX];

int storm_begin(int argc, char **argv, int short_rounds, int full_rounds)
{
	int rounds = argc > 1 ? full_rounds : short_rounds;

	CHECK(argc == 1 || !strcmp(argv[1], "full"));
	CHECK_EQUAL(sysconf(_SC_NPROCESSORS_ONLN), NR_CPUS);
	snprintf(work_unit_path, sizeof(work_unit_path),
		 "%s/tests/guest/storm/data/work_unit", getenv("HWPMC_BUILD"));
	/*
	 * The test module stays loaded, so that its total of overflows spans the
	 * tests.
	 */
	CHECK(!load_module("HWPMC_TEST_KMODS", "/hwpmc_storm.ko") ||
	      errno == EEXIST);
	printf("%d rounds\n", rounds);
	return rounds;
}

void check_counters_free(void)
{
	uint64_t count;
	uint32_t handle;
	int perf;

	dev_open();
	WAIT_UNTIL(!dev_busy_rows());
	CHECK_OK(perf = perf_open(0, -1, true));
	spin(WORK_UNIT);
	CHECK_EQUAL(read(perf, &count, sizeof(count)), sizeof(count));
	CHECK_BETWEEN(count, WORK_UNIT, WORK_UNIT + SLACK);
	close(perf);

	/* Direct mode is refused if any CPU has a counter enabled. */
	handle = accounting.any_backend ? 0 : dev_counter(0);
	if (handle) {
		dev_start(handle);
		spin(WORK_UNIT);
		CHECK_COUNTED(handle, WORK_UNIT);
	}
	close(dev_fd);
}

int load_module(const char *folder_variable, const char *file)
{
	char path[PATH_MAX];
	int fd, result;

	snprintf(path, sizeof(path), "%s%s", getenv(folder_variable), file);
	CHECK_OK(fd = open(path, O_RDONLY));
	result = syscall(SYS_finit_module, fd, "", 0);
	close(fd);
	return result;
}

int unload_module(const char *name)
{
	return syscall(SYS_delete_module, name, O_NONBLOCK);
}

void set_cpu_online(int cpu, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online",
		 cpu);
	write_text(path, online ? "1" : "0");
}

void exec_work_unit(void)
{
	execve(work_unit_path, (char *[]){ "work_unit", NULL },
	       (char *[]){ NULL });
	FAIL("%s: %m", work_unit_path);
}
