// SPDX-License-Identifier: BSD-2-Clause
/*
 * Opens the device, provides the owner's lock, and resets the library in a
 * forked child.
 */
#include "log/logfile.h"
#include "owner.h"
#include "rings.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct pmc_owner pmc_owner = {
	.fd = -1,
	.counters = TAILQ_HEAD_INITIALIZER(pmc_owner.counters),
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static __thread bool is_holder;
static __thread int old_cancel_state;

/*
 * Cancellation is disabled while the lock is held, because a thread that was
 * cancelled inside the library would never release it.
 */
void pmc_lock(void)
{
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &old_cancel_state);
	is_holder = true;
	pthread_mutex_lock(&lock);
}

int pmc_unlock(int result)
{
	pthread_mutex_unlock(&lock);
	is_holder = false;
	pthread_setcancelstate(old_cancel_state, NULL);
	return result;
}

bool pmc_lock_is_mine(void)
{
	return is_holder;
}

bool pmc_wait(const struct timespec *deadline)
{
	if (!deadline)
		return !pthread_cond_wait(&changed, &lock);
	return !pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC,
				       deadline);
}

void pmc_wake(void)
{
	pthread_cond_broadcast(&changed);
}

uint64_t pmc_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static void after_fork_in_parent(void)
{
	pmc_unlock(0);
}

/*
 * The forking thread holds the lock across the fork, so the state that it
 * guards is consistent in the child. The module does not make the child an
 * owner. The child opens the device again if it allocates a PMC of its own.
 */
static void after_fork_in_child(void)
{
	changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
	pmc_logs_after_fork();
	pmc_rings_after_fork();
	pmc_rdpmc_after_fork();
	pmc_counters_after_fork();
	pmc_owner.fd = -1;
	pmc_unlock(0);
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(pmc_lock, after_fork_in_parent, after_fork_in_child);
}

int pmc_fail_ioctl(const char *what)
{
	switch (errno) {
	case ENOENT:
		return pmc_fail(
			EINVAL,
			"cannot %s: it has been released; allocate another",
			what);
	case ENXIO:
		return pmc_fail(
			ENXIO,
			"cannot %s: the CPU is offline; choose another, or bring it online",
			what);
	case EDQUOT:
		return pmc_fail(
			ENOMEM,
			"cannot %s: your share of kernel memory is spent; use smaller rings or fewer PMCs, or raise the module's limit",
			what);
	case ENOMEM:
		return pmc_fail(
			ENOMEM,
			"cannot %s: the kernel is out of memory; free some",
			what);
	case EPERM:
		return pmc_fail(
			EPERM,
			"cannot %s: this process is not its owner and lacks the right; allocate a PMC of its own",
			what);
	case EFAULT:
		return pmc_fail(
			EFAULT,
			"cannot %s: an argument points to no memory; pass a valid pointer",
			what);
	case EBADF:
	case ENOTTY:
		return pmc_fail(
			errno,
			"cannot %s: libpmc's descriptor for " HWPMC_DEVICE
			" was closed, or the module is too old; leave it open, or upgrade",
			what);
	default:
		return pmc_fail(errno, "cannot %s: %m; see hwpmc(4)", what);
	}
}

static int fail_open(void)
{
	switch (errno) {
	case ENOENT:
	case ENODEV:
	case ENXIO:
		return pmc_fail(
			ENOENT,
			"the hwpmc module is not loaded (there is no " HWPMC_DEVICE
			"); run `modprobe hwpmc` as root");
	case EACCES:
	case EPERM:
		return pmc_fail(errno, "no permission to open " HWPMC_DEVICE
				       "; join the group pmc, or run as root");
	case EUSERS:
		return pmc_fail(
			EUSERS,
			"too many of your processes have " HWPMC_DEVICE
			" open; end some, or have the module's parameter user_owners raised");
	case EDQUOT:
		return pmc_fail_ioctl("open " HWPMC_DEVICE);
	default:
		return pmc_fail(errno, "cannot open " HWPMC_DEVICE
				       ": %m; see hwpmc(4)");
	}
}

static int read_module_info(int fd)
{
	struct hwpmc_info info = { .size = sizeof(info) };
	struct pmc_cpuinfo *cpuinfo = &pmc_owner.cpuinfo;

	if (ioctl(fd, HWPMC_IOC_INFO, &info))
		return pmc_fail(
			errno == ENOTTY ? EPROGMISMATCH : errno, HWPMC_DEVICE
			" does not answer as hwpmc does: %m; load the module that came with libpmc");
	if (info.abi_version >> 16 != HWPMC_ABI_VERSION >> 16 ||
	    info.abi_version < HWPMC_ABI_VERSION)
		return pmc_fail(
			EPROGMISMATCH,
			"the hwpmc module has interface %#x, but libpmc needs %#x; install both from one release, and reload the module",
			info.abi_version, HWPMC_ABI_VERSION);
	if (pmc_owner.is_initialized)
		return 0;

	pmc_owner.system_slots =
		calloc(info.nr_cpus, HWPMC_ROWS_MAX * sizeof(struct pmc_slot));
	if (!pmc_owner.system_slots)
		return pmc_fail_memory();
	cpuinfo->pm_cputype = PMC_CPU_GENERIC;
	cpuinfo->pm_ncpu = info.nr_cpus;
	cpuinfo->pm_npmc = info.nr_rows;
	cpuinfo->pm_nclass = info.nr_classes;
	for (uint32_t i = 0; i < info.nr_classes; i++) {
		const struct hwpmc_class_info *from = &info.classes[i];

		cpuinfo->pm_classes[i] =
			(struct pmc_classinfo){ from->class_id, from->caps,
						from->width, from->nr_rows };
		if (pmc_class_is_pmu(from->class_id))
			cpuinfo->pm_cputype = pmc_cputype_of_cpuid(NULL);
	}
	pmc_owner.is_initialized = true;
	return 0;
}

int pmc_owner_open(void)
{
	int fd;

	if (pmc_owner.fd >= 0)
		return 0;
	fd = open(HWPMC_DEVICE, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return fail_open();
	if (read_module_info(fd)) {
		close(fd);
		return -1;
	}
	pmc_owner.fd = fd;
	return 0;
}

int pmc_init(void)
{
	pmc_lock();
	return pmc_unlock(pmc_owner_open());
}
