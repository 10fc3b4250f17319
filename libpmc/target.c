// SPDX-License-Identifier: BSD-2-Clause
/* Attaches PMCs to processes, threads and cgroups, and detaches them. */
#include "owner.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/*
 * The tree of descendants is walked until a walk finds no new process. The
 * module follows the later children of each attached process, so that soon
 * happens. Only a process that could not be attached can keep adding more,
 * hence the limit.
 */
#define WALKS_MAX 16

/* Returns 0 or the module's errno. */
static int ask(const struct pmc_counter *counter, unsigned long request,
	       struct pmc_target target, int fd)
{
	struct hwpmc_target argument = {
		.size = sizeof(argument),
		.handle = counter->allocation.handle,
		.kind = target.kind,
		.id = target.id,
		.fd = fd,
	};

	return ioctl(counter->fd, request, &argument) ? errno : 0;
}

/*
 * Attaches to a process or thread, and returns 0 or an errno. Without
 * CAP_PERFMON the module wants an open /proc/ID/mem as proof of the right to
 * debug the target. The caller's privilege can change, so the first try goes
 * without.
 */
static int attach_task(const struct pmc_counter *counter,
		       struct pmc_target target)
{
	int error = ask(counter, HWPMC_IOC_ATTACH, target, -1), proof;
	char path[32];

	if (error != EPERM && error != EBADF)
		return error;
	snprintf(path, sizeof(path), "/proc/%d/mem", target.id);
	proof = open(path, O_RDONLY | O_CLOEXEC);
	if (proof < 0 && (errno == EMFILE || errno == ENFILE || errno == ESRCH))
		return errno;
	if (proof < 0)
		return getpgid(target.id) < 0 && errno == ESRCH ? ESRCH : EPERM;
	error = ask(counter, HWPMC_IOC_ATTACH, target, proof);
	close(proof);
	return error == EBADF ? EPERM : error;
}

static const char *noun_of(struct pmc_target target)
{
	return target.kind == HWPMC_TARGET_THREAD ? "thread" : "process";
}

static int fail_attach(const struct pmc_counter *counter,
		       struct pmc_target target, int error)
{
	const char *noun = noun_of(target), *spec = counter->spec;

	switch (error) {
	case EBUSY:
		return pmc_fail(
			EBUSY,
			"%s is running, or another PMC uses its counter on %s %d; stop it, %sor end the other measurement",
			spec, noun, target.id,
			counter->allocation.class_id == PMC_CLASS_IAF ?
				"write iap- before its name, " :
				"");
	case EEXIST:
		return pmc_fail(
			EEXIST,
			"%s is attached to %s %d already; attach it once", spec,
			noun, target.id);
	case ESRCH:
		return pmc_fail(
			ESRCH,
			"there is no %s %d, or it is exiting; give one that is alive",
			noun, target.id);
	case EPERM:
		return pmc_fail(
			EPERM,
			"%s may not measure %s %d; that takes the right to debug it (see kernel.yama.ptrace_scope) or CAP_PERFMON, and a PMC that pmc_get_msr has not claimed",
			spec, noun, target.id);
	case EINVAL:
		return pmc_fail(
			EINVAL,
			"%s cannot take %s %d beside the targets that it has; use another PMC",
			spec, noun, target.id);
	default:
		errno = error;
		return pmc_fail_ioctl("attach the PMC");
	}
}

static bool is_owner(struct pmc_target target)
{
	return target.kind == HWPMC_TARGET_PROCESS && target.id == getpid();
}

static int note_attach(struct pmc_counter *counter, struct pmc_target target)
{
	counter->flags |= PMC_F_ATTACH_DONE;
	if (is_owner(target))
		counter->flags |= PMC_F_ATTACHED_TO_OWNER;
	counter->has_snapshot = false;
	pmc_rdpmc_forget(counter);
	if (pmc_buffer_append(&counter->targets, &target, sizeof(target)))
		return -1;
	return pmc_enqueue_target(counter, PMCLOG_RECORD_ATTACH, target);
}

