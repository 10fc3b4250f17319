// SPDX-License-Identifier: BSD-2-Clause
#include "library.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "../image/image.h"
#include "machine.h"

#define HELD_MAX       256
#define RULES_PER_STEP 64

/* With no rows, the module would follow frame pointers through it. */
static const struct hwpmc_unwind_row no_way_on = { 0, HWPMC_RULE_UNKNOWN };

struct stat_code *stat_library_get(struct stat_library *library,
				   const struct hwpmc_record_map *map)
{
	const char *path = pmclog_text_of(map, map->path_offset);
	struct stat_code_key key = { .image = map->image,
				     .is_file = path[0] == '/' };
	struct stat_code *code;

	if (key.is_file) {
		key.identity = stat_identity_of_map(map);
		key.device = map->device;
	}
	code = STAT_SET_GET(&library->codes, struct stat_code, &key);
	if (!code || code->path)
		return code;
	code->held_fd = -1;
	code->path = stat_set_string(&library->paths, path);
	if (!key.is_file && map->image != HWPMC_IMAGE_VDSO)
		code->state = STAT_CODE_READY;
	return code->path ? code : NULL;
}

void stat_library_hold(struct stat_library *library, struct stat_code *code,
		       int fd)
{
	if (code->state != STAT_CODE_UNTOUCHED || code->held_fd >= 0 ||
	    code->key.image == HWPMC_IMAGE_VDSO || library->nr_held == HELD_MAX)
		return;
	code->held_fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	library->nr_held += code->held_fd >= 0;
}

static const struct hwpmc_unwind_row *rows_of(const struct stat_code *code,
					      uint32_t *count)
{
	*count = code->error ? 1 : code->table.rows.count;
	return code->error ? &no_way_on : code->table.rows.items;
}

/* A table that the module refuses still serves to finish its captures. */
static void hand_in(const struct stat_library *library, struct stat_code *code)
{
	struct hwpmc_unwind_table request = { .size = sizeof(request),
					      .image = code->key.image,
					      .machine = STAT_MACHINE };

	stat_rules_close(code->rules);
	code->rules = NULL;
	code->state = STAT_CODE_READY;
	request.rows = (uintptr_t)rows_of(code, &request.nr_rows);
	if (ioctl(library->device, HWPMC_IOC_UNWIND_TABLE, &request) &&
	    errno != EEXIST)
		code->refusal = errno;
}

static int open_file(struct stat_library *library, struct stat_code *code,
		     struct stat_elf *file)
{
	struct stat_catalog catalog = { .root = "", .is_offline = true };
	struct stat_image image = { .catalog = &catalog,
				    .key = { code->key.identity, code->path,
					     STAT_IMAGE_FILE } };
	int fd = code->held_fd;

	if (code->key.image == HWPMC_IMAGE_VDSO)
		return stat_elf_open_vdso(file);
	if (library->source && !library->source(library->source_context,
						&code->key.identity, file))
		return 0;
	if (fd < 0)
		return stat_find_image(&image, file);
	code->held_fd = -1;
	library->nr_held--;
	return stat_elf_adopt(file, fd);
}

/* A JIT may keep its code in a file, which then is no ELF file. */
static bool is_from_jit(const struct stat_code *code, int error)
{
	return !code->key.identity.id_bytes &&
	       code->key.image != HWPMC_IMAGE_VDSO &&
	       (error == ENOEXEC || stat_path_may_hold_jit(code->path));
}

static void touch(struct stat_library *library, struct stat_code *code)
{
	struct stat_elf file;

	if (open_file(library, code, &file)) {
		code->error = is_from_jit(code, errno) ? 0 : errno;
	} else if (!(code->rules = stat_rules_open(&file, code->path))) {
		code->error = errno;
	} else if (stat_rules_machine(code->rules) != STAT_MACHINE) {
		code->error = ENOEXEC;
	} else if (stat_table_load(&code->table, code->rules)) {
		code->state = STAT_CODE_COMPILING;
		if (!stat_vector_add_pointer(&library->compiling, code))
			return;
		code->error = ENOMEM;
	}
	hand_in(library, code);
}

static uint32_t single_rule(struct stat_library *library,
			    struct stat_code *code, uint64_t offset)
{
	struct stat_recent_rule *recent =
		&library->recent[offset % STAT_RECENT_RULES];

	code->demand++;
	if (recent->code != code || recent->offset != offset)
		*recent = (struct stat_recent_rule){
			code, offset, stat_rules_find(code->rules, offset)
		};
	return recent->rule;
}

uint32_t stat_library_rule(struct stat_library *library, struct stat_code *code,
			   uint64_t offset)
{
	const struct hwpmc_unwind_row *rows;
	uint32_t count;

	if (code->state == STAT_CODE_UNTOUCHED)
		touch(library, code);
	if (code->state == STAT_CODE_COMPILING)
		return single_rule(library, code, offset);
	rows = rows_of(code, &count);
	return hwpmc_unwind_find(rows, count, offset);
}

bool stat_library_compile(struct stat_library *library)
{
	struct stat_vector *compiling = &library->compiling;
	struct stat_code **list = compiling->items, *code;
	size_t best = 0;

	if (!compiling->count)
		return false;
	for (size_t i = 1; i < compiling->count; i++)
		if (list[i]->demand > list[best]->demand)
			best = i;
	code = list[best];
	if (stat_table_compile(&code->table, code->rules, RULES_PER_STEP)) {
		code->error = errno;
		stat_vector_free(&code->table.rows);
	} else if (code->table.is_whole) {
		/* Without a cache, the next recording compiles it again. */
		stat_table_save(&code->table, code->rules);
	} else {
		return true;
	}
	hand_in(library, code);
	list[best] = list[--compiling->count];
	return compiling->count;
}

void stat_library_limits(const struct stat_library *library,
			 const struct stat_teller *teller)
{
	const struct stat_code *code;

	STAT_FOR_EACH_POINTER(code, &library->codes.objects) {
		if (code->error)
			stat_tell(
				teller, PMCSTAT_LIMIT_STACK_BROKEN, 0,
				"keep the file readable and in its place while recording",
				"stacks end in %s, whose unwind table cannot be made: %s",
				code->path,
				code->error == ESTALE ? "it was replaced" :
							strerror(code->error));
		else if (code->refusal == ENOMEM)
			stat_tell(
				teller, PMCSTAT_LIMIT_STACK_BROKEN, 0,
				"raise the module's user_memory_kb",
				"the module had no room for the unwind table of %s, so its stacks were copied, which costs more",
				code->path);
	}
}

void stat_library_free(struct stat_library *library)
{
	struct stat_code *code;

	STAT_FOR_EACH_POINTER(code, &library->codes.objects) {
		if (code->held_fd >= 0)
			close(code->held_fd);
		stat_rules_close(code->rules);
		stat_vector_free(&code->table.rows);
	}
	stat_set_free(&library->codes);
	stat_set_free(&library->paths);
	stat_vector_free(&library->compiling);
}
