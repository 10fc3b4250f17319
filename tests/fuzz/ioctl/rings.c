// SPDX-License-Identifier: BSD-2-Clause
/*
 * The fuzzer's operations that map the device, read its rings, and scribble on
 * them.
 */
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>

#include "fuzz.h"

#define READ_WRITE (PROT_READ | PROT_WRITE)

struct mapping {
	struct hwpmc_ring_page *page;
	uint32_t bytes;
};

/* Indexed by CPU, or nearly. A mapping may outlive its rings. */
static struct mapping mappings[4];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* A forked child has none of the mappings. */
void rings_forget(void)
{
	memset(mappings, 0, sizeof(mappings));
	pthread_mutex_init(&lock, NULL);
}

static void *map_device(size_t bytes, int protection, int flags, uint32_t page)
{
	void *address;

	faults_begin();
	address = mmap(NULL, bytes, protection, flags, DEVICE_FD,
		       (off_t)page * PAGE);
	faults_end();
	if (address == MAP_FAILED)
		return NULL;
	REQUIRE(self.owner && flags & MAP_SHARED && !(protection & PROT_EXEC));
	REQUIRE(page != HWPMC_PAGE_SELF ||
		(bytes == PAGE && !(protection & PROT_WRITE)));
	return address;
}

static enum outcome replace(uint32_t slot, struct mapping fresh)
{
	struct mapping old;

	pthread_mutex_lock(&lock);
	old = mappings[slot];
	mappings[slot] = fresh;
	pthread_mutex_unlock(&lock);
	if (!old.page)
		return SKIPPED;
	REQUIRE(!munmap(old.page, old.bytes));
	return SUCCEEDED;
}

static enum outcome map_wrongly(void)
{
	size_t bytes = ONE_OF(LOAD(self.map_bytes), PAGE, 2 * PAGE, 1 << 24);
	int protection = below(8), flags = ONE_OF(MAP_SHARED, MAP_PRIVATE);
	void *address =
		map_device(bytes, protection, flags, ONE_OF(0, 1, awkward()));

	if (!address)
		return REFUSED;
	REQUIRE(!munmap(address, bytes));
	return SUCCEEDED;
}

enum outcome do_map_ring(void)
{
	struct mapping fresh = { .bytes = LOAD(self.map_bytes) };
	uint32_t cpu = below(self.info.nr_cpus);

	if (one_in(3))
		return map_wrongly();
	fresh.page = map_device(fresh.bytes, READ_WRITE, MAP_SHARED,
				HWPMC_PAGE_RING(cpu));
	if (!fresh.page)
		return REFUSED;
	replace(cpu % COUNT_OF(mappings), fresh);
	return SUCCEEDED;
}

enum outcome do_unmap(void)
{
	return replace(below(COUNT_OF(mappings)), (struct mapping){ 0 });
}

enum outcome do_map_self(void)
{
	struct hwpmc_self_page *page =
		map_device(PAGE, PROT_READ, MAP_SHARED, HWPMC_PAGE_SELF);

	if (!page)
		return REFUSED;
	REQUIRE(page->enabled <= 1);
	REQUIRE(mprotect(page, PAGE, READ_WRITE));
	REQUIRE(!munmap(page, PAGE));
	return SUCCEEDED;
}

/* Splits, copies and punches a mapping, each of which counts references. */
enum outcome do_reshape(void)
{
	uint32_t bytes = LOAD(self.map_bytes);
	char *ring = map_device(bytes, READ_WRITE, MAP_SHARED,
				HWPMC_PAGE_RING(below(self.info.nr_cpus)));
	void *copy;

	if (!ring)
		return REFUSED;
	REQUIRE(mprotect(ring, bytes, PROT_READ | PROT_EXEC));
	REQUIRE(madvise(ring, bytes, MADV_DOFORK));
	REQUIRE(mremap(ring, bytes, 2 * bytes, MREMAP_MAYMOVE) == MAP_FAILED);
	copy = mremap(ring, 0, PAGE, MREMAP_MAYMOVE);
	if (copy != MAP_FAILED)
		REQUIRE(!munmap(copy, PAGE));
	if (one_in(2))
		mprotect(ring + PAGE, PAGE, PROT_READ);
	if (one_in(2))
		madvise(ring, PAGE, MADV_DONTNEED);
	if (one_in(2))
		REQUIRE(mmap(ring + PAGE, PAGE, PROT_NONE,
			     MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1,
			     0) != MAP_FAILED);
	REQUIRE(!munmap(ring, bytes));
	return SUCCEEDED;
}

