// SPDX-License-Identifier: BSD-2-Clause
/* Tests which images enter the disk cache, and what a flood of them costs. */
#include <dirent.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/unit.h"
#include "libpmc/stat/base/vector.h"
#include "libpmc/stat/record/image_cache.h"

#define KIB	  1024
#define ID_BYTES  20
#define NO_PID	  0x7fffffff
#define SMALL	  (sizeof(struct image))
#define CACHE_DIR "hwpmc/images"

/* This is the smallest ELF file that has a build id. */
struct image {
	Elf64_Ehdr header;
	Elf64_Phdr segment;
	Elf64_Nhdr note;
	char owner[4];
	uint32_t id[ID_BYTES / 4];
};

int __wrap_pmc_log_open_image(struct pmc_log *log,
			      const struct hwpmc_record_map *map);

static struct stat_image_cache image_cache;
static int offered_fd = -1;
static char problem[512];

/* As the module does, this offers each file only once. */
int __wrap_pmc_log_open_image(struct pmc_log *log,
			      const struct hwpmc_record_map *map)
{
	int fd = offered_fd;

	(void)log;
	(void)map;
	offered_fd = -1;
	return fd;
}

static struct stat_identity identity_of(uint32_t number)
{
	uint32_t id[ID_BYTES / 4] = { number };

	return stat_identity_of_id(id, sizeof(id));
}

static int fill(int fd, uint32_t number, size_t bytes)
{
	const struct image image = {
		.header = { .e_ident = { 0x7f, 'E', 'L', 'F', ELFCLASS64,
					 ELFDATA2LSB, EV_CURRENT },
			    .e_type = ET_DYN,
			    .e_version = EV_CURRENT,
			    .e_phoff = offsetof(struct image, segment),
			    .e_phentsize = sizeof(Elf64_Phdr),
			    .e_phnum = 1 },
		.segment = { .p_type = PT_NOTE,
			     .p_offset = offsetof(struct image, note),
			     .p_filesz = sizeof(Elf64_Nhdr) + 4 + ID_BYTES,
			     .p_align = 4 },
		.note = { 4, ID_BYTES, NT_GNU_BUILD_ID },
		.owner = "GNU",
		.id = { number },
	};

	assert_int_equal(write(fd, &image, sizeof(image)), sizeof(image));
	assert_int_equal(ftruncate(fd, bytes), 0);
	return fd;
}

static uint64_t examine(struct hwpmc_record_map *map, uint32_t number, int fd)
{
	struct stat_identity identity = identity_of(number);
	struct stat status;
	uint64_t digest;

	assert_int_equal(fstat(fd, &status), 0);
	map->inode = status.st_ino;
	map->file_bytes = status.st_size;
	map->mtime_ns = stat_mtime_ns(&status);
	map->build_id_bytes = ID_BYTES;
	memcpy(map->build_id, identity.id, ID_BYTES);
	offered_fd = fd;
	digest = stat_image_cache_examine(&image_cache, NULL, map).digest;
	if (offered_fd >= 0)
		close(offered_fd);
	return digest;
}

/* Logs a mapping whose file and process are both gone. Returns its digest. */
static uint64_t map_gone(uint32_t number, size_t bytes, uint32_t flags)
{
	struct hwpmc_record_map *map =
		make_map(1, NO_PID, 0x1000, 0x1000, "/gone/library");

	map->flags = flags;
	return examine(map, number,
		       fill(memfd_create("image", 0), number, bytes));
}

static void sample_gone(uint64_t digest)
{
	stat_image_cache_save(&image_cache, digest, NO_PID, 0x1000);
}

static bool is_cached(uint32_t number)
{
	struct stat_identity identity = identity_of(number);

	return stat_cache_has(&identity, 1, false);
}

static void assert_readable(uint32_t number)
{
	struct stat_identity identity = identity_of(number);
	struct stat_elf file;

	assert_int_equal(stat_cache_open(&file, &identity), 0);
	stat_elf_close(&file);
}

static size_t count_files(const char *path, off_t *bytes)
{
	DIR *folder = opendir(path);
	const struct dirent *entry;
	struct stat status;
	size_t count = 0;

	*bytes = 0;
	assert_non_null(folder);
	while ((entry = readdir(folder))) {
		if (entry->d_name[0] == '.' ||
		    fstatat(dirfd(folder), entry->d_name, &status, 0))
			continue;
		count++;
		*bytes += status.st_size;
	}
	closedir(folder);
	return count;
}

