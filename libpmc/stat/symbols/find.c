// SPDX-License-Identifier: BSD-2-Clause
/*
 * Searches for images and their debug files: by path, in the disk cache, by
 * build id and through debuginfod. Every candidate is checked against the
 * identity or the CRC that is wanted.
 */
#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "cache.h"
#include "image.h"

#define DEBUG_DIR "/usr/lib/debug"

struct search {
	const char *root;
	struct stat_identity identity;
	const char *section; /* a section that the file must have, or NULL */
	bool is_offline;
	bool by_crc;
	uint32_t crc;
	struct stat_elf *file;
};

static bool has_crc(int fd, uint32_t wanted)
{
	unsigned char buffer[1 << 15];
	uLong crc = 0;
	ssize_t bytes;

	for (off_t at = 0; (bytes = pread(fd, buffer, sizeof(buffer), at)) > 0;
	     at += bytes)
		crc = crc32(crc, buffer, bytes);
	return !bytes && crc == wanted;
}

/*
 * Whether a candidate is the wanted file; opened is the result of opening it. A
 * wrong file is closed.
 */
static bool is_wanted(const struct search *search, int opened)
{
	struct stat_elf *file = search->file;

	if (opened)
		return false;
	if ((!search->section ||
	     stat_elf_section(file->elf, search->section, NULL)) &&
	    (search->by_crc ? has_crc(file->fd, search->crc) :
			      stat_elf_matches(file, &search->identity)))
		return true;
	stat_elf_close(file);
	errno = ESTALE;
	return false;
}

#define TRY(search, ...) \
	is_wanted(search, stat_elf_open((search)->file, __VA_ARGS__))

static bool try_build_id_folders(const struct search *search,
				 const char *suffix)
{
	const char *list = secure_getenv("HWPMC_DEBUG_PATH");
	char id[STAT_ID_TEXT_BYTES];

	if (!search->identity.id_bytes)
		return false;
	stat_identity_text(&search->identity, id);
	while (list && *list) {
		int length = strcspn(list, ":");

		if (length && TRY(search, "%.*s/.build-id/%.2s/%s%s", length,
				  list, id, id + 2, suffix))
			return true;
		list += length + (list[length] == ':');
	}
	return (search->root[0] &&
		TRY(search, "%s" DEBUG_DIR "/.build-id/%.2s/%s%s", search->root,
		    id, id + 2, suffix)) ||
	       TRY(search, DEBUG_DIR "/.build-id/%.2s/%s%s", id, id + 2,
		   suffix);
}

/* libdebuginfod brings in a whole HTTP stack, so it is loaded only when needed. */
static bool try_debuginfod(const struct search *search, const char *call)
{
	const char *urls = secure_getenv(DEBUGINFOD_URLS_ENV_VAR);
	__typeof__(debuginfod_find_debuginfo) *find;
	__typeof__(debuginfod_begin) *begin;
	__typeof__(debuginfod_end) *end;
	debuginfod_client *client;
	char *path = NULL;
	void *library;
	bool found;
	int fd;

	if (search->is_offline || !urls || !urls[0] ||
	    !search->identity.id_bytes || !stat_cache_suits_debuginfod())
		return false;
	library = dlopen("libdebuginfod.so.1", RTLD_LAZY | RTLD_NODELETE);
	if (!library)
		return false;
	begin = dlsym(library, "debuginfod_begin");
	find = dlsym(library, call);
	end = dlsym(library, "debuginfod_end");
	dlclose(library);
	client = begin && find && end ? begin() : NULL;
	if (!client)
		return false;
	fd = find(client, search->identity.id, search->identity.id_bytes,
		  &path);
	end(client);
	if (fd < 0)
		return false;
	close(fd);
	found = TRY(search, "%s", path);
	free(path);
	return found;
}

/* This machine's /bin/sh is not the one that a FreeBSD log means. */
static bool is_foreign(const struct stat_image *image, struct stat_elf *file)
{
	const char *ident = elf_getident(file->elf, NULL);

	return image->catalog->from_freebsd && !image->catalog->root[0] &&
	       image->key.kind == STAT_IMAGE_LINKED && ident &&
	       ident[EI_OSABI] != ELFOSABI_FREEBSD;
}

