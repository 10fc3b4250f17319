// SPDX-License-Identifier: BSD-2-Clause
/*
 * A code lasts while some process maps it. After that it is idle, and is kept
 * for a while because programs are run again. The module's copy of its table
 * goes with it, so a process that maps it later starts anew, with captures.
 */
#include "table_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include <libiberty/hashtab.h>

#include "../base/clock.h"
#include "../cfi/machine.h"

#define HELD_MAX       256
#define RULES_PER_STEP 512
/* With less CFI than this, compiling is quicker than reading the cache. */
#define CACHED_BYTES_MIN 4096

/* Enough for a compiler and its libraries, from one file to the next. */
#define IDLE_CODES_MAX 512
#define IDLE_BYTES_MAX (32 << 20)

#define SWEEP_CODES    128
#define SWEEP_BYTES    (8 << 20)
#define MARKS_PER_CODE 256

/* How soon room is made again: if that did not help, and if it may have. */
#define RETRY_NS       NS_PER_SECOND
#define SHORT_RETRY_NS (NS_PER_SECOND / 100)

/* With no rows, the module would follow frame pointers through it. */
static const struct hwpmc_unwind_row no_way_on = { 0, HWPMC_RULE_UNKNOWN };

static const struct hwpmc_unwind_row *rows_of(const struct stat_code *code,
					      uint32_t *count)
{
	if (code->rows) {
		*count = code->rows->count;
		return code->rows->rows;
	}
	*count = code->error ? 1 : 0;
	return &no_way_on;
}

static int ask_module(const struct stat_library *library,
		      const struct stat_code *code, uint32_t flags)
{
	struct hwpmc_unwind_table request = {
		.size = sizeof(request),
		.image = code->key.kind == STAT_CODE_VDSO ? HWPMC_IMAGE_VDSO :
							    0,
		.machine = STAT_MACHINE,
		.file = code->key.file,
		.flags = flags,
	};

	if (!flags)
		request.rows = (uintptr_t)rows_of(code, &request.nr_rows);
	return ioctl(library->device, HWPMC_IOC_UNWIND_TABLE, &request);
}

/* A table that the module refuses still serves to finish its captures. */
static void hand_in(struct stat_library *library, struct stat_code *code)
{
	if (code->is_replaced)
		return;
	/* The module waits for memory to be freed before it refuses. */
	if (stat_rows_bytes(code->rows) >= library->refused_bytes &&
	    stat_now_ns() < library->retry_ns)
		errno = EDQUOT;
	else
		code->is_in_module = !ask_module(library, code, 0);
	code->is_refused = !code->is_in_module &&
			   (errno == EDQUOT || errno == ENOMEM);
	library->is_short |= code->is_refused;
}

static void take_back(const struct stat_library *library,
		      struct stat_code *code)
{
	if (code->is_in_module)
		ask_module(library, code, HWPMC_UNWIND_F_DROP);
	code->is_in_module = code->is_refused = false;
}

static hashval_t key_hash(const void *key)
{
	return iterative_hash(key, sizeof(struct stat_code_key), 0);
}

static int keys_match(const void *a, const void *b)
{
	return !memcmp(a, b, sizeof(struct stat_code_key));
}

static struct stat_code_key key_of(const struct hwpmc_record_map *map)
{
	if (pmclog_text_of(map, map->path_offset)[0] == '/')
		return (struct stat_code_key){
			.file = { map->inode, map->file_bytes, map->mtime_ns,
				  map->device, map->generation },
			.kind = STAT_CODE_FILE,
		};
	return (struct stat_code_key){ .kind = map->image == HWPMC_IMAGE_VDSO ?
						       STAT_CODE_VDSO :
						       STAT_CODE_ANONYMOUS };
}

static struct stat_code *add_code(struct stat_library *library,
				  const struct stat_code_key *key,
				  const struct hwpmc_record_map *map)
{
	const char *path = pmclog_text_of(map, map->path_offset);
	size_t path_bytes = strlen(path) + 1;
	struct stat_code *code = calloc(1, sizeof(*code) + path_bytes);
	void **slot = code ? htab_find_slot(library->codes, key, INSERT) : NULL;

	if (!slot) {
		free(code);
		return NULL;
	}
	code->key = *key;
	code->identity = stat_identity_of_map(map);
	code->held_fd = -1;
	if (key->kind == STAT_CODE_ANONYMOUS)
		code->state = STAT_CODE_READY;
	memcpy(code->path, path, path_bytes);
	TAILQ_INSERT_HEAD(&library->by_age, code, link);
	library->nr_added++;
	return *slot = code;
}

/*
 * A file can be rewritten and keep its size and time. And one that could not be
 * found for an earlier process may be within reach for this one.
 */
static bool is_outdated(const struct stat_code *code,
			const struct hwpmc_record_map *map)
{
	struct stat_identity identity = stat_identity_of_map(map);

	return (code->error && code->error != ENOEXEC) ||
	       (identity.id_bytes && code->identity.id_bytes &&
		memcmp(&identity, &code->identity, sizeof(identity)));
}

