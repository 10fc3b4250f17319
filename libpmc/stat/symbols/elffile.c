// SPDX-License-Identifier: BSD-2-Clause
/* Opens and identifies ELF files, without trusting their paths or contents. */
#include "elffile.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../base/set.h"
#include "../base/text.h"

/* How many times over a file's headers may claim its bytes. */
#define OVERLAP_MAX 4

struct stat_identity stat_identity_of_id(const void *id, ssize_t bytes)
{
	struct stat_identity identity = { 0 };

	/* A record has no room for a longer id, so it counts as none. */
	if (bytes > 0 && bytes <= HWPMC_BUILD_ID_MAX) {
		identity.id_bytes = bytes;
		memcpy(identity.id, id, bytes);
	}
	return identity;
}

struct stat_identity stat_identity_of_map(const struct hwpmc_record_map *map)
{
	if (map->build_id_bytes)
		return stat_identity_of_id(map->build_id, map->build_id_bytes);
	return (struct stat_identity){ .inode = map->inode,
				       .file_bytes = map->file_bytes,
				       .mtime_ns = map->mtime_ns };
}

char *stat_identity_text(const struct stat_identity *identity,
			 char text[STAT_ID_TEXT_BYTES])
{
	text[0] = '\0';
	for (size_t i = 0; i < identity->id_bytes; i++)
		snprintf(text + 2 * i, 3, "%02x", identity->id[i]);
	return text;
}

uint64_t stat_mtime_ns(const struct stat *status)
{
	return status->st_mtim.tv_sec * UINT64_C(1000000000) +
	       status->st_mtim.tv_nsec;
}

bool stat_map_is_at_path(const struct hwpmc_record_map *map)
{
	struct stat status;

	return !stat(pmclog_text_of(map, map->path_offset), &status) &&
	       status.st_ino == map->inode &&
	       (uint64_t)status.st_size == map->file_bytes &&
	       stat_mtime_ns(&status) == map->mtime_ns;
}

bool stat_path_may_hold_jit(const char *path)
{
	static const char *const prefixes[] = { "/memfd:", "/dev/zero",
						"/dev/shm/", "/anon_hugepage",
						"/SYSV" };

	for (size_t i = 0; i < STAT_COUNT(prefixes); i++)
		if (!strncmp(path, prefixes[i], strlen(prefixes[i])))
			return true;
	return path[0] != '/' && strcmp(path, STAT_VDSO_PATH) != 0;
}

/*
 * The type is checked before the real open, because opening a FIFO blocks and
 * opening a device may have side effects.
 */
int stat_reopen_regular(int path_fd)
{
	struct stat status;
	char link[32];
	int fd = -1, error = ENOEXEC;

	if (path_fd < 0)
		return -1;
	/* Files in procfs and tracefs may block too. Their size is 0. */
	if (!fstat(path_fd, &status) && S_ISREG(status.st_mode) &&
	    status.st_size) {
		snprintf(link, sizeof(link), "/proc/self/fd/%d", path_fd);
		fd = open(link, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		error = errno;
	}
	close(path_fd);
	errno = error;
	return fd;
}

struct stat_version stat_version_of(const struct stat *status)
{
	return (struct stat_version){ status->st_ino, status->st_size,
				      stat_mtime_ns(status) };
}

/*
 * Whether the headers claim far more bytes than the file has. libelf keeps a
 * copy of each part that is read, and the search for a build id reads every
 * note. Thousands of headers for the same bytes would turn a small file into
 * gigabytes.
 */
static bool has_overlapping_parts(Elf *elf, uint64_t file_bytes)
{
	Elf_Scn *section = NULL;
	uint64_t claimed = 0;
	GElf_Phdr segment;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) &&
		    header.sh_type != SHT_NOBITS &&
		    header.sh_size <= file_bytes)
			claimed += header.sh_size;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_NOTE && segment.p_filesz <= file_bytes)
			claimed += segment.p_filesz;
	return claimed / OVERLAP_MAX > file_bytes;
}

