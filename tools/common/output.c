// SPDX-License-Identifier: BSD-2-Clause
/*
 * An old file is replaced by a new one, and not written over. So whoever has the
 * old one open, or has another name for it, never sees the new contents, and
 * root only ever gives away a file that it has just made.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "caller.h"
#include "output.h"
#include "stream.h"
#include "tool.h"

#define PRIVATE_MODE 0600
#define OTHERS_BITS  (S_IRWXG | S_IRWXO)

void output_must(int status)
{
	if (status)
		exit(status);
}

static int cannot_create(const char *path, const char *reason)
{
	error_line("cannot create \"%s\": %s", path, reason);
	return EX_OSERR;
}

static int failed(const char *path, int error)
{
	return cannot_create(
		path,
		error == PLACE_FORBIDDEN_LINK ?
			"a symbolic link on the way is not safe to follow for its owner; give the real path" :
			strerror(error));
}

const char *output_plain_path(const char *path)
{
	struct place place;
	bool is_standard;

	if (!path || stream_is_standard(path) || place_find(&place, path))
		return path;
	is_standard = place_is_descriptor(&place, STDOUT_FILENO);
	place_close(&place);
	return is_standard ? "-" : path;
}

static void undo(int status, void *context)
{
	struct output *output = context;

	(void)status;
	draft_discard(&output->draft, &output->place);
	if (output->way == OUTPUT_IN_PLACE && output->kind == OUTPUT_LOG &&
	    output->fd >= 0 && !output->is_committed &&
	    ftruncate(output->fd, 0))
		stream_write_failed(output->path, errno);
}

static bool is_mount_point(const struct place *place)
{
	struct statx status;

	return !statx(place->folder, place->name, AT_SYMLINK_NOFOLLOW, 0,
		      &status) &&
	       (status.stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

static bool name_is_fixed(const struct place *place)
{
	const struct stat *folder = &place->folder_status;
	uid_t user = geteuid();

	return place->is_descriptor || is_mount_point(place) ||
	       ((folder->st_mode & S_ISVTX) && user && user != folder->st_uid &&
		user != place->status.st_uid);
}

/* The shell, not the user, chose the mode of what a descriptor leads to. */
static int check_in_place(const struct output *output)
{
	const struct stat *file = &output->place.status;

	if (output->kind == OUTPUT_LOG && file->st_size)
		return cannot_create(
			output->path,
			"it holds something and cannot be replaced; empty it, or write elsewhere");
	if (output->is_private && !output->place.is_descriptor &&
	    ((file->st_mode & OTHERS_BITS) ||
	     (file->st_uid != geteuid() && file->st_uid != caller_uid())))
		return cannot_create(
			output->path,
			"others can read it and it cannot be replaced; make it yours with mode 600, or write elsewhere");
	return 0;
}

/* Whether the old file may go. Opening it asks the kernel the same. */
static int check_old_file(const struct output *output)
{
	const struct place *place = &output->place;
	uid_t owner = place->status.st_uid;
	int fd;

	if (caller_used_sudo() && owner && owner != caller_uid() &&
	    !place->is_descriptor)
		return cannot_create(
			output->path,
			"it belongs to another user; remove it, or write elsewhere");
	fd = place_open(place, O_WRONLY | O_NONBLOCK);
	if (fd >= 0)
		close(fd);
	/* On an overlay, that very opening can give the file another inode. */
	return fd >= 0 || errno == ESTALE ? 0 : failed(output->path, errno);
}

/* Returns why no new file can be made there, or 0. */
static int try_draft(struct output *output)
{
	int fd = draft_create(&output->draft, &output->place, PRIVATE_MODE);

	if (fd < 0)
		return errno;
	close(fd);
	draft_discard(&output->draft, &output->place);
	return 0;
}

static int open_file(struct output *output)
{
	const struct place *place = &output->place;
	int status = place->exists ? check_old_file(output) : 0, error;

	if (status)
		return status;
	error = place->exists && name_is_fixed(place) ? EPERM :
							try_draft(output);
	output->way = error ? OUTPUT_IN_PLACE : OUTPUT_NEW_FILE;
	if (!error)
		return 0;
	if (!place->exists || error == ENOSPC || error == EDQUOT)
		return failed(output->path, error);
	if (place_is_planted(place))
		return failed(output->path, EACCES);
	return check_in_place(output);
}

static int open_special(struct output *output)
{
	const struct place *place = &output->place;
	mode_t mode = place->status.st_mode;

	output->way = OUTPUT_SPECIAL;
	if (S_ISDIR(mode) || S_ISSOCK(mode))
		return failed(output->path, S_ISDIR(mode) ? EISDIR : ENXIO);
	if (place_is_planted(place))
		return failed(output->path, EACCES);
	if (faccessat(place->folder, place->name, W_OK, AT_EACCESS))
		return failed(output->path, errno);
	/* A device can refuse to be opened, but it does not make us wait. */
	return S_ISFIFO(mode) ? 0 : output_create(output);
}

int output_open(struct output *output, const char *path, enum output_kind kind,
		bool is_private)
{
	struct place *place = &output->place;
	int error;

	if (!output->is_known_at_exit)
		on_exit(undo, output);
	*output = (struct output){
		.path = output_plain_path(path),
		.kind = kind,
		.is_private = is_private || kind == OUTPUT_LOG,
		.place.folder = -1,
		.fd = -1,
		.is_known_at_exit = true,
	};
	if (stream_is_standard(output->path)) {
		if (kind == OUTPUT_LOG && isatty(STDOUT_FILENO))
			refuse("a log is binary: send standard output to a file or a pipe");
		return 0;
	}
	if (kind == OUTPUT_LOG && stream_is_address(path)) {
		output->way = OUTPUT_SOCKET;
		return 0;
	}
	error = place_find(place, path);
	if (error)
		return failed(path, error);
	if (place_is_descriptor(place, STDERR_FILENO)) {
		output->way = OUTPUT_STANDARD_ERROR;
		return 0;
	}
	if (place->exists && !S_ISREG(place->status.st_mode))
		return open_special(output);
	return open_file(output);
}

