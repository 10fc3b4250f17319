// SPDX-License-Identifier: BSD-2-Clause
/*
 * Compiles unwind tables, shares them with the module, and frees them.
 *
 * An image lasts while some process maps it. After that it is idle, and is kept
 * for a while because programs are run again. When it is freed, the module
 * drops its copy of the table, so a process that maps the file later starts
 * with captures.
 */
#include "table_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "../base/clock.h"
#include "../cfi/machine.h"

#define HELD_MAX       256
#define RULES_PER_STEP 512
/* With less CFI than this, compiling is quicker than reading the disk cache. */
#define CACHED_BYTES_MIN 4096

/*
 * This keeps a compiler and its libraries between one source file and the next.
 */
#define IDLE_IMAGES_MAX 512
#define IDLE_BYTES_MAX	(32 << 20)

/* A sweep is due after this many new images, or bytes of new tables. */
#define SWEEP_IMAGES	128
#define SWEEP_BYTES	(8 << 20)
#define MARKS_PER_IMAGE 256

/*
 * The least time between two attempts to make room in the module. The short one
 * applies if the module accepted every table after the last attempt.
 */
#define RETRY_NS       NS_PER_SECOND
#define SHORT_RETRY_NS (NS_PER_SECOND / 100)

/*
 * This is the table of an image whose own could not be made. It ends the walk.
 * With no rows at all, the module would follow frame pointers, and might skip
 * frames.
 */
static const struct hwpmc_unwind_row unknown_row = { 0, HWPMC_RULE_UNKNOWN };

static const struct hwpmc_unwind_row *
rows_of(const struct stat_unwind_image *image, uint32_t *count)
{
	if (image->rows) {
		*count = image->rows->count;
		return image->rows->rows;
	}
	*count = image->error ? 1 : 0;
	return &unknown_row;
}

static int request_table(const struct stat_table_cache *cache,
			 const struct stat_unwind_image *image, uint32_t flags)
{
	struct hwpmc_unwind_table request = {
		.size = sizeof(request),
		.image = image->key.kind == STAT_UNWIND_VDSO ?
				 HWPMC_IMAGE_VDSO :
				 0,
		.machine = STAT_MACHINE,
		.file = image->key.file,
		.flags = flags,
	};

	if (!flags)
		request.rows = (uintptr_t)rows_of(image, &request.nr_rows);
	return pmc_rings_unwind_table(cache->pipeline->rings, &request);
}

/* A table that the module refuses still serves to finish its captures. */
static void give_to_module(struct stat_table_cache *cache,
			   struct stat_unwind_image *image)
{
	if (image->is_replaced)
		return;
	/*
	 * A refusal is slow, since the module first waits for memory to be
	 * freed.
	 */
	if (stat_rows_bytes(image->rows) >= cache->refused_bytes &&
	    stat_now_ns() < cache->retry_ns)
		errno = EDQUOT;
	else
		image->is_in_module = !request_table(cache, image, 0);
	image->is_refused = !image->is_in_module &&
			    (errno == EDQUOT || errno == ENOMEM);
	cache->is_module_full |= image->is_refused;
}

static void drop_from_module(const struct stat_table_cache *cache,
			     struct stat_unwind_image *image)
{
	if (image->is_in_module)
		request_table(cache, image, HWPMC_UNWIND_F_DROP);
	image->is_in_module = image->is_refused = false;
}

static struct stat_unwind_image_key key_of(const struct hwpmc_record_map *map)
{
	if (pmclog_text_of(map, map->path_offset)[0] == '/')
		return (struct stat_unwind_image_key){
			.file = { map->inode, map->file_bytes, map->mtime_ns,
				  map->device, map->generation },
			.kind = STAT_UNWIND_FILE,
		};
	return (struct stat_unwind_image_key){
		.kind = map->image == HWPMC_IMAGE_VDSO ? STAT_UNWIND_VDSO :
							 STAT_UNWIND_ANONYMOUS
	};
}