static int note_detach(struct pmc_counter *counter, struct pmc_target target)
{
	struct pmc_target *targets = pmc_buffer_front(&counter->targets);
	size_t count = pmc_buffer_bytes(&counter->targets) / sizeof(*targets);

	if (is_owner(target))
		counter->flags &= ~PMC_F_ATTACHED_TO_OWNER;
	pmc_rdpmc_forget(counter);
	for (size_t i = 0; i < count; i++) {
		if (targets[i].kind == target.kind &&
		    targets[i].id == target.id) {
			targets[i] = targets[count - 1];
			counter->targets.end -= sizeof(*targets);
			break;
		}
	}
	return pmc_enqueue_target(counter, PMCLOG_RECORD_DETACH, target);
}

/* Returns 1 if the process is a new target, 0 if not, or -1. */
static int attach_descendant(struct pmc_counter *counter, pid_t pid)
{
	struct pmc_target target = { HWPMC_TARGET_PROCESS, pid };
	int error = attach_task(counter, target);

	if (!error)
		return note_attach(counter, target) ? -1 : 1;
	if (error == EPERM)
		counter->left_out_target = true;
	else if (error != EEXIST && error != ESRCH)
		return fail_attach(counter, target, error);
	return 0;
}

/* Returns 1 if any process below root is a new target, 0 if none, or -1. */
static int walk_tree(struct pmc_counter *counter, pid_t root)
{
	struct pmc_buffer queue = { 0 };
	int found = pmc_list_children(root, &queue);

	while (found >= 0 && pmc_buffer_bytes(&queue)) {
		pid_t pid = *(pid_t *)pmc_buffer_front(&queue);

		queue.start += sizeof(pid);
		/*
		 * Attach before listing the children. A child that is forked
		 * meanwhile is then either followed by the module or in the
		 * list.
		 */
		found |= attach_descendant(counter, pid);
		if (found >= 0 && pmc_list_children(pid, &queue))
			found = -1;
	}
	pmc_buffer_free(&queue);
	return found;
}

static int attach_tree(struct pmc_counter *counter, pid_t root)
{
	int found = pmc_check_proc() ? -1 : 1;

	for (int walks = 0; found > 0 && walks < WALKS_MAX; walks++)
		found = walk_tree(counter, root);
	return found < 0 ? -1 : 0;
}

/* Detaches the targets past kept_bytes in the PMC's list, preserving errno. */
static void undo_attach(struct pmc_counter *counter, size_t kept_bytes)
{
	struct pmc_buffer *targets = &counter->targets;
	int error = errno;

	while (pmc_buffer_bytes(targets) > kept_bytes) {
		struct pmc_target last = ((
			struct pmc_target *)(targets->data + targets->end))[-1];

		ask(counter, HWPMC_IOC_DETACH, last, -1);
		note_detach(counter, last);
	}
	errno = error;
}

/*
 * Checks that the PMC can take the target, turns an id of 0 into the caller's
 * own, and queues any ALLOCATE record that must come first.
 */
static int check_task(const struct pmc_counter *counter,
		      struct pmc_target *target)
{
	if (!counter)
		return -1;
	if (pmc_counter_is_system(counter))
		return pmc_fail(
			EINVAL,
			"%s is a system PMC, which measures a CPU; allocate it in PMC_MODE_TC or PMC_MODE_TS",
			counter->spec);
	if (target->id < 0)
		return pmc_fail(
			EINVAL,
			"%d is no %s id; give a positive one, or 0 for the caller",
			target->id, noun_of(*target));
	if (!target->id)
		target->id = target->kind == HWPMC_TARGET_THREAD ? gettid() :
								   getpid();
	return pmc_enqueue_allocations();
}

int pmc_counter_attach(struct pmc_counter *counter, struct pmc_target target)
{
	size_t kept_bytes;
	int error;

	if (check_task(counter, &target))
		return -1;
	error = attach_task(counter, target);
	if (error)
		return fail_attach(counter, target, error);
	/* From here on, and in the log, a command is a process like any other. */
	if (target.kind == HWPMC_TARGET_COMMAND)
		target.kind = HWPMC_TARGET_PROCESS;
	kept_bytes = pmc_buffer_bytes(&counter->targets);
	if (note_attach(counter, target) ||
	    (target.kind == HWPMC_TARGET_PROCESS &&
	     counter->flags & PMC_F_DESCENDANTS &&
	     attach_tree(counter, target.id))) {
		undo_attach(counter, kept_bytes);
		return -1;
	}
	return 0;
}

