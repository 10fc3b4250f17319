// SPDX-License-Identifier: BSD-2-Clause
/*
 * Chooses the folder of the disk cache, and creates files in it safely.
 *
 * Root often runs with another user's HOME. Folders that root made there would
 * lock that user out, and the user could swap them for links. So root writes
 * only where every folder on the way is its own. The user who ran sudo will
 * read the log without sudo, and needs the images: root saves those for that
 * user alone, in a folder under SUDO_CACHES that only root can change.
 */
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <libpmcstat.h>

#include "cache.h"

#define SYSTEM_CACHE "/var/cache"
#define SUDO_CACHES  SYSTEM_CACHE "/hwpmc"

__attribute__((format(printf, 2, 3))) static bool
format_path(char path[PATH_MAX], const char *format, ...)
{
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = vsnprintf(path, PATH_MAX, format, arguments);
	va_end(arguments);
	errno = ENAMETOOLONG;
	return length < PATH_MAX;
}

static const char *folder_variable(const char *name)
{
	const char *value = secure_getenv(name);

	return value && value[0] == '/' ? value : NULL;
}

/*
 * Returns the id in one of sudo's variables, or 0 unless this is root under
 * sudo.
 */
static id_t sudo_id(const char *variable)
{
	const char *text = geteuid() ? NULL : secure_getenv(variable);
	unsigned long long id;
	char *end;

	if (!text)
		return 0;
	id = strtoull(text, &end, 10);
	return !*end && id < (id_t)-1 ? id : 0;
}

/* Whether root owns every part of an absolute path, as far as the path exists. */
static bool is_owned_by_root(const char *path)
{
	char part[PATH_MAX], target[PATH_MAX];
	struct stat top, status;

	/* In a user namespace, the system's folders have an unmapped owner. */
	if (stat("/", &top))
		return false;
	for (const char *end = path; *end;) {
		end = strchrnul(end + 1, '/');
		if (!format_path(part, "%.*s", (int)(end - path), path))
			return false;
		if (lstat(part, &status))
			return !strstr(end, "/..");
		if (status.st_uid && status.st_uid != top.st_uid)
			return false;
		if (S_ISLNK(status.st_mode) &&
		    !(realpath(part, target) && is_owned_by_root(target)))
			return false;
	}
	return true;
}

static bool named_base(char base[PATH_MAX])
{
	const char *cache = folder_variable("XDG_CACHE_HOME");
	const char *home = folder_variable("HOME");

	errno = ENOENT;
	if (cache)
		return format_path(base, "%s", cache);
	return home && !access(home, F_OK) &&
	       format_path(base, "%s/.cache", home);
}

static bool own_base(char base[PATH_MAX])
{
	struct passwd entry, *root = NULL;
	char buffer[PATH_MAX];

	if (geteuid())
		return named_base(base);
	if (named_base(base) && is_owned_by_root(base))
		return true;
	getpwuid_r(0, &entry, buffer, sizeof(buffer), &root);
	if (root && format_path(base, "%s/.cache", root->pw_dir) &&
	    base[0] == '/' && is_owned_by_root(base))
		return true;
	errno = EACCES;
	return false;
}

static bool sudo_cache(char cache[PATH_MAX])
{
	uid_t user = geteuid() ?: sudo_id("SUDO_UID");

	errno = ENOENT;
	return user && format_path(cache, SUDO_CACHES "/%u", user);
}

static bool saves_for_sudo(const char *folder)
{
	const char *chosen = folder_variable("XDG_CACHE_HOME");

	return sudo_id("SUDO_UID") && !strcmp(folder, STAT_CACHE_IMAGES) &&
	       !(chosen && is_owned_by_root(chosen)) &&
	       is_owned_by_root(SUDO_CACHES) &&
	       !(access(SUDO_CACHES, W_OK) && access(SYSTEM_CACHE, W_OK));
}

int stat_cache_locate(char path[PATH_MAX], enum stat_cache_dir dir,
		      const char *folder, const char *name)
{
	char base[PATH_MAX];
	bool found;

	if (dir == STAT_CACHE_WRITTEN)
		dir = saves_for_sudo(folder) ? STAT_CACHE_SUDO : STAT_CACHE_OWN;
	if (dir == STAT_CACHE_SUDO)
		found = sudo_cache(base);
	else if (dir == STAT_CACHE_OWN)
		found = own_base(base);
	else
		found = named_base(base);
	if (!found ||
	    !format_path(path, "%s%s/%s/%s", base,
			 dir == STAT_CACHE_SUDO ? "" : "/hwpmc", folder, name))
		return -1;
	return 0;
}

/*
 * Makes the folders above path, with a mode that the umask does not change.
 * Errors are ignored, since creating the file then fails.
 */
static void make_parents(char *path, mode_t mode)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (!mkdir(path, 0700) && mode != 0700)
			chmod(path, mode);
		*slash = '/';
	}
}

static bool is_below(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	return !strncmp(path, folder, length) && path[length] == '/';
}

int stat_cache_create(char *template)
{
	char cache[PATH_MAX];
	bool for_sudo = !geteuid() && sudo_cache(cache) &&
			is_below(template, cache);
	gid_t group = sudo_id("SUDO_GID");
	int fd, error;

	make_parents(template, for_sudo ? 0755 : 0700);
	if (for_sudo && (chown(cache, 0, group) || chmod(cache, 0750)))
		return -1;
	fd = mkostemp(template, O_CLOEXEC);
	if (fd < 0 || !for_sudo || !fchown(fd, sudo_id("SUDO_UID"), group))
		return fd;
	error = errno;
	unlink(template);
	close(fd);
	errno = error;
	return -1;
}

static bool is_unset_or_owned_by_root(const char *variable)
{
	const char *value = getenv(variable);

	return !value || (value[0] == '/' && !access(value, F_OK) &&
			  is_owned_by_root(value));
}

bool stat_cache_suits_debuginfod(void)
{
	const char *chosen = getenv("DEBUGINFOD_CACHE_PATH");

	if (geteuid())
		return true;
	if (chosen)
		return chosen[0] == '/' && is_owned_by_root(chosen);
	/* The client prefers an old folder in HOME to one in XDG_CACHE_HOME. */
	return is_unset_or_owned_by_root("HOME") &&
	       is_unset_or_owned_by_root("XDG_CACHE_HOME");
}

void pmcstat_debuginfod_init(void)
{
	char base[PATH_MAX], path[PATH_MAX];
	const char *urls = getenv("DEBUGINFOD_URLS");

	if (!urls || !urls[0] || stat_cache_suits_debuginfod())
		return;
	if (own_base(base) && format_path(path, "%s/debuginfod_client", base) &&
	    !setenv("DEBUGINFOD_CACHE_PATH", path, 1))
		make_parents(path, 0700);
	else
		unsetenv("DEBUGINFOD_URLS");
}