static bool try_path(const struct search *search,
		     const struct stat_image *image)
{
	const char *path = image->key.path;

	errno = ENOENT;
	if (!strcmp(path, STAT_VDSO_PATH))
		return search->identity.id_bytes &&
		       is_wanted(search, stat_elf_open_vdso(search->file));
	if (!TRY(search, "%s%s%s", search->root,
		 search->root[0] && path[0] != '/' ? "/" : "", path))
		return false;
	if (!is_foreign(image, search->file))
		return true;
	stat_elf_close(search->file);
	errno = ENOENT;
	return false;
}

int stat_find_image(const struct stat_image *image, struct stat_elf *file)
{
	const struct stat_identity *identity = &image->key.identity;
	struct search search = { .root = image->catalog->root,
				 .identity = *identity,
				 .is_offline = image->catalog->is_offline,
				 .file = file };
	int error;

	/*
	 * Without a build id the cache comes first, because the host's file at
	 * the same path can match a container's in size and time.
	 */
	if (identity->file_bytes && !stat_cache_open(file, identity))
		return 0;
	if (try_path(&search, image))
		return 0;
	error = errno;
	if (identity->id_bytes &&
	    (!stat_cache_open(file, identity) ||
	     (search.root[0] && TRY(&search, "%s", image->key.path)) ||
	     try_build_id_folders(&search, "") ||
	     try_debuginfod(&search, "debuginfod_find_executable")))
		return 0;
	errno = error;
	return -1;
}

static int directory_length(const char *path)
{
	return basename(path) - path;
}

static bool try_debug_link(const struct search *search, const char *path,
			   const char *link)
{
	const char *root = search->root;
	int length = directory_length(path);

	return TRY(search, "%s%.*s%s", root, length, path, link) ||
	       TRY(search, "%s%.*s.debug/%s", root, length, path, link) ||
	       TRY(search, "%s" DEBUG_DIR "%.*s%s", root, length, path, link);
}

int stat_find_debug(const struct stat_image *image, const struct stat_elf *file,
		    const char *section, struct stat_elf *debug)
{
	struct search search = { .root = image->catalog->root,
				 .identity = stat_elf_build_id(file),
				 .section = section,
				 .is_offline = image->catalog->is_offline,
				 .file = debug };
	const char *link = dwelf_elf_gnu_debuglink(file->elf, &search.crc);
	const char *path = image->key.path;

	*debug = (struct stat_elf){ 0 };
	search.by_crc = !search.identity.id_bytes;
	if (try_build_id_folders(&search, ".debug") ||
	    (link && try_debug_link(&search, path, link)))
		return 0;
	if (search.by_crc)
		return -1;
	if (TRY(&search, "%s" DEBUG_DIR "%s.debug", search.root, path) ||
	    TRY(&search, "%s%s.symbols", search.root, path) ||
	    is_wanted(&search, stat_cache_open(debug, &search.identity)) ||
	    try_debuginfod(&search, "debuginfod_find_debuginfo"))
		return 0;
	return -1;
}

int stat_find_shared_debug(const struct stat_image *image,
			   const struct stat_elf *debug, const char *name,
			   const struct stat_identity *identity,
			   struct stat_elf *shared)
{
	struct search search = { .root = image->catalog->root,
				 .identity = *identity,
				 .is_offline = image->catalog->is_offline,
				 .file = shared };
	const char *beside = debug->path ? debug->path : "";

	if (!identity->id_bytes)
		return -1;
	if (try_build_id_folders(&search, ".debug") ||
	    (name[0] == '/' ? TRY(&search, "%s%s", search.root, name) :
			      TRY(&search, "%.*s%s", directory_length(beside),
				  beside, name)) ||
	    try_debuginfod(&search, "debuginfod_find_debuginfo"))
		return 0;
	return -1;
}