enum outcome do_poll(void)
{
	struct pollfd watch = { .fd = DEVICE_FD, .events = POLLIN };

	if (poll(&watch, 1, one_in(50)) < 0)
		return REFUSED;
	REQUIRE(!(watch.revents & POLLERR) == self.owner);
	return watch.revents & POLLIN ? SUCCEEDED : REFUSED;
}

static void check_sample(const struct hwpmc_record_sample *sample)
{
	const uint64_t *frames =
		(const void *)((const char *)sample + sample->frames_offset);
	uint32_t count = sample->nr_kernel + sample->nr_user;

	REQUIRE(count && count <= HWPMC_DEPTH_MAX);
	REQUIRE(HWPMC_RECORD_LENGTH(sample->record.header) ==
		sample->frames_offset + count * sizeof(*frames));
	REQUIRE(self.was_privileged ||
		(!sample->nr_kernel && !(frames[0] >> 63)));
	tally(KIND_sample_read, SUCCEEDED);
}

/* Checks one record, keeps what it names, and returns its length. */
static uint32_t learn(const void *record, uint32_t room)
{
	uint32_t header = ((const struct hwpmc_record *)record)->header;
	uint32_t length = HWPMC_RECORD_LENGTH(header);
	const struct hwpmc_record_map *map = record;

	REQUIRE(header >> 24 == HWPMC_RECORD_MAGIC);
	REQUIRE(length && length % 8 == 0 && length <= room);
	switch (HWPMC_RECORD_TYPE(header)) {
	case HWPMC_RECORD_SAMPLE:
		check_sample(record);
		break;
	case HWPMC_RECORD_MAP:
		REQUIRE(map->path_offset < length &&
			!((const char *)record)[length - 1]);
		if (map->image)
			pool_add(&self.images, map->image);
		break;
	case HWPMC_RECORD_LOST:
		tally(KIND_loss_read, SUCCEEDED);
		break;
	case HWPMC_RECORD_REGISTERS:
		tally(KIND_capture_read, SUCCEEDED);
		break;
	}
	return length;
}

void learn_from(const void *records, uint32_t bytes)
{
	for (uint32_t at = 0; at < bytes;)
		at += learn((const char *)records + at, bytes - at);
}

static enum outcome drain(struct hwpmc_ring_page *page, uint32_t data_bytes)
{
	uint32_t head = LOAD(page->head), tail = page->tail;

	if (head == tail)
		return REFUSED;
	REQUIRE(self.scribbles || head - tail <= data_bytes);
	while (!self.scribbles && tail != head) {
		uint32_t offset = tail % data_bytes, room = data_bytes - offset;

		tail += learn((char *)page + PAGE + offset,
			      room < head - tail ? room : head - tail);
	}
	SWAP(page->tail, head);
	return SUCCEEDED;
}

static enum outcome scribble(struct hwpmc_ring_page *page, uint32_t data_bytes)
{
	uint32_t *words = (uint32_t *)page, value = awkward();
	uint32_t *place =
		&words[ONE_OF(offsetof(struct hwpmc_ring_page, tail) / 4,
			      offsetof(struct hwpmc_ring_page, tail) / 4,
			      offsetof(struct hwpmc_ring_page, head) / 4,
			      below(3), below((PAGE + data_bytes) / 4))];

	*place = one_in(2) ? value : page->head - value;
	return SUCCEEDED;
}

static enum outcome with_a_ring(enum outcome (*action)(struct hwpmc_ring_page *,
						       uint32_t))
{
	struct mapping *mapping =
		&mappings[below(self.info.nr_cpus) % COUNT_OF(mappings)];
	enum outcome outcome = SKIPPED;

	pthread_mutex_lock(&lock);
	if (mapping->page)
		outcome = action(mapping->page, mapping->bytes - PAGE);
	pthread_mutex_unlock(&lock);
	return outcome;
}

enum outcome do_drain(void)
{
	return with_a_ring(drain);
}

enum outcome do_scribble(void)
{
	return self.scribbles ? with_a_ring(scribble) : SKIPPED;
}