static void keep_problem(void *unused, const struct pmcstat_limit *limit)
{
	(void)unused;
	snprintf(problem, sizeof(problem), "%s; %s", limit->problem,
		 limit->remedy);
}

static int set_up(void **state)
{
	char folder[] = "cache.XXXXXX", path[PATH_MAX];

	(void)state;
	setenv("HWPMC_CACHE_MB", "8", 1);
	return !mkdtemp(folder) || chdir(folder) ||
	       setenv("XDG_CACHE_HOME", getcwd(path, sizeof(path)), 1);
}

static int tear_down(void **state)
{
	(void)state;
	stat_image_cache_free(&image_cache);
	image_cache = (struct stat_image_cache){ 0 };
	return chdir("..");
}

/*
 * Half of the images were mapped before the recording, more than can be held
 * open.
 */
static void only_sampled_images_are_kept(void **state)
{
	uint64_t digests[600];
	off_t bytes;

	(void)state;
	for (uint32_t i = 0; i < STAT_COUNT(digests); i++)
		digests[i] = map_gone(i, SMALL, i % 2 * HWPMC_TASK_EXISTING);
	assert_int_equal(count_files(CACHE_DIR, &bytes), 0);
	for (uint32_t i = 0; i < STAT_COUNT(digests); i += 25) {
		sample_gone(digests[i]);
		assert_readable(i);
	}
	stat_image_cache_free(&image_cache);
	assert_int_equal(count_files(CACHE_DIR, &bytes), 24);
}

static void the_longest_unused_images_are_dropped(void **state)
{
	off_t bytes;

	(void)state;
	for (uint32_t i = 0; i < 40; i++) {
		sample_gone(map_gone(i, 600 * KIB, 0));
		assert_readable(0);
		count_files(CACHE_DIR, &bytes);
		assert_in_range(bytes, 1, 8 * KIB * KIB);
		/* The times of files advance with the kernel's tick. */
		usleep(11000);
	}
	for (uint32_t i = 1; i < 26; i++)
		assert_false(is_cached(i));
	for (uint32_t i = 30; i < 40; i++)
		assert_true(is_cached(i));
}

static void each_sample_of_an_image_is_a_use(void **state)
{
	uint64_t hot = map_gone(0, 600 * KIB, 0);

	(void)state;
	for (uint32_t i = 1; i < 20; i++) {
		sample_gone(hot);
		sample_gone(map_gone(i, 600 * KIB, 0));
		/* A use is noted once a second at most. */
		usleep(i == 10 ? 1100000 : 11000);
	}
	assert_false(is_cached(1));
	assert_true(is_cached(0));
}

static void an_image_over_the_limit_is_told(void **state)
{
	const struct stat_warning_sink sink = { keep_problem, NULL };

	(void)state;
	sample_gone(map_gone(1, 3 * KIB * KIB, 0));
	sample_gone(map_gone(2, 9 * KIB * KIB, 0));
	assert_true(is_cached(1));
	assert_false(is_cached(2));
	stat_image_cache_warn(&image_cache, &sink);
	assert_non_null(strstr(problem, "/gone/library"));
	assert_non_null(strstr(problem, "HWPMC_CACHE_MB"));
}

static void an_overwritten_copy_is_never_saved(void **state)
{
	uint64_t digests[10];

	(void)state;
	for (uint32_t i = 0; i < STAT_COUNT(digests); i++)
		digests[i] = map_gone(i, 600 * KIB, 0);
	for (uint32_t i = 0; i < STAT_COUNT(digests); i++) {
		sample_gone(digests[i]);
		assert_int_equal(is_cached(i), i >= 7);
		if (i >= 7)
			assert_readable(i);
	}
}

/* Maps an image in this process, and logs it under another path. */
static uint64_t map_here(uint32_t number, const char *logged, void **address)
{
	int fd = fill(open("library", O_RDWR | O_CREAT, 0600), number, SMALL);

	*address = mmap(NULL, SMALL, PROT_READ, MAP_PRIVATE, fd, 0);
	assert_ptr_not_equal(*address, MAP_FAILED);
	return examine(make_map(1, getpid(), (uintptr_t)*address, SMALL,
				logged),
		       number, fd);
}