int stat_elf_adopt(struct stat_elf *file, int fd)
{
	struct stat status;
	GElf_Ehdr header;
	Elf *elf;

	*file = (struct stat_elf){ 0 };
	if (fd < 0)
		return -1;
	elf_version(EV_CURRENT);
	elf = fstat(fd, &status) ? NULL : elf_begin(fd, ELF_C_READ, NULL);
	if (!elf || !gelf_getehdr(elf, &header) ||
	    has_overlapping_parts(elf, status.st_size)) {
		elf_end(elf);
		close(fd);
		errno = ENOEXEC;
		return -1;
	}
	*file = (struct stat_elf){ .elf = elf,
				   .fd = fd,
				   .version = stat_version_of(&status) };
	return 0;
}

int stat_elf_open(struct stat_elf *file, const char *format, ...)
{
	va_list arguments;
	char *path;
	int length;

	*file = (struct stat_elf){ 0 };
	va_start(arguments, format);
	length = vasprintf(&path, format, arguments);
	va_end(arguments);
	if (length < 0)
		return -1;
	if (stat_elf_adopt(file, stat_reopen_regular(
					 open(path, O_PATH | O_CLOEXEC)))) {
		free(path);
		return -1;
	}
	file->path = path;
	return 0;
}

int stat_elf_open_vdso(struct stat_elf *file)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	int fd = header ? memfd_create("vdso", MFD_CLOEXEC) : -1;

	/* The section headers end the image. A short copy fails to parse. */
	if (fd >= 0 &&
	    write(fd, header,
		  header->e_shoff + header->e_shnum * sizeof(ElfW(Shdr))) < 0) {
		close(fd);
		fd = -1;
	}
	return stat_elf_adopt(file, fd);
}

void stat_elf_detach(struct stat_elf *file)
{
	if (!file->elf || file->fd < 0)
		return;
	elf_cntl(file->elf, ELF_C_FDDONE);
	close(file->fd);
	file->fd = -1;
}

void stat_elf_close(struct stat_elf *file)
{
	stat_elf_detach(file);
	elf_end(file->elf);
	free(file->path);
	*file = (struct stat_elf){ 0 };
}

struct stat_identity stat_elf_build_id(const struct stat_elf *file)
{
	const void *id = NULL;
	ssize_t bytes = dwelf_elf_gnu_build_id(file->elf, &id);

	return stat_identity_of_id(id, bytes);
}

bool stat_elf_has_changed(const struct stat_elf *file)
{
	struct stat status;

	return file->elf && (fstat(file->fd, &status) ||
			     (uint64_t)status.st_size != file->version.bytes ||
			     stat_mtime_ns(&status) != file->version.mtime_ns);
}

bool stat_elf_is_rewritten(const struct stat_elf *file)
{
	struct stat_identity identity;
	struct stat_elf now;
	bool is_same;

	if (!stat_elf_has_changed(file))
		return false;
	identity = stat_elf_build_id(file);
	if (!identity.id_bytes ||
	    stat_elf_adopt(&now, fcntl(file->fd, F_DUPFD_CLOEXEC, 0)))
		return true;
	is_same = now.version.bytes == file->version.bytes &&
		  stat_elf_matches(&now, &identity);
	stat_elf_close(&now);
	return !is_same;
}

bool stat_elf_matches(const struct stat_elf *file,
		      const struct stat_identity *identity)
{
	struct stat status;

	if (identity->id_bytes) {
		struct stat_identity found = stat_elf_build_id(file);

		return !memcmp(&found, identity, sizeof(found));
	}
	/* FreeBSD's logs give the path alone. */
	if (!identity->file_bytes)
		return true;
	/* Inode numbers do not survive a copy, an overlay or a remount. */
	return !fstat(file->fd, &status) &&
	       (uint64_t)status.st_size == identity->file_bytes &&
	       stat_mtime_ns(&status) == identity->mtime_ns;
}

Elf_Scn *stat_elf_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	GElf_Shdr unwanted;
	size_t names;

	if (!header)
		header = &unwanted;
	if (!elf || elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((section = elf_nextscn(elf, section))) {
		const char *found;

		if (!gelf_getshdr(section, header) ||
		    header->sh_type == SHT_NOBITS)
			continue;
		found = elf_strptr(elf, names, header->sh_name);
		if (found && !strcmp(found, name))
			break;
	}
	return section;
}
