// SPDX-License-Identifier: BSD-2-Clause
/*
 * Resolves the path of an output without being misled by symbolic links.
 *
 * The path is walked one name at a time, because the kernel does not say whose
 * links it followed, and a link that was checked beforehand can be swapped
 * before it is used. Root follows another user's link only to a file that this
 * user could have written too. Nobody follows a stranger's link in a sticky
 * folder such as /tmp, which is the kernel's rule under fs.protected_symlinks.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "dir_entry.h"
#include "sudo.h"
#include "tool.h"

#define LINKS_MAX 40

struct walk {
	struct dir_entry *entry;
	char *path;
	const char *rest; /* the part of path that is still to be walked */
	unsigned int nr_links;
	uid_t link_owner; /* the user whose links root has followed, or 0 */
};

/*
 * Whether a file with this owner belongs to the system. In a user namespace the
 * system's files have an unmapped owner, which is that of "/".
 */
static bool is_system(uid_t owner)
{
	struct stat top;

	return !owner || (!stat("/", &top) && top.st_uid == owner);
}

bool dir_entry_is_untrusted(const struct dir_entry *entry)
{
	const struct stat *folder = &entry->folder_status;
	uid_t owner = entry->status.st_uid;

	return (folder->st_mode & S_ISVTX) && (folder->st_mode & S_IWOTH) &&
	       owner != folder->st_uid && owner != geteuid() &&
	       owner != invoking_uid();
}

/*
 * Makes folder the entry's folder, and takes over the descriptor, which may be
 * the -1 of a failed open(). Returns 0 or an errno.
 */
static int enter(struct dir_entry *entry, int folder)
{
	if (folder < 0)
		return errno;
	dir_entry_close(entry);
	entry->folder = folder;
	return fstat(folder, &entry->folder_status) ? errno : 0;
}

static int enter_named(struct dir_entry *entry, const char *path)
{
	return enter(entry, open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));
}

static int follow_link(struct walk *walk, int link)
{
	uid_t owner = walk->entry->status.st_uid;
	char target[PATH_MAX], *path;
	ssize_t length = readlinkat(link, "", target, sizeof(target) - 1);

	if (length < 0)
		return errno;
	target[length] = '\0';
	if (++walk->nr_links > LINKS_MAX)
		return ELOOP;
	if (dir_entry_is_untrusted(walk->entry))
		return DIR_ENTRY_FORBIDDEN_LINK;
	if (!geteuid() && !is_system(owner)) {
		if (walk->link_owner && walk->link_owner != owner)
			return DIR_ENTRY_FORBIDDEN_LINK;
		walk->link_owner = owner;
	}
	path = format_text("%s%s", target, walk->rest);
	free(walk->path);
	walk->rest = walk->path = path;
	return path[0] == '/' ? enter_named(walk->entry, "/") : 0;
}

/* A link in /proc leads to an open file, whatever its text says. */
static bool is_in_proc(const struct dir_entry *entry)
{
	struct statfs filesystem;

	return !fstatfs(entry->folder, &filesystem) &&
	       filesystem.f_type == PROC_SUPER_MAGIC;
}

/*
 * Opens the entry's name with O_PATH and stores its status. Only a link in
 * /proc is followed. Returns the descriptor, or -1.
 */
static int look_up(struct dir_entry *entry)
{
	const int flags = O_PATH | O_CLOEXEC;
	/* Only a request for a folder triggers an automount. */
	int fd = openat(entry->folder, entry->name,
			flags | O_NOFOLLOW | O_DIRECTORY);

	if (fd < 0 && errno == ENOTDIR)
		fd = openat(entry->folder, entry->name, flags | O_NOFOLLOW);
	entry->is_descriptor = fd >= 0 && !fstat(fd, &entry->status) &&
			       S_ISLNK(entry->status.st_mode) &&
			       is_in_proc(entry);
	if (entry->is_descriptor) {
		close(fd);
		fd = openat(entry->folder, entry->name, flags);
	}
	if (fd >= 0 && fstat(fd, &entry->status)) {
		close(fd);
		fd = -1;
	}
	entry->exists = fd >= 0;
	return fd;
}

/* Takes the next name from the path. After a final slash, that name is ".". */
static int take_name(struct walk *walk)
{
	const char *name = walk->rest + strspn(walk->rest, "/");
	size_t length = strcspn(name, "/");

	if (length > NAME_MAX)
		return ENAMETOOLONG;
	snprintf(walk->entry->name, sizeof(walk->entry->name), "%.*s",
		 (int)length ?: 1, length ? name : ".");
	walk->rest = name + length;
	return 0;
}

static int walk_to_end(struct walk *walk)
{
	struct dir_entry *entry = walk->entry;
	int error = enter_named(entry, walk->path[0] == '/' ? "/" : ".");

	while (!error && !(error = take_name(walk))) {
		bool is_last = !*walk->rest;
		int fd = look_up(entry);

		if (fd < 0)
			return is_last && errno == ENOENT ? 0 : errno;
		if (S_ISLNK(entry->status.st_mode)) {
			error = follow_link(walk, fd);
			close(fd);
		} else if (is_last) {
			close(fd);
			break;
		} else {
			error = enter(entry, fd);
		}
	}
	return error;
}

static bool could_write(uid_t user, const struct dir_entry *entry)
{
	const struct stat *file = &entry->status;
	const struct stat *folder = &entry->folder_status;

	if (entry->exists && !S_ISREG(file->st_mode))
		return file->st_uid == user || (file->st_mode & S_IWOTH);
	return (!entry->exists || file->st_uid == user) &&
	       (folder->st_uid == user || (folder->st_mode & S_IWOTH));
}

int dir_entry_find(struct dir_entry *entry, const char *path)
{
	struct walk walk = { .entry = entry, .path = must(strdup(path)) };
	int error;

	*entry = (struct dir_entry){ .folder = -1 };
	walk.rest = walk.path;
	error = *path ? walk_to_end(&walk) : ENOENT;
	free(walk.path);
	if (!error && walk.link_owner && !could_write(walk.link_owner, entry))
		error = DIR_ENTRY_FORBIDDEN_LINK;
	if (error)
		dir_entry_close(entry);
	return error;
}

void dir_entry_close(struct dir_entry *entry)
{
	if (entry->folder >= 0)
		close(entry->folder);
	entry->folder = -1;
}

int dir_entry_open(const struct dir_entry *entry, int flags)
{
	struct stat status;
	int fd = openat(entry->folder, entry->name,
			flags | O_CLOEXEC | O_NOCTTY |
				(entry->is_descriptor ? 0 : O_NOFOLLOW));

	if (fd < 0 ||
	    (!fstat(fd, &status) && same_file(&status, &entry->status)))
		return fd;
	close(fd);
	errno = ESTALE;
	return -1;
}

bool dir_entry_is_descriptor(const struct dir_entry *entry, int fd)
{
	struct stat status;
	char name[16];

	snprintf(name, sizeof(name), "%d", fd);
	return entry->exists && entry->is_descriptor &&
	       !strcmp(entry->name, name) && !fstat(fd, &status) &&
	       same_file(&status, &entry->status);
}
