// SPDX-License-Identifier: BSD-2-Clause
/*
 * The counters that several CPUs share count rightly, with the kernel's driver
 * and without it. On Nehalem each pair of CPUs is a package. On Zen each pair has
 * an L3, and all CPUs share the data fabric.
 * lab: amd-6.12-direct amd-6.*-shared late-nmi zen4 zen4-no-driver
 * lab: nehalem two-packages
 */
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "lib/x86.h"

#define SPIN	(10 * MILLION)
#define DRIVERS "/sys/bus/event_source/devices/"
#define CPU1	"/sys/devices/system/cpu/cpu1/online"

static const struct unit {
	const char *machine, *driver;
	uint32_t class_id;
	uint64_t config, config1;
	int rate, nr_counters;
} units[] = {
	{ "nehalem", "uncore", HWPMC_CLASS_UCP, 0x0308, 0, 36, 8 },
	{ "nehalem", "uncore", HWPMC_CLASS_UCF, 0, 0, 900, 1 },
	{ "amd", "amd_l3", HWPMC_CLASS_K8, 0xff04, HWPMC_UNIT_L3, 40, 6 },
	{ "amd", "amd_df", HWPMC_CLASS_K8, 0x7000002c7, HWPMC_UNIT_DF, 5, 4 },
	{ "zen4", "amd_l3", HWPMC_CLASS_K8, 0xff04, HWPMC_UNIT_L3, 40, 6 },
	{ "zen4", "amd_df", HWPMC_CLASS_K8, 0x10700fe1f, HWPMC_UNIT_DF, 5, 16 },
};

/* Returns perf's type number for the unit's PMU, or 0 if it has no driver. */
static int driver_of(const struct unit *unit)
{
	char path[64];

	snprintf(path, sizeof(path), DRIVERS "%s/type", unit->driver);
	return access(path, R_OK) ? 0 : strtol(read_text(path), NULL, 10);
}

static struct hwpmc_allocate event(const struct unit *unit, int cpu)
{
	struct hwpmc_allocate request = raw_event(unit->class_id, unit->config,
						  unit->config1, CPU_COUNTING);

	request.flags = 0;
	return on_cpu(cpu, request);
}

static uint32_t run(const struct unit *unit, int cpu)
{
	uint32_t handle = allocate_on(driver_of(unit) ? HWPMC_BACKEND_SHARED :
							HWPMC_BACKEND_DIRECT,
				      event(unit, cpu));

	dev_start(handle);
	return handle;
}

/* Whichever CPU is asked, the count is of all that share the unit, once. */
static void whole_unit(const struct unit *unit)
{
	bool four = sysconf(_SC_NPROCESSORS_ONLN) >= 4;
	bool apart = four && unit->config1 != HWPMC_UNIT_DF;
	uint32_t near = run(unit, 1), far = apart ? run(unit, 3) : 0;

	CHECK_REFUSED(event(unit, 0), EEXIST, SAME_UNIT);
	if (four)
		CHECK_REFUSED(event(unit, 2), EEXIST, SAME_UNIT);
	spin_on(0, SPIN);
	spin_on(1, 2 * SPIN);
	if (four)
		spin_on(2, 4 * SPIN);
	CHECK_RATE(dev_read(near), unit->rate, (four && !apart ? 7 : 3) * SPIN);
	if (far) {
		CHECK_RATE(dev_read(far), unit->rate, 4 * SPIN);
		dev_release(far);
	}
	dev_release(near);
}

static void disabled_for_the_unit(const struct unit *unit)
{
	struct hwpmc_allocate request = event(unit, 1);
	struct hwpmc_row_admin admin = { .row_flags = HWPMC_ROW_DISABLED };

	CHECK_OK(DEV_TRY(ALLOCATE, &request));
	admin.row = request.row;
	dev_release(request.handle);
	CHECK_OK(DEV_TRY(ROW_ADMIN, &admin));
	request = event(unit, 1);
	if (DEV_TRY(ALLOCATE, &request)) {
		CHECK_EQUAL(request.refusal, HWPMC_REFUSAL_DISABLED);
	} else {
		CHECK(request.row != admin.row);
		dev_release(request.handle);
	}
	admin.row_flags = 0;
	CHECK_OK(DEV_TRY(ROW_ADMIN, &admin));
}

static void every_counter(const struct unit *unit)
{
	struct hwpmc_allocate other = event(unit, 1);
	uint32_t handles[HWPMC_ROWS_MAX] = { 0 };

	pin_to(1);
	for (int i = 0; i < unit->nr_counters; i++)
		handles[i] = run(unit, 0);
	CHECK_REFUSED(event(unit, 0), ENOSPC, NO_COUNTER);
	other.config ^= HWPMC_X86_UMASK(1);
	if (unit->config)
		CHECK_REFUSED(other, ENOSPC, NO_COUNTER);
	spin(SPIN);
	for (int i = 0; i < unit->nr_counters; i++)
		dev_stop(handles[i]);
	spin(SPIN);
	dev_start(handles[0]);
	spin(SPIN);
	for (int i = 0; i < unit->nr_counters; i++) {
		CHECK_RATE(dev_read(handles[i]), unit->rate,
			   (i ? 1 : 2) * SPIN);
		CHECK_EQUAL(dev_status(handles[i]).status, 0);
		dev_release(handles[i]);
	}
}