static struct stat_unwind_image *add_image(
	struct stat_table_cache *cache, const struct stat_unwind_image_key *key,
	const struct hwpmc_record_map *map)
{
	const char *path = pmclog_text_of(map, map->path_offset);
	size_t path_bytes = strlen(path) + 1;
	struct stat_unwind_image *image =
		calloc(1, sizeof(*image) + path_bytes);

	if (!image)
		return NULL;
	image->key = *key;
	if (STAT_HASHMAP_ADD(&cache->images, &image->key, image)) {
		free(image);
		return NULL;
	}
	image->identity = stat_identity_of_map(map);
	image->held_fd = -1;
	if (key->kind == STAT_UNWIND_ANONYMOUS)
		image->state = STAT_UNWIND_READY;
	memcpy(image->path, path, path_bytes);
	TAILQ_INSERT_HEAD(&cache->by_age, image, link);
	cache->nr_added++;
	return image;
}

/*
 * Returns whether a new mapping needs a new image despite its equal key. A file
 * can be rewritten and keep its size and time. Also, a file that could not be
 * opened for an earlier process may be within reach for this one.
 */
static bool is_outdated(const struct stat_unwind_image *image,
			const struct hwpmc_record_map *map)
{
	struct stat_identity identity = stat_identity_of_map(map);

	return (image->error && image->error != ENOEXEC) ||
	       (identity.id_bytes && image->identity.id_bytes &&
		memcmp(&identity, &image->identity, sizeof(identity)));
}

struct stat_unwind_image *stat_table_cache_get(
	struct stat_table_cache *cache, const struct hwpmc_record_map *map)
{
	struct stat_unwind_image_key key = key_of(map);
	struct stat_unwind_image *image =
		STAT_HASHMAP_FIND(&cache->images, &key);

	if (image && is_outdated(image, map)) {
		drop_from_module(cache, image);
		STAT_HASHMAP_REMOVE(&cache->images, &key);
		image->is_replaced = true;
		image = NULL;
	}
	if (!image)
		return add_image(cache, &key, map);
	TAILQ_REMOVE(&cache->by_age, image, link);
	TAILQ_INSERT_HEAD(&cache->by_age, image, link);
	return image;
}

/*
 * The module offers each file only at its first mapping. Telling it to forget
 * the file makes it offer the file again, for the image that will replace this
 * one.
 */
static void release_file(struct stat_table_cache *cache,
			 struct stat_unwind_image *image)
{
	if (image->held_fd >= 0) {
		close(image->held_fd);
		cache->nr_held--;
	}
	if (image->lent_image && !cache->pipeline->is_closing)
		pmc_rings_forget_image(cache->pipeline->rings,
				       image->lent_image);
}

void stat_table_cache_hold(struct stat_table_cache *cache,
			   struct stat_unwind_image *image, uint32_t number,
			   int fd)
{
	if (image->key.kind != STAT_UNWIND_FILE)
		return;
	image->lent_image = number;
	if (image->state != STAT_UNWIND_UNTOUCHED || image->held_fd >= 0 ||
	    cache->nr_held == HELD_MAX)
		return;
	image->held_fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	cache->nr_held += image->held_fd >= 0;
}

static void stop_compiling(struct stat_table_cache *cache,
			   struct stat_unwind_image *image)
{
	for (size_t i = 0; i < cache->nr_compiling; i++)
		if (cache->compiling[i] == image)
			cache->compiling[i] =
				cache->compiling[--cache->nr_compiling];
	stat_rules_close(image->rules);
	image->rules = NULL;
	stat_vector_free(&image->table.rows);
}

/*
 * An image that ends with neither an error nor rows is walked by frame
 * pointers.
 */
static void finish_table(struct stat_table_cache *cache,
			 struct stat_unwind_image *image, int error)
{
	if (!error && image->rules && stat_rules_are_stale(image->rules))
		error = ESTALE;
	if (!error && image->table.rows.count) {
		image->rows = stat_rows_get(&cache->tables, &image->table.rows);
		if (!image->rows)
			error = ENOMEM;
		else if (image->rows->users == 1)
			cache->added_bytes += stat_rows_bytes(image->rows);
	}
	if (error)
		stat_table_errors_add(&cache->errors, image->path, error,
				      false);
	stop_compiling(cache, image);
	image->error = error;
	image->state = STAT_UNWIND_READY;
	give_to_module(cache, image);
}

