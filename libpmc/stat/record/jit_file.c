// SPDX-License-Identifier: BSD-2-Clause
/*
 * Finds a process's JIT map in its namespaces, and checks the owner and the
 * age.
 */
#include "jit_file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../base/clock.h"
#include "../symbols/elffile.h"

/* File times and start times are only as fine as a tick. */
#define TICK_SLACK_NS	 UINT64_C(20000000)
#define START_TIME_FIELD 22

static uint64_t to_monotonic(clockid_t clock, uint64_t ns)
{
	uint64_t theirs = stat_clock_ns(clock), now = stat_now_ns();
	uint64_t age = theirs > ns ? theirs - ns : 0;

	return now > age ? now - age : 0;
}

uint64_t stat_changed_ns(const struct stat *status)
{
	return to_monotonic(CLOCK_REALTIME, stat_mtime_ns(status)) +
	       TICK_SLACK_NS;
}

static bool read_proc(int32_t pid, const char *name, char *text, size_t size)
{
	char path[64];
	ssize_t bytes;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	bytes = read(fd, text, size - 1);
	close(fd);
	text[bytes > 0 ? bytes : 0] = '\0';
	return bytes > 0;
}

/*
 * Returns the last number on a line of /proc/PID/status. For NSpid that is the
 * pid in the innermost namespace, and for Uid the owner of the files that the
 * process makes.
 */
static long last_number(const char *status, const char *label, long otherwise)
{
	const char *line = strstr(status, label);

	if (!line)
		return otherwise;
	line = memrchr(line, '\t', strchrnul(line + 1, '\n') - line);
	return line ? strtol(line, NULL, 10) : otherwise;
}

static uint64_t start_ns(const char *stat_line, uint64_t otherwise)
{
	const char *field = strrchr(stat_line, ')');

	/* The name, which may hold anything, is the second field. */
	for (int i = 2; field && i < START_TIME_FIELD; i++)
		field = strchr(field + 1, ' ');
	if (!field)
		return otherwise;
	return to_monotonic(CLOCK_BOOTTIME,
			    strtoull(field, NULL, 10) *
				    (NS_PER_SECOND / sysconf(_SC_CLK_TCK)));
}

static int open_root(int32_t pid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/root", pid);
	return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/*
 * Identifies a folder by its mount and inode, which also tells mount namespaces
 * apart. An empty path stands for fd itself.
 */
static bool identify(int fd, const char *path, struct stat_jit_root *root)
{
	struct statx status;

	if (statx(fd, path, AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID, &status) ||
	    !(status.stx_mask & STATX_MNT_ID))
		return false;
	root->mount = status.stx_mnt_id;
	root->inode = status.stx_ino;
	return true;
}

static bool is_same(const struct stat_jit_root *a,
		    const struct stat_jit_root *b)
{
	return a->mount == b->mount && a->inode == b->inode;
}

/* Returns the entry that has this root, or else a free one, or NULL. */
static struct stat_jit_root *place_for(struct stat_jit_roots *roots,
				       const struct stat_jit_root *wanted)
{
	struct stat_jit_root *place = NULL;

	for (size_t i = 0; i < STAT_JIT_ROOTS; i++) {
		if (!roots->all[i].users)
			place = &roots->all[i];
		else if (is_same(&roots->all[i], wanted))
			return &roots->all[i];
	}
	return place;
}

/* Returns whether the process's root was found. Our own needs no descriptor. */
static bool find_root(struct stat_jit_file *file, struct stat_jit_roots *roots,
		      int32_t pid)
{
	struct stat_jit_root theirs = { .fd = open_root(pid) }, ours;

	if (theirs.fd < 0)
		return false;
	if (!identify(theirs.fd, "", &theirs)) {
		file->root_pid = pid;
	} else if (!identify(AT_FDCWD, "/", &ours) ||
		   !is_same(&theirs, &ours)) {
		file->root = place_for(roots, &theirs);
		file->root_pid = file->root ? 0 : pid;
	}
	if (file->root && !file->root->users)
		*file->root = theirs;
	else
		close(theirs.fd);
	if (file->root)
		file->root->users++;
	return true;
}

void stat_jit_file_init(struct stat_jit_file *file,
			struct stat_jit_roots *roots, int32_t pid,
			uint64_t since_ns)
{
	char text[8192];

	*file = (struct stat_jit_file){ .pid = pid,
					.owner = geteuid(),
					.born_ns = since_ns };
	if (read_proc(pid, "status", text, sizeof(text))) {
		file->pid = last_number(text, "\nNSpid:", pid);
		file->owner = last_number(text, "\nUid:", file->owner);
	}
	if (read_proc(pid, "stat", text, sizeof(text)))
		file->born_ns = start_ns(text, since_ns);
	/*
	 * Without its root the map is sought in our /tmp, where our pids apply.
	 */
	if (!find_root(file, roots, pid))
		file->pid = pid;
}

static int open_map(const struct stat_jit_file *file, int root_fd)
{
	struct open_how how = {
		.flags = O_PATH | O_NOFOLLOW | O_CLOEXEC,
		.resolve = root_fd == AT_FDCWD ? 0 : RESOLVE_IN_ROOT,
	};
	char path[32];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", file->pid);
	return stat_reopen_regular(
		syscall(SYS_openat2, root_fd, path, &how, sizeof(how)));
}

/* A later process with the same pid may have another root, and another map. */
static int open_map_by_pid(const struct stat_jit_file *file)
{
	int root_fd = open_root(file->root_pid), fd = -1, error = ENOENT;
	char text[1024];

	if (root_fd >= 0 &&
	    read_proc(file->root_pid, "stat", text, sizeof(text)) &&
	    start_ns(text, UINT64_MAX) <= file->born_ns + TICK_SLACK_NS) {
		fd = open_map(file, root_fd);
		error = errno;
	}
	if (root_fd >= 0)
		close(root_fd);
	errno = error;
	return fd;
}

int stat_jit_file_open(const struct stat_jit_file *file, struct stat *status)
{
	int fd, error = 0;

	if (file->root_pid)
		fd = open_map_by_pid(file);
	else
		fd = open_map(file, file->root ? file->root->fd : AT_FDCWD);
	if (fd < 0)
		return -1;
	if (fstat(fd, status))
		error = errno;
	else if (status->st_uid && status->st_uid != file->owner)
		error = EPERM;
	else if (stat_changed_ns(status) < file->born_ns)
		error = ESTALE;
	if (!error)
		return fd;
	close(fd);
	errno = error;
	return -1;
}

void stat_jit_file_exit(struct stat_jit_file *file)
{
	if (file->root && !--file->root->users)
		close(file->root->fd);
}