/*
 * The image's copy in the spool is overwritten, and two processes that map it
 * end.
 */
static void lose_and_find(bool has_id)
{
	int fd = fill(open("library", O_RDWR | O_CREAT, 0600), 99, SMALL);
	void *address = mmap(NULL, SMALL, PROT_READ, MAP_PRIVATE, fd, 0);
	struct stat_identity identity = identity_of(99);
	const Elf64_Nhdr no_note = { 0 };
	struct stat status;

	if (!has_id)
		assert_int_equal(pwrite(fd, &no_note, sizeof(no_note),
					offsetof(struct image, note)),
				 sizeof(no_note));
	assert_int_equal(fstat(fd, &status), 0);
	offered_fd = fd;
	for (int run = 0; run < 3; run++) {
		int32_t pid = run < 2 ? NO_PID - run : getpid();
		struct hwpmc_record_map *map = make_map(
			1, pid, (uintptr_t)address, SMALL, "/in/a/container");
		struct stat_examined_image examined;

		map->inode = status.st_ino;
		map->file_bytes = status.st_size;
		map->mtime_ns = stat_mtime_ns(&status);
		map->build_id_bytes = has_id * ID_BYTES;
		memcpy(map->build_id, identity.id, map->build_id_bytes);
		examined = stat_image_cache_examine(&image_cache, NULL, map);
		assert_int_not_equal(examined.digest, 0);
		for (uint32_t i = 0; i < 10; i++)
			map_gone(i, 600 * KIB, 0);
		stat_image_cache_save(&image_cache, examined.digest, pid,
				      (uintptr_t)address);
		assert_int_equal(stat_cache_has(&examined.identity, 1, false),
				 run == 2);
	}
}

static void a_lost_image_is_taken_from_a_later_process(void **state)
{
	(void)state;
	lose_and_find(true);
}

static void so_is_one_without_a_build_id(void **state)
{
	(void)state;
	lose_and_find(false);
}

static void the_last_of_100000_images_fares_as_the_first(void **state)
{
	const struct rlimit few = { 200, 200 };
	size_t early_bytes = 0;
	uint64_t digest, old;
	void *address;
	off_t bytes;

	(void)state;
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &few), 0);
	old = map_here(UINT32_MAX, "/in/a/container", &address);
	for (uint32_t i = 0; i < 100000; i++) {
		digest = map_gone(i, SMALL, i % 2 * HWPMC_TASK_EXISTING);
		if (i % 1000 == 999) {
			sample_gone(digest);
			assert_readable(i);
		}
		if (i == 30000)
			early_bytes = mallinfo2().uordblks;
	}
	assert_in_range(mallinfo2().uordblks, 0, early_bytes + 512 * KIB);
	assert_int_equal(count_files(CACHE_DIR, &bytes), 100);
	stat_image_cache_save(&image_cache, old, getpid(), (uintptr_t)address);
	assert_readable(UINT32_MAX);
}

static void a_file_deleted_after_its_mapping_is_saved(void **state)
{
	struct stat_identity identity = identity_of(7);
	char path[PATH_MAX + 8], folder[PATH_MAX];
	struct stat_elf file;
	void *address;

	(void)state;
	/* Only root can open a deleted library through /proc. */
	if (geteuid())
		skip();
	snprintf(path, sizeof(path), "%s/library",
		 getcwd(folder, sizeof(folder)));
	assert_int_equal(map_here(7, path, &address), 0);
	assert_int_equal(stat_image_cache_open(&image_cache, &identity, &file),
			 0);
	stat_elf_close(&file);
	assert_false(is_cached(7));
	unlink(path);
	assert_int_equal(stat_image_cache_open(&image_cache, &identity, &file),
			 0);
	stat_elf_close(&file);
	assert_readable(7);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(only_sampled_images_are_kept),
		TEST(the_longest_unused_images_are_dropped),
		TEST(each_sample_of_an_image_is_a_use),
		TEST(an_image_over_the_limit_is_told),
		TEST(an_overwritten_copy_is_never_saved),
		TEST(a_lost_image_is_taken_from_a_later_process),
		TEST(so_is_one_without_a_build_id),
		TEST(a_file_deleted_after_its_mapping_is_saved),
		TEST(the_last_of_100000_images_fares_as_the_first),
	};

	unsetenv("SUDO_UID");
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