static size_t cfi_bytes(const struct stat_unwind_image *image)
{
	return stat_rules_inputs(image->rules)->bytes;
}

static void compile(struct stat_table_cache *cache,
		    struct stat_unwind_image *image)
{
	if (stat_table_compile(&image->table, image->rules, RULES_PER_STEP)) {
		finish_table(cache, image, errno);
	} else if (image->table.is_whole) {
		/*
		 * If saving fails, the next recording compiles the table again.
		 */
		if (cfi_bytes(image) >= CACHED_BYTES_MIN &&
		    !stat_rules_are_stale(image->rules))
			stat_table_save(&image->table, image->rules);
		finish_table(cache, image, 0);
	}
}

static void finish_smallest(struct stat_table_cache *cache)
{
	struct stat_unwind_image *image = cache->compiling[0];

	for (size_t i = 1; i < cache->nr_compiling; i++)
		if (cfi_bytes(cache->compiling[i]) < cfi_bytes(image))
			image = cache->compiling[i];
	while (image->state == STAT_UNWIND_COMPILING)
		compile(cache, image);
}

/*
 * A JIT may keep its code in a file. That it is no ELF file is then no error.
 */
static bool is_from_jit(const struct stat_unwind_image *image, int error)
{
	return !image->identity.id_bytes &&
	       image->key.kind == STAT_UNWIND_FILE &&
	       (error == ENOEXEC || stat_path_may_hold_jit(image->path));
}

static void start_table(struct stat_table_cache *cache,
			struct stat_unwind_image *image, int32_t pid)
{
	struct stat_elf file;

	cache->nr_held -= image->held_fd >= 0;
	if (stat_unwind_image_open(image, pid, cache->source,
				   cache->source_context, &file)) {
		finish_table(cache, image,
			     is_from_jit(image, errno) ? 0 : errno);
	} else if (!(image->rules = stat_rules_open(&file, image->path))) {
		finish_table(cache, image, errno);
	} else if (stat_rules_machine(image->rules) != STAT_MACHINE) {
		finish_table(cache, image, ENOEXEC);
	} else if (cfi_bytes(image) >= CACHED_BYTES_MIN &&
		   !stat_table_load(&image->table, image->rules)) {
		finish_table(cache, image, 0);
	} else {
		if (cache->nr_compiling == STAT_COMPILING_MAX)
			finish_smallest(cache);
		cache->compiling[cache->nr_compiling++] = image;
		image->state = STAT_UNWIND_COMPILING;
	}
}

static uint32_t single_rule(struct stat_table_cache *cache,
			    struct stat_unwind_image *image, uint64_t offset)
{
	struct stat_recent_rule *recent =
		&cache->recent[offset % STAT_RECENT_RULES];

	image->demand++;
	if (recent->image != image || recent->offset != offset)
		*recent = (struct stat_recent_rule){
			image, offset, stat_rules_find(image->rules, offset)
		};
	return recent->rule;
}

uint32_t stat_table_cache_rule(struct stat_table_cache *cache,
			       struct stat_unwind_image *image, uint64_t offset,
			       int32_t pid)
{
	const struct hwpmc_unwind_row *rows;
	uint32_t count;

	if (image->state == STAT_UNWIND_UNTOUCHED)
		start_table(cache, image, pid);
	if (image->state == STAT_UNWIND_COMPILING)
		return single_rule(cache, image, offset);
	cache->is_module_full |= image->is_refused;
	rows = rows_of(image, &count);
	return hwpmc_unwind_find(rows, count, offset);
}

bool stat_table_cache_compile(struct stat_table_cache *cache)
{
	struct stat_unwind_image *image = cache->compiling[0];

	if (!cache->nr_compiling)
		return false;
	for (size_t i = 1; i < cache->nr_compiling; i++)
		if (cache->compiling[i]->demand > image->demand)
			image = cache->compiling[i];
	compile(cache, image);
	return cache->nr_compiling;
}

static void free_image(struct stat_table_cache *cache,
		       struct stat_unwind_image *image)
{
	drop_from_module(cache, image);
	release_file(cache, image);
	stop_compiling(cache, image);
	stat_rows_put(&cache->tables, image->rows);
	if (!image->is_replaced)
		STAT_HASHMAP_REMOVE(&cache->images, &image->key);
	TAILQ_REMOVE(&cache->by_age, image, link);
	free(image);
}

