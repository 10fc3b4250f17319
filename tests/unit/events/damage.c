// SPDX-License-Identifier: BSD-2-Clause
/*
 * A damaged table file is refused, and takes nothing else with it. The library
 * maps the file once, so each case runs in a process of its own.
 */
#include "lib/events.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "event/sources/table_format.h"

enum outcome {
	RIGHT = 10,
	REFUSED,
	WRONG
};

/* A copy of the file, and the parts that Zen 2's lookups read. */
static struct {
	int fd;
	size_t bytes;
	struct pmc_table_header *header;
	struct pmc_table_model *model;
	char *section;
} copy;

static enum outcome look_up(void)
{
	struct pmc_event_resolution resolution;
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", copy.fd);
	setenv("HWPMC_EVENTS", path, 1);
	if (!resolves(ZEN2, "instructions", &resolution))
		return WRONG;
	if (resolves(ZEN2, "ex_ret_brn", &resolution))
		return resolution.encodings[0].config == 0xc2 ? RIGHT : WRONG;
	return strstr(pmc_last_error(), "are damaged") ? REFUSED : WRONG;
}

static void expect(enum outcome outcome)
{
	pid_t child = fork();
	int status;

	if (!child)
		_exit(look_up());
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, W_EXITCODE(outcome, 0));
}

static int make_copy(void **state)
{
	int fd = open(getenv("HWPMC_EVENTS") ?: "", O_RDONLY);
	struct stat status;

	(void)state;
	assert_int_equal(fstat(fd, &status), 0);
	copy.bytes = status.st_size;
	copy.fd = memfd_create("events", 0);
	assert_int_equal(ftruncate(copy.fd, copy.bytes), 0);
	copy.header = mmap(NULL, copy.bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
			   copy.fd, 0);
	assert_int_equal(read(fd, copy.header, copy.bytes), copy.bytes);
	close(fd);
	copy.model = (void *)(copy.header + 1);
	while (!strstr(copy.model->pattern, "AuthenticAMD-23-[[:xdigit:]]+"))
		copy.model++;
	copy.section = (char *)copy.header + le32toh(copy.model->offset);
	expect(RIGHT);
	return 0;
}

static void flip(void *start, size_t byte, int bit)
{
	((char *)start)[byte] ^= 1 << bit;
	expect(REFUSED);
	((char *)start)[byte] ^= 1 << bit;
}

static void sign(bool section_too)
{
	if (section_too)
		copy.model->checksum = htole64(pmc_table_checksum(
			copy.section, le32toh(copy.model->bytes)));
	copy.header->checksum = htole64(pmc_table_checksum(
		copy.header + 1,
		le32toh(copy.header->nr_models) * sizeof(*copy.model)));
}

/* Changes a field, and makes the checksums agree with the change. */
static void forge(uint32_t *field, uint32_t value)
{
	bool in_section = (char *)field >= copy.section;
	uint32_t saved = *field;

	*field = htole32(value);
	sign(in_section);
	expect(REFUSED);
	*field = saved;
	sign(true);
	expect(RIGHT);
}

static void flipped_bits(void **state)
{
	unsigned int seed = 1;

	(void)state;
	for (size_t i = 0; i < sizeof(*copy.header); i++)
		flip(copy.header, i, i % 8);
	for (int i = 0; i < 20; i++) {
		flip(copy.model, rand_r(&seed) % sizeof(*copy.model), i % 8);
		flip(copy.section, rand_r(&seed) % le32toh(copy.model->bytes),
		     i % 8);
	}
}

static void forged_offsets(void **state)
{
	struct pmc_table_entry *entry = (void *)copy.section;
	uint32_t bytes = le32toh(copy.model->bytes);

	(void)state;
	forge(&copy.model->offset, 0xfffffff8);
	forge(&copy.model->offset, le32toh(copy.model->offset) + 1);
	forge(&copy.model->bytes, 0xfffffff8);
	forge(&copy.model->nr_entries, bytes / sizeof(*entry) + 1);
	forge(&entry->name, bytes);
	forge(&entry->description, UINT32_MAX);
	forge(&entry->long_description, bytes);
	forge(&entry->topic, bytes);
	forge(&entry->unit, bytes);
	forge(&entry->core_type, 32);
	forge((uint32_t *)(copy.section + bytes) - 1, 0x41414141);
}

static void cut_short(void **state)
{
	const size_t sizes[] = { copy.bytes - 1, 4096, sizeof(*copy.header), 1,
				 0 };

	(void)state;
	for (size_t i = 0; i < PMC_ARRAY_SIZE(sizes); i++) {
		assert_int_equal(ftruncate(copy.fd, sizes[i]), 0);
		expect(REFUSED);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(flipped_bits),
		cmocka_unit_test(forged_offsets),
		cmocka_unit_test(cut_short),
	};

	use_tables();
	return !!cmocka_run_group_tests(tests, make_copy, NULL);
}