static void refusals(const struct unit *unit)
{
	struct hwpmc_allocate request = event(unit, 0);
	int cgroup = open("/sys/fs/cgroup", O_RDONLY);
	uint32_t handle = run(unit, 0);

	dev_stop(handle);
	CHECK_ERRNO(dev_try_attach(handle, HWPMC_TARGET_CGROUP, 0, cgroup),
		    EINVAL);
	dev_release(handle);
	close(cgroup);
	request.mode = CPU_SAMPLING;
	CHECK_REFUSED(request, EOPNOTSUPP, NO_SAMPLING);
	request.mode = COUNTING;
	CHECK_REFUSED(on_cpu(HWPMC_CPU_ANY, request), EOPNOTSUPP, SYSTEM_ONLY);
	request = event(unit, 0);
	request.flags = HWPMC_F_USER;
	CHECK_REFUSED(request, EOPNOTSUPP, NO_FILTER);
	/* The kernel's drivers would drop the bit, and count another event. */
	request = event(unit, 0);
	request.config |= 1ULL << (unit->config1 == HWPMC_UNIT_DF ? 59 : 32);
	CHECK_REFUSED(request, EINVAL, BAD_EVENT);
}

static void beside_perf(const struct unit *unit)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.type = driver_of(unit),
					.config = unit->config ?: 0xff,
					.pinned = 1 };
	uint32_t handles[HWPMC_ROWS_MAX];
	int fd, last = unit->nr_counters - 1;
	uint64_t theirs;

	CHECK_OK(fd = syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0));
	for (int i = 0; i < last; i++)
		handles[i] = run(unit, 0);
	handles[last] = allocate_on(HWPMC_BACKEND_SHARED, event(unit, 0));
	CHECK_ERRNO(dev_try_handle(HWPMC_IOC_START, handles[last]), ENOSPC);
	spin_on(0, SPIN);
	CHECK_EQUAL(read(fd, &theirs, sizeof(theirs)), sizeof(theirs));
	CHECK_RATE(theirs, unit->rate, SPIN);
	for (int i = 0; i <= last; i++) {
		if (i < last)
			CHECK_RATE(dev_read(handles[i]), unit->rate, SPIN);
		dev_release(handles[i]);
	}
	close(fd);
}

/* The unit counts on without one of its CPUs, unless that is the PMC's own. */
static void hotplug(const struct unit *unit, bool suspend)
{
	struct unit twin = *unit;
	uint32_t stays = run(unit, 0), goes;

	twin.config ^= HWPMC_X86_UMASK(1);
	goes = run(&twin, 1);
	spin_on(0, SPIN);
	write_text(CPU1, "0");
	spin(SPIN);
	write_text(CPU1, "1");
	if (suspend)
		write_text("/sys/power/state", "mem");
	spin_on(1, SPIN);
	CHECK_RATE(dev_read(stays), unit->rate, 3 * SPIN);
	CHECK_EQUAL(dev_status(stays).status, 0);
	CHECK_EQUAL(dev_status(goes).status, HWPMC_STATUS_OFFLINE);
	dev_release(stays);
	dev_release(goes);
}

static void each_unit(void)
{
	bool first = true;

	for (const struct unit *unit = units; unit < units + ARRAY_SIZE(units);
	     unit++) {
		if (!on_machine(unit->machine))
			continue;
		whole_unit(unit);
		every_counter(unit);
		disabled_for_the_unit(unit);
		refusals(unit);
		if (driver_of(unit))
			beside_perf(unit);
		if (first)
			hotplug(unit, false);
		first = false;
	}
	CHECK(!first);
}

/* Someone else's use of a register is left alone, before or after ours. */
static void other_tool(const struct unit *unit)
{
	struct hwpmc_allocate request = event(unit, 0);
	uint32_t handle = run(unit, 0);

	shell("modprobe msr && wrmsr -p 1 0x3c0 0x400309");
	CHECK_EQUAL(dev_status(handle).status, HWPMC_STATUS_DISTURBED);
	dev_release(handle);
	handle = allocate_on(HWPMC_BACKEND_DIRECT, request);
	CHECK_ERRNO(dev_try_handle(HWPMC_IOC_START, handle), ENOSPC);
	dev_release(handle);
	shell("wrmsr -p 1 0x3c0 0");
}

/* The module lets go at once, and the next start goes through the driver. */
static void driver_arrives(const struct unit *unit)
{
	uint32_t handle = run(unit, 0);
	long long before;

	shell("modprobe intel_uncore && [ $(rdmsr -p 0 0x3c0) = 0 ]");
	CHECK_EQUAL(dev_status(handle).status, HWPMC_STATUS_EVICTED);
	dev_stop(handle);
	before = dev_read(handle);
	dev_start(handle);
	spin_on(0, SPIN);
	CHECK_RATE(dev_read(handle) - before, unit->rate, SPIN);
	dev_release(handle);
}

int main(void)
{
	if (on_machine("nehalem"))
		shell_at_end("modprobe -r intel_uncore");
	dev_open();
	each_unit();
	if (on_machine("zen4") && !driver_of(&units[4]))
		hotplug(&units[4], true);
	if (!on_machine("nehalem"))
		return 0;
	other_tool(units);
	driver_arrives(units);
	each_unit();
	if (sysconf(_SC_NPROCESSORS_ONLN) == 2)
		hotplug(units, true);
	return 0;
}