bool output_replaces_data(const struct output *output)
{
	return (output->way == OUTPUT_NEW_FILE ||
		output->way == OUTPUT_IN_PLACE) &&
	       output->place.exists && output->place.status.st_size;
}

/*
 * The caller of sudo gets a new file, unless it replaces one of root's in a
 * folder where that user could not have put one.
 */
static bool goes_to_caller(const struct place *place)
{
	const struct stat *folder = &place->folder_status;

	return !place->exists || place->status.st_uid == caller_uid() ||
	       folder->st_uid == caller_uid() || (folder->st_mode & S_IWOTH);
}

static void give_to_caller(int fd, const char *path)
{
	struct stat status;

	if (fchown(fd, caller_uid(), caller_gid()) && !fstat(fd, &status) &&
	    status.st_uid != caller_uid())
		warning("cannot give \"%s\" to the user who called sudo: %m",
			path);
}

/* Each is only tried, since few may give a file away. */
static void inherit_access(int fd, const struct stat *old)
{
	bool has_group = !fchown(fd, old->st_uid, old->st_gid) ||
			 !fchown(fd, -1, old->st_gid);

	fchmod(fd, old->st_mode & (has_group ? 0777 : 0707));
}

static int create_new_file(struct output *output)
{
	const struct place *place = &output->place;
	bool inherits = place->exists && !output->is_private;
	int fd = draft_create(&output->draft, place,
			      output->is_private || inherits ? PRIVATE_MODE :
							       0666);

	if (fd >= 0 && inherits)
		inherit_access(fd, &place->status);
	if (fd >= 0 && caller_used_sudo() && goes_to_caller(place))
		give_to_caller(fd, output->path);
	return fd;
}

static int create_descriptor(struct output *output)
{
	switch (output->way) {
	case OUTPUT_STANDARD:
		return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	case OUTPUT_STANDARD_ERROR:
		return fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	case OUTPUT_SOCKET:
		return stream_connect(output->path);
	case OUTPUT_NEW_FILE:
		return create_new_file(output);
	default:
		return place_open(&output->place, O_WRONLY);
	}
}

int output_create(struct output *output)
{
	bool is_in_place = output->way == OUTPUT_IN_PLACE;

	if (output->fd >= 0 || output->stream)
		return 0;
	if (output->way == OUTPUT_STANDARD && output->kind != OUTPUT_LOG) {
		output->stream = stdout;
		return 0;
	}
	if (is_in_place && check_in_place(output))
		return EX_OSERR;
	output->fd = create_descriptor(output);
	if (output->fd < 0)
		return failed(output->path, errno);
	if (output->kind != OUTPUT_LOG)
		output->stream = must(fdopen(output->fd, "w"));
	return is_in_place && output->kind == OUTPUT_REPORT ?
		       output_commit(output) :
		       0;
}

/* For a file that the shell has opened for us. */
static void try_to_make_private(int fd)
{
	struct stat status;

	if (!fstat(fd, &status) && S_ISREG(status.st_mode))
		fchmod(fd, status.st_mode & S_IRWXU);
}

int output_commit(struct output *output)
{
	bool is_log = output->kind == OUTPUT_LOG;
	int result = 0;

	if (!output->path || output->is_committed)
		return 0;
	if (output->way == OUTPUT_NEW_FILE)
		result = draft_commit(&output->draft, &output->place,
				      output->fd);
	else if (output->way == OUTPUT_IN_PLACE && !is_log)
		result = ftruncate(output->fd, 0);
	if (result)
		return failed(output->path, errno);
	if (output->way == OUTPUT_IN_PLACE ?
		    output->is_private :
		    output->way == OUTPUT_STANDARD && is_log)
		try_to_make_private(output->fd);
	output->is_committed = true;
	return 0;
}

static void forget(struct output *output)
{
	draft_discard(&output->draft, &output->place);
	place_close(&output->place);
	output->stream = NULL;
	output->fd = -1;
}

int output_close(struct output *output)
{
	FILE *stream = output->stream;
	int status = 0;

	if (output->way == OUTPUT_IN_PLACE ||
	    (!ferror(stream) && !fflush(stream)))
		status = output_commit(output);
	status = stream_close(stream, output->path) ?: status;
	forget(output);
	return status;
}

void output_abandon(struct output *output)
{
	if (output->stream && output->stream != stdout)
		fclose(output->stream);
	forget(output);
}

static bool is_empty(DIR *folder)
{
	const struct dirent *entry;

	while ((entry = readdir(folder)))
		if (strcmp(entry->d_name, ".") && strcmp(entry->d_name, ".."))
			return false;
	return true;
}

/* Another folder can have taken the name since, but an empty one is no loss. */
static void give_folder_to_caller(const struct place *place, const char *path)
{
	int fd = openat(place->folder, place->name,
			O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *folder;

	if (fd < 0)
		return;
	folder = must(fdopendir(fd));
	if (is_empty(folder))
		give_to_caller(fd, path);
	closedir(folder);
}

int output_make_folder(const char *path, bool is_private)
{
	struct place place;
	int error = place_find(&place, path);

	if (!error && !place.exists) {
		if (mkdirat(place.folder, place.name, is_private ? 0700 : 0755))
			error = errno == EEXIST ? 0 : errno;
		else if (caller_used_sudo())
			give_folder_to_caller(&place, path);
	}
	place_close(&place);
	return error ? failed(path, error) : 0;
}