static int detach(struct pmc_counter *counter, struct pmc_target target)
{
	if (check_task(counter, &target))
		return -1;
	errno = ask(counter, HWPMC_IOC_DETACH, target, -1);
	if (!errno)
		return note_detach(counter, target);
	if (errno == ESRCH || errno == EINVAL)
		return pmc_fail(
			errno,
			"%s %d is not a target of %s; detach only what is attached and alive",
			noun_of(target), target.id, counter->spec);
	return pmc_fail_ioctl("detach the PMC");
}

static int change_task(int (*change)(struct pmc_counter *, struct pmc_target),
		       pmc_id_t id, enum hwpmc_target_kind kind, pid_t task)
{
	struct pmc_target target = { kind, task };

	pmc_lock();
	return pmc_unlock(change(pmc_counter_find_own(id), target));
}

int pmc_attach(pmc_id_t id, pid_t pid)
{
	return change_task(pmc_counter_attach, id, HWPMC_TARGET_PROCESS, pid);
}

int pmc_attach_command(pmc_id_t id, pid_t pid)
{
	return change_task(pmc_counter_attach, id, HWPMC_TARGET_COMMAND, pid);
}

int pmc_detach(pmc_id_t id, pid_t pid)
{
	return change_task(detach, id, HWPMC_TARGET_PROCESS, pid);
}

int pmc_attach_thread(pmc_id_t id, pid_t tid)
{
	return change_task(pmc_counter_attach, id, HWPMC_TARGET_THREAD, tid);
}

int pmc_detach_thread(pmc_id_t id, pid_t tid)
{
	return change_task(detach, id, HWPMC_TARGET_THREAD, tid);
}

static int fail_cgroup(const char *path, unsigned long request, int error)
{
	if (error == EPERM)
		return pmc_fail(
			EPERM,
			"measuring the cgroup %s needs CAP_PERFMON; run as root",
			path);
	if (error == EBADF || error == ENOTDIR)
		return pmc_fail(
			EBADF,
			"%s is not a cgroup; give a directory in a cgroup2 mount, such as /sys/fs/cgroup",
			path);
	if (request == HWPMC_IOC_DETACH && (error == ESRCH || error == EINVAL))
		return pmc_fail(
			error,
			"the cgroup %s is not this PMC's target; detach only what is attached",
			path);
	if (error == EBUSY || error == EEXIST || error == EINVAL)
		return pmc_fail(
			error,
			"cannot attach to the cgroup %s: %m; use a stopped PMC that has no other target",
			path);
	errno = error;
	return pmc_fail_ioctl("use the cgroup");
}

static int change_cgroup(struct pmc_counter *counter, const char *path,
			 unsigned long request)
{
	struct pmc_target target = { HWPMC_TARGET_CGROUP, 0 };
	int fd, error, result;

	if (!counter || pmc_enqueue_allocations())
		return -1;
	if (!path)
		return pmc_fail_null();
	fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return pmc_fail(
			errno,
			"cannot open the cgroup %s: %m; give a directory in a cgroup2 mount, such as /sys/fs/cgroup",
			path);
	error = ask(counter, request, target, fd);
	close(fd);
	if (error)
		return fail_cgroup(path, request, error);
	if (request == HWPMC_IOC_ATTACH) {
		free(counter->cgroup);
		counter->cgroup = strdup(path);
		return counter->cgroup ? note_attach(counter, target) :
					 pmc_fail_memory();
	}
	result = note_detach(counter, target);
	free(counter->cgroup);
	counter->cgroup = NULL;
	/* A system PMC now covers every process. */
	counter->has_snapshot = false;
	return result;
}

int pmc_attach_cgroup(pmc_id_t id, const char *path)
{
	pmc_lock();
	return pmc_unlock(change_cgroup(pmc_counter_find_own(id), path,
					HWPMC_IOC_ATTACH));
}

int pmc_detach_cgroup(pmc_id_t id, const char *path)
{
	pmc_lock();
	return pmc_unlock(change_cgroup(pmc_counter_find_own(id), path,
					HWPMC_IOC_DETACH));
}