struct stat_code *stat_library_get(struct stat_library *library,
				   const struct hwpmc_record_map *map)
{
	struct stat_code_key key = key_of(map);
	struct stat_code *code;

	if (!library->codes)
		library->codes = htab_create_alloc(0, key_hash, keys_match,
						   NULL, calloc, free);
	if (!library->codes)
		return NULL;
	code = htab_find(library->codes, &key);
	if (code && is_outdated(code, map)) {
		take_back(library, code);
		htab_remove_elt(library->codes, &key);
		code->is_replaced = true;
		code = NULL;
	}
	if (!code)
		return add_code(library, &key, map);
	TAILQ_REMOVE(&library->by_age, code, link);
	TAILQ_INSERT_HEAD(&library->by_age, code, link);
	return code;
}

/* The module lends a file once, unless it is told to forget the file. */
static void end_loan(struct stat_library *library, struct stat_code *code)
{
	struct hwpmc_image request = { sizeof(request), code->lent_image,
				       HWPMC_IMAGE_F_FORGET, 0 };

	if (code->held_fd >= 0) {
		close(code->held_fd);
		library->nr_held--;
	}
	if (code->lent_image)
		ioctl(library->device, HWPMC_IOC_IMAGE, &request);
}

void stat_library_hold(struct stat_library *library, struct stat_code *code,
		       uint32_t image, int fd)
{
	if (code->key.kind != STAT_CODE_FILE)
		return;
	code->lent_image = image;
	if (code->state != STAT_CODE_UNTOUCHED || code->held_fd >= 0 ||
	    library->nr_held == HELD_MAX)
		return;
	code->held_fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	library->nr_held += code->held_fd >= 0;
}

static void stop_compiling(struct stat_library *library, struct stat_code *code)
{
	for (size_t i = 0; i < library->nr_compiling; i++)
		if (library->compiling[i] == code)
			library->compiling[i] =
				library->compiling[--library->nr_compiling];
	stat_rules_close(code->rules);
	code->rules = NULL;
	stat_vector_free(&code->table.rows);
}

/* Without an error or a table, its code is walked by frame pointers. */
static void finish(struct stat_library *library, struct stat_code *code,
		   int error)
{
	if (!error && code->rules && stat_rules_are_stale(code->rules))
		error = ESTALE;
	if (!error && code->table.rows.count) {
		code->rows = stat_rows_get(&library->tables, &code->table.rows);
		if (!code->rows)
			error = ENOMEM;
		else if (code->rows->users == 1)
			library->added_bytes += stat_rows_bytes(code->rows);
	}
	if (error)
		stat_troubles_add(&library->troubles, code->path, error, false);
	stop_compiling(library, code);
	code->error = error;
	code->state = STAT_CODE_READY;
	hand_in(library, code);
}

static size_t cfi_bytes(const struct stat_code *code)
{
	return stat_rules_basis(code->rules)->bytes;
}

static void compile(struct stat_library *library, struct stat_code *code)
{
	if (stat_table_compile(&code->table, code->rules, RULES_PER_STEP)) {
		finish(library, code, errno);
	} else if (code->table.is_whole) {
		/* Without a cache, the next recording compiles it again. */
		if (cfi_bytes(code) >= CACHED_BYTES_MIN &&
		    !stat_rules_are_stale(code->rules))
			stat_table_save(&code->table, code->rules);
		finish(library, code, 0);
	}
}

static void finish_smallest(struct stat_library *library)
{
	struct stat_code *code = library->compiling[0];

	for (size_t i = 1; i < library->nr_compiling; i++)
		if (cfi_bytes(library->compiling[i]) < cfi_bytes(code))
			code = library->compiling[i];
	while (code->state == STAT_CODE_COMPILING)
		compile(library, code);
}

/* A JIT may keep its code in a file, which then is no ELF file. */
static bool is_from_jit(const struct stat_code *code, int error)
{
	return !code->identity.id_bytes && code->key.kind == STAT_CODE_FILE &&
	       (error == ENOEXEC || stat_path_may_hold_jit(code->path));
}

static void touch(struct stat_library *library, struct stat_code *code,
		  int32_t pid)
{
	struct stat_elf file;

	library->nr_held -= code->held_fd >= 0;
	if (stat_code_open(code, pid, library->source, library->source_context,
			   &file)) {
		finish(library, code, is_from_jit(code, errno) ? 0 : errno);
	} else if (!(code->rules = stat_rules_open(&file, code->path))) {
		finish(library, code, errno);
	} else if (stat_rules_machine(code->rules) != STAT_MACHINE) {
		finish(library, code, ENOEXEC);
	} else if (cfi_bytes(code) >= CACHED_BYTES_MIN &&
		   !stat_table_load(&code->table, code->rules)) {
		finish(library, code, 0);
	} else {
		if (library->nr_compiling == STAT_COMPILING_MAX)
			finish_smallest(library);
		library->compiling[library->nr_compiling++] = code;
		code->state = STAT_CODE_COMPILING;
	}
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
			   uint64_t offset, int32_t pid)
{
	const struct hwpmc_unwind_row *rows;
	uint32_t count;

	if (code->state == STAT_CODE_UNTOUCHED)
		touch(library, code, pid);
	if (code->state == STAT_CODE_COMPILING)
		return single_rule(library, code, offset);
	library->is_short |= code->is_refused;
	rows = rows_of(code, &count);
	return hwpmc_unwind_find(rows, count, offset);
}

