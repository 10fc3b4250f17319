// SPDX-License-Identifier: BSD-2-Clause
/*
 * A path is walked one name at a time, because the kernel does not say whose
 * links it followed, and a link that was checked beforehand can be swapped.
 * Root follows another user's link only to a place where that user could have
 * written too. Nobody follows a stranger's link in a folder such as /tmp, which
 * is the kernel's rule under fs.protected_symlinks.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "caller.h"
#include "place.h"
#include "tool.h"

#define LINKS_MAX 40

struct walk {
	struct place *place;
	char *path;
	const char *rest; /* of path */
	unsigned int nr_links;
	uid_t link_owner; /* the user whose links root has followed, or 0 */
};

/* In a user namespace, the system's files have an unmapped owner. */
static bool is_system(uid_t owner)
{
	struct stat top;

	return !owner || (!stat("/", &top) && top.st_uid == owner);
}

bool place_is_planted(const struct place *place)
{
	const struct stat *folder = &place->folder_status;
	uid_t owner = place->status.st_uid;

	return (folder->st_mode & S_ISVTX) && (folder->st_mode & S_IWOTH) &&
	       owner != folder->st_uid && owner != geteuid() &&
	       owner != caller_uid();
}

/* Takes the descriptor, even -1. */
static int enter(struct place *place, int folder)
{
	if (folder < 0)
		return errno;
	place_close(place);
	place->folder = folder;
	return fstat(folder, &place->folder_status) ? errno : 0;
}

static int enter_named(struct place *place, const char *path)
{
	return enter(place, open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));
}

static int follow_link(struct walk *walk, int link)
{
	uid_t owner = walk->place->status.st_uid;
	char target[PATH_MAX], *path;
	ssize_t length = readlinkat(link, "", target, sizeof(target) - 1);

	if (length < 0)
		return errno;
	target[length] = '\0';
	if (++walk->nr_links > LINKS_MAX)
		return ELOOP;
	if (place_is_planted(walk->place))
		return PLACE_FORBIDDEN_LINK;
	if (!geteuid() && !is_system(owner)) {
		if (walk->link_owner && walk->link_owner != owner)
			return PLACE_FORBIDDEN_LINK;
		walk->link_owner = owner;
	}
	path = format_text("%s%s", target, walk->rest);
	free(walk->path);
	walk->rest = walk->path = path;
	return path[0] == '/' ? enter_named(walk->place, "/") : 0;
}

/* The links of /proc lead to open files, whatever their text says. */
static bool is_in_proc(const struct place *place)
{
	struct statfs filesystem;

	return !fstatfs(place->folder, &filesystem) &&
	       filesystem.f_type == PROC_SUPER_MAGIC;
}

/* Opens the name in hand and notes its status. */
static int look_up(struct place *place)
{
	const int flags = O_PATH | O_CLOEXEC;
	/* Only a request for a folder sets off an automount. */
	int fd = openat(place->folder, place->name,
			flags | O_NOFOLLOW | O_DIRECTORY);

	if (fd < 0 && errno == ENOTDIR)
		fd = openat(place->folder, place->name, flags | O_NOFOLLOW);
	place->is_descriptor = fd >= 0 && !fstat(fd, &place->status) &&
			       S_ISLNK(place->status.st_mode) &&
			       is_in_proc(place);
	if (place->is_descriptor) {
		close(fd);
		fd = openat(place->folder, place->name, flags);
	}
	if (fd >= 0 && fstat(fd, &place->status)) {
		close(fd);
		fd = -1;
	}
	place->exists = fd >= 0;
	return fd;
}

/* A path that ends with a slash names its last folder. */
static int take_name(struct walk *walk)
{
	const char *name = walk->rest + strspn(walk->rest, "/");
	size_t length = strcspn(name, "/");

	if (length > NAME_MAX)
		return ENAMETOOLONG;
	snprintf(walk->place->name, sizeof(walk->place->name), "%.*s",
		 (int)length ?: 1, length ? name : ".");
	walk->rest = name + length;
	return 0;
}

static int walk_to_end(struct walk *walk)
{
	struct place *place = walk->place;
	int error = enter_named(place, walk->path[0] == '/' ? "/" : ".");

	while (!error && !(error = take_name(walk))) {
		bool is_last = !*walk->rest;
		int fd = look_up(place);

		if (fd < 0)
			return is_last && errno == ENOENT ? 0 : errno;
		if (S_ISLNK(place->status.st_mode)) {
			error = follow_link(walk, fd);
			close(fd);
		} else if (is_last) {
			close(fd);
			break;
		} else {
			error = enter(place, fd);
		}
	}
	return error;
}

static bool could_write(uid_t user, const struct place *place)
{
	const struct stat *file = &place->status;
	const struct stat *folder = &place->folder_status;

	if (place->exists && !S_ISREG(file->st_mode))
		return file->st_uid == user || (file->st_mode & S_IWOTH);
	return (!place->exists || file->st_uid == user) &&
	       (folder->st_uid == user || (folder->st_mode & S_IWOTH));
}

int place_find(struct place *place, const char *path)
{
	struct walk walk = { .place = place, .path = must(strdup(path)) };
	int error;

	*place = (struct place){ .folder = -1 };
	walk.rest = walk.path;
	error = *path ? walk_to_end(&walk) : ENOENT;
	free(walk.path);
	if (!error && walk.link_owner && !could_write(walk.link_owner, place))
		error = PLACE_FORBIDDEN_LINK;
	if (error)
		place_close(place);
	return error;
}

void place_close(struct place *place)
{
	if (place->folder >= 0)
		close(place->folder);
	place->folder = -1;
}

int place_open(const struct place *place, int flags)
{
	struct stat status;
	int fd = openat(place->folder, place->name,
			flags | O_CLOEXEC | O_NOCTTY |
				(place->is_descriptor ? 0 : O_NOFOLLOW));

	if (fd < 0 ||
	    (!fstat(fd, &status) && same_file(&status, &place->status)))
		return fd;
	close(fd);
	errno = ESTALE;
	return -1;
}

bool place_is_descriptor(const struct place *place, int fd)
{
	struct stat status;
	char name[16];

	snprintf(name, sizeof(name), "%d", fd);
	return place->exists && place->is_descriptor &&
	       !strcmp(place->name, name) && !fstat(fd, &status) &&
	       same_file(&status, &place->status);
}