static bool wants_room(const struct stat_table_cache *cache)
{
	return cache->is_module_full && stat_now_ns() >= cache->retry_ns;
}

bool stat_table_cache_sweep_is_due(const struct stat_table_cache *cache)
{
	return cache->nr_added >= SWEEP_IMAGES + cache->sweep_after ||
	       cache->added_bytes >= SWEEP_BYTES || wants_room(cache);
}

void stat_table_cache_mark(struct stat_table_cache *cache,
			   struct stat_unwind_image *image)
{
	cache->nr_marks++;
	image->marked = cache->sweep;
	if (image->rows)
		image->rows->marked = cache->sweep;
}

/*
 * Frees the unmarked images that exceed the limits for idle ones. Idle images
 * keep at most a quarter of HELD_MAX, which leaves the rest for those that are
 * mapped before the next sweep.
 */
static void free_idle(struct stat_table_cache *cache, bool needs_room)
{
	size_t nr_idle = 0, nr_held = 0, bytes = 0;
	struct stat_unwind_image *image, *older;

	for (image = TAILQ_FIRST(&cache->by_age); image; image = older) {
		struct stat_rows *rows = image->rows;
		size_t own_bytes = rows && rows->marked != cache->sweep ?
					   stat_rows_bytes(rows) :
					   0;

		older = TAILQ_NEXT(image, link);
		if (image->marked == cache->sweep)
			continue;
		if (image->is_replaced || image->is_refused ||
		    (needs_room && image->is_in_module) ||
		    nr_idle == IDLE_IMAGES_MAX ||
		    bytes + own_bytes > IDLE_BYTES_MAX ||
		    (image->held_fd >= 0 && ++nr_held > HELD_MAX / 4)) {
			free_image(cache, image);
			continue;
		}
		nr_idle++;
		bytes += own_bytes;
		if (rows)
			rows->marked = cache->sweep;
	}
}

/*
 * Offers the refused tables again, after the idle ones have been dropped. If
 * one is still refused, the tables in use fill the module, and the user should
 * be told.
 */
static void offer_refused(struct stat_table_cache *cache)
{
	struct stat_unwind_image *image;

	cache->refused_bytes = SIZE_MAX;
	cache->retry_ns = stat_now_ns() + RETRY_NS;
	TAILQ_FOREACH(image, &cache->by_age, link)
	{
		if (image->is_refused)
			give_to_module(cache, image);
		if (!image->is_refused)
			continue;
		stat_table_errors_add(&cache->errors, image->path, errno, true);
		cache->refused_bytes =
			MIN(cache->refused_bytes, stat_rows_bytes(image->rows));
	}
	if (cache->refused_bytes == SIZE_MAX)
		cache->retry_ns = stat_now_ns() + SHORT_RETRY_NS;
	cache->is_module_full = false;
}

void stat_table_cache_sweep(struct stat_table_cache *cache)
{
	bool needs_room = wants_room(cache);

	free_idle(cache, needs_room);
	if (needs_room)
		offer_refused(cache);
	/* A new image may get the address of one that was freed. */
	memset(cache->recent, 0, sizeof(cache->recent));
	cache->sweep++;
	cache->sweep_after = cache->nr_marks / MARKS_PER_IMAGE;
	cache->nr_marks = cache->nr_added = cache->added_bytes = 0;
}

void stat_table_cache_init(struct stat_table_cache *cache,
			   const struct stat_pipeline *pipeline)
{
	cache->pipeline = pipeline;
	cache->sweep = 1;
	TAILQ_INIT(&cache->by_age);
}

void stat_table_cache_free(struct stat_table_cache *cache)
{
	struct stat_unwind_image *image, *older;

	for (image = TAILQ_FIRST(&cache->by_age); image; image = older) {
		older = TAILQ_NEXT(image, link);
		image->is_in_module = false;
		free_image(cache, image);
	}
	stat_hashmap_free(&cache->images);
	stat_hashmap_free(&cache->tables);
	stat_table_errors_free(&cache->errors);
}