bool stat_library_compile(struct stat_library *library)
{
	struct stat_code *code = library->compiling[0];

	if (!library->nr_compiling)
		return false;
	for (size_t i = 1; i < library->nr_compiling; i++)
		if (library->compiling[i]->demand > code->demand)
			code = library->compiling[i];
	compile(library, code);
	return library->nr_compiling;
}

static void free_code(struct stat_library *library, struct stat_code *code)
{
	take_back(library, code);
	end_loan(library, code);
	stop_compiling(library, code);
	stat_rows_put(library->tables, code->rows);
	if (!code->is_replaced)
		htab_remove_elt(library->codes, &code->key);
	TAILQ_REMOVE(&library->by_age, code, link);
	free(code);
}

static bool wants_room(const struct stat_library *library)
{
	return library->is_short && stat_now_ns() >= library->retry_ns;
}

bool stat_library_sweep_is_due(const struct stat_library *library)
{
	return library->nr_added >= SWEEP_CODES + library->sweep_after ||
	       library->added_bytes >= SWEEP_BYTES || wants_room(library);
}

void stat_library_mark(struct stat_library *library, struct stat_code *code)
{
	library->nr_marks++;
	code->marked = library->sweep;
	if (code->rows)
		code->rows->marked = library->sweep;
}

/* Most of the descriptors stay free for what is mapped before the next sweep. */
static void free_idle(struct stat_library *library, bool needs_room)
{
	size_t nr_idle = 0, nr_held = 0, bytes = 0;
	struct stat_code *code, *older;

	for (code = TAILQ_FIRST(&library->by_age); code; code = older) {
		struct stat_rows *rows = code->rows;
		size_t own_bytes = rows && rows->marked != library->sweep ?
					   stat_rows_bytes(rows) :
					   0;

		older = TAILQ_NEXT(code, link);
		if (code->marked == library->sweep)
			continue;
		if (code->is_replaced || code->is_refused ||
		    (needs_room && code->is_in_module) ||
		    nr_idle == IDLE_CODES_MAX ||
		    bytes + own_bytes > IDLE_BYTES_MAX ||
		    (code->held_fd >= 0 && ++nr_held > HELD_MAX / 4)) {
			free_code(library, code);
			continue;
		}
		nr_idle++;
		bytes += own_bytes;
		if (rows)
			rows->marked = library->sweep;
	}
}

/* What the module refuses now, it has no room for beside the tables in use. */
static void offer_refused(struct stat_library *library)
{
	struct stat_code *code;

	library->refused_bytes = SIZE_MAX;
	library->retry_ns = stat_now_ns() + RETRY_NS;
	TAILQ_FOREACH(code, &library->by_age, link)
	{
		if (code->is_refused)
			hand_in(library, code);
		if (!code->is_refused)
			continue;
		stat_troubles_add(&library->troubles, code->path, errno, true);
		library->refused_bytes = MIN(library->refused_bytes,
					     stat_rows_bytes(code->rows));
	}
	if (library->refused_bytes == SIZE_MAX)
		library->retry_ns = stat_now_ns() + SHORT_RETRY_NS;
	library->is_short = false;
}

void stat_library_sweep(struct stat_library *library)
{
	bool needs_room = wants_room(library);

	free_idle(library, needs_room);
	if (needs_room)
		offer_refused(library);
	/* A new code may get the address of one that was freed. */
	memset(library->recent, 0, sizeof(library->recent));
	library->sweep++;
	library->sweep_after = library->nr_marks / MARKS_PER_CODE;
	library->nr_marks = library->nr_added = library->added_bytes = 0;
}

void stat_library_init(struct stat_library *library, int device)
{
	library->device = device;
	library->sweep = 1;
	TAILQ_INIT(&library->by_age);
}

void stat_library_free(struct stat_library *library)
{
	struct stat_code *code, *older;

	/* The rings may have ended, and others may have the device by now. */
	library->device = -1;
	for (code = TAILQ_FIRST(&library->by_age); code; code = older) {
		older = TAILQ_NEXT(code, link);
		code->is_in_module = false;
		free_code(library, code);
	}
	if (library->codes)
		htab_delete(library->codes);
	if (library->tables)
		htab_delete(library->tables);
	stat_troubles_free(&library->troubles);
}
