// SPDX-License-Identifier: BSD-2-Clause
/*
 * The ring reader. It maps each CPU's ring, and merges their records by time
 * with a queue of the library's own records. Records are returned in place,
 * without copying.
 */
#include "rings.h"
#include "owner.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

/* A CPU's ring, or the queue, which is like a ring that never wraps. */
struct source {
	struct hwpmc_ring_page *page; /* NULL for the queue */
	const char *data;
	uint32_t mask;
	uint32_t tail;
	uint32_t head;
	uint32_t batch_bytes; /* unread bytes that belong to the batch */
	const struct hwpmc_record *record; /* the record at tail */
};

struct pmc_rings {
	int fd; /* -1 in a forked child, which has no mappings */
	size_t map_bytes;
	uint32_t depth;

	pthread_mutex_t lock; /* guards incoming, which any thread adds to */
	struct pmc_buffer incoming;
	/* The reader moves incoming here, and reads it without the lock. */
	struct pmc_buffer queue;

	uint64_t batch_bytes;
	bool caller_has_record; /* the record of heap[0] is still in use */
	struct source **heap; /* the sources with a record, oldest at the top */
	size_t nr_heap;
	size_t nr_sources;
	struct source sources[]; /* the queue, then the rings */
};

static void consume(struct pmc_rings *rings, struct source *source,
		    uint32_t bytes)
{
	uint32_t due = bytes < source->batch_bytes ? bytes :
						     source->batch_bytes;

	source->batch_bytes -= due;
	rings->batch_bytes -= due;
	source->tail += bytes;
	/*
	 * The release orders the reads of these bytes before the new tail. It
	 * pairs with the module's load of tail, after which the module may
	 * overwrite them.
	 */
	if (source->page)
		__atomic_store_n(&source->page->tail, source->tail,
				 __ATOMIC_RELEASE);
}

/* Sets source->record to the next record. Returns false if there is none. */
static inline bool peek(struct pmc_rings *rings, struct source *source)
{
	while (source->tail != source->head) {
		const struct hwpmc_record *record =
			(const void *)(source->data +
				       (source->tail & source->mask));
		uint32_t length = HWPMC_RECORD_LENGTH(record->header);
		uint32_t left = source->head - source->tail;

		/*
		 * The mapping is writable, so a stray store may have damaged a
		 * length. The rest of the ring is then skipped.
		 */
		if (!length || length > left) {
			consume(rings, source, left);
		} else if (HWPMC_RECORD_TYPE(record->header) ==
			   HWPMC_RECORD_PAD) {
			consume(rings, source, length);
		} else {
			source->record = record;
			return true;
		}
	}
	return false;
}

static bool is_before(const struct source *a, const struct source *b)
{
	uint64_t a_ns = a->record->time_ns, b_ns = b->record->time_ns;

	return a_ns < b_ns || (a_ns == b_ns && a < b);
}

static inline void sift_down(struct pmc_rings *rings, size_t at)
{
	struct source **heap = rings->heap, *moving = heap[at];

	for (size_t child; (child = 2 * at + 1) < rings->nr_heap; at = child) {
		if (child + 1 < rings->nr_heap &&
		    is_before(heap[child + 1], heap[child]))
			child++;
		if (!is_before(heap[child], moving))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
}

static void take_incoming(struct pmc_rings *rings)
{
	struct source *source = &rings->sources[0];
	struct pmc_buffer *queue = &rings->queue, *incoming = &rings->incoming;

	queue->start += source->tail;
	pthread_mutex_lock(&rings->lock);
	if (!pmc_buffer_bytes(queue)) {
		/* Swapping the buffers cannot fail for lack of memory. */
		pmc_buffer_free(queue);
		*queue = *incoming;
		*incoming = (struct pmc_buffer){ 0 };
	} else if (pmc_buffer_bytes(incoming) &&
		   !pmc_buffer_append(queue, pmc_buffer_front(incoming),
				      pmc_buffer_bytes(incoming))) {
		pmc_buffer_free(incoming);
	}
	pthread_mutex_unlock(&rings->lock);
	source->data = pmc_buffer_front(queue);
	source->tail = 0;
	source->head = pmc_buffer_bytes(queue);
}

static void load_heads(struct pmc_rings *rings)
{
	take_incoming(rings);
	/*
	 * The acquire pairs with the release by which the module publishes
	 * head, so the records before head are complete.
	 */
	for (size_t i = 1; i < rings->nr_sources; i++)
		rings->sources[i].head = __atomic_load_n(
			&rings->sources[i].page->head, __ATOMIC_ACQUIRE);
}

/*
 * The heads are loaded one after another, so one pass can see a sample and miss
 * the earlier MAP record in another CPU's ring. The batch is what the first
 * pass finds. A second pass then finds every record that came before any of
 * those, and the merge includes them.
 */
void pmc_rings_start_batch(struct pmc_rings *rings)
{
	load_heads(rings);
	rings->batch_bytes = 0;
	for (size_t i = 0; i < rings->nr_sources; i++) {
		struct source *source = &rings->sources[i];

		source->batch_bytes = source->head - source->tail;
		rings->batch_bytes += source->batch_bytes;
	}
	rings->nr_heap = 0;
	if (!rings->batch_bytes)
		return;
	load_heads(rings);
	for (size_t i = 0; i < rings->nr_sources; i++)
		if (peek(rings, &rings->sources[i]))
			rings->heap[rings->nr_heap++] = &rings->sources[i];
	for (size_t i = rings->nr_heap / 2; i--;)
		sift_down(rings, i);
}

const struct hwpmc_record *pmc_rings_take(struct pmc_rings *rings)
{
	if (rings->caller_has_record) {
		struct source *source = rings->heap[0];

		consume(rings, source,
			HWPMC_RECORD_LENGTH(source->record->header));
		if (!peek(rings, source))
			rings->heap[0] = rings->heap[--rings->nr_heap];
		sift_down(rings, 0);
	}
	rings->caller_has_record = rings->batch_bytes && rings->nr_heap;
	return rings->caller_has_record ? rings->heap[0]->record : NULL;
}

static void command(const struct pmc_rings *rings, unsigned long request)
{
	struct hwpmc_plain plain = { .size = sizeof(plain) };
	int error = errno;

	ioctl(rings->fd, request, &plain);
	errno = error;
}

void pmc_rings_flush(const struct pmc_rings *rings)
{
	command(rings, HWPMC_IOC_RINGS_FLUSH);
}

const struct hwpmc_record *pmc_rings_next(struct pmc_rings *rings)
{
	const struct hwpmc_record *record;

	if (rings->fd < 0)
		return NULL;
	record = pmc_rings_take(rings);
	for (int tries = 0; !record && tries < 2; tries++) {
		/* Only an empty ring is sure to have room for a LOST record. */
		if (tries)
			pmc_rings_flush(rings);
		pmc_rings_start_batch(rings);
		record = pmc_rings_take(rings);
	}
	return record;
}

int pmc_rings_enqueue(struct pmc_rings *rings, const void *records,
		      size_t bytes)
{
	int result;

	pthread_mutex_lock(&rings->lock);
	result = pmc_buffer_append(&rings->incoming, records, bytes);
	pthread_mutex_unlock(&rings->lock);
	return result;
}

size_t pmc_rings_queued_bytes(struct pmc_rings *rings)
{
	size_t bytes;

	pthread_mutex_lock(&rings->lock);
	bytes = pmc_buffer_bytes(&rings->incoming);
	pthread_mutex_unlock(&rings->lock);
	return bytes;
}

static int map_ring(struct pmc_rings *rings, uint32_t cpu)
{
	struct hwpmc_ring_page *page;

	page = mmap(NULL, rings->map_bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
		    rings->fd, HWPMC_PAGE_RING(cpu) * (off_t)getpagesize());
	if (page == MAP_FAILED)
		return errno == ENXIO ? 0 : pmc_fail_ioctl("map a ring");
	rings->sources[rings->nr_sources++] = (struct source){
		.page = page,
		.data = (const char *)page + page->data_offset,
		.mask = page->data_bytes - 1,
		.tail = page->tail,
	};
	return 0;
}

static int create_in_module(struct hwpmc_rings *request)
{
	if (pmc_owner.rings)
		return pmc_fail(
			EBUSY,
			"this process has a log or a ring reader already; end it with pmc_configure_logfile(-1) or pmc_rings_close");
	if (pmc_owner_open())
		return -1;
	if (!ioctl(pmc_owner.fd, HWPMC_IOC_RINGS_CREATE, request))
		return 0;
	if (errno == EINVAL)
		return pmc_fail(
			EINVAL,
			"a ring option is out of range; keep the size to 1 GiB, the wakeup level within it and the depth to %d",
			HWPMC_DEPTH_MAX);
	/* On 32 bits, the kernel's addresses run out before its memory does. */
	if (errno == ENOMEM)
		return pmc_fail(
			ENOMEM,
			"the kernel has no room for a ring of that size on each CPU; ask for smaller rings");
	return pmc_fail_ioctl("make the rings");
}

struct pmc_rings *pmc_rings_create(struct hwpmc_rings *request)
{
	struct pmc_counter *counter;
	struct pmc_rings *rings;
	size_t nr_cpus;

	if (create_in_module(request))
		return NULL;
	nr_cpus = pmc_owner.cpuinfo.pm_ncpu;
	rings = calloc(1,
		       sizeof(*rings) + (nr_cpus + 1) * (sizeof(struct source) +
							 sizeof(void *)));
	if (!rings) {
		command(&(struct pmc_rings){ .fd = pmc_owner.fd },
			HWPMC_IOC_RINGS_DESTROY);
		pmc_fail_memory();
		return NULL;
	}
	rings->fd = pmc_owner.fd;
	rings->map_bytes = request->map_bytes;
	rings->depth = request->depth;
	pthread_mutex_init(&rings->lock, NULL);
	rings->heap = (void *)&rings->sources[nr_cpus + 1];
	rings->sources[rings->nr_sources++].mask = UINT32_MAX;
	for (uint32_t cpu = 0; cpu < nr_cpus; cpu++) {
		if (map_ring(rings, cpu)) {
			pmc_rings_destroy(rings);
			return NULL;
		}
	}
	TAILQ_FOREACH(counter, &pmc_owner.counters, link)
		counter->is_in_log = counter->has_snapshot = false;
	return pmc_owner.rings = rings;
}

void pmc_rings_destroy(struct pmc_rings *rings)
{
	/* In a child the buffers may be half changed, so they are left. */
	if (rings->fd >= 0) {
		for (size_t i = 1; i < rings->nr_sources; i++)
			munmap(rings->sources[i].page, rings->map_bytes);
		command(rings, HWPMC_IOC_RINGS_DESTROY);
		pmc_buffer_free(&rings->incoming);
		pmc_buffer_free(&rings->queue);
		pmc_owner.rings = NULL;
	}
	free(rings);
}

void pmc_rings_after_fork(void)
{
	if (pmc_owner.rings)
		pmc_owner.rings->fd = -1;
	pmc_owner.rings = NULL;
}

int pmc_rings_add_flags(struct hwpmc_rings *request, uint64_t flags)
{
	if (flags & ~(uint64_t)PMC_RINGS_F_UNWIND)
		return pmc_fail(
			EINVAL,
			"a ring flag is unknown to this libpmc; upgrade it");
	if (flags)
		request->flags |= HWPMC_RINGS_F_IMAGES | HWPMC_RINGS_F_UNWIND;
	return 0;
}

struct pmc_rings *pmc_rings_open(const struct pmc_rings_options *options)
{
	struct hwpmc_rings request = { .size = sizeof(request) };
	struct pmc_rings_options given;
	struct pmc_rings *rings;

	if (pmc_copy_options(&given, sizeof(given), options) ||
	    pmc_rings_add_flags(&request, given.flags))
		return NULL;
	request.data_bytes = given.ring_bytes;
	request.wakeup_bytes = given.wakeup_bytes;
	request.depth = given.depth;
	pmc_lock();
	rings = pmc_rings_create(&request);
	pmc_unlock(0);
	return rings;
}

void pmc_rings_close(struct pmc_rings *rings)
{
	if (!rings)
		return;
	pmc_lock();
	pmc_rings_destroy(rings);
	pmc_unlock(0);
}

int pmc_rings_fd(const struct pmc_rings *rings)
{
	return rings->fd;
}

uint32_t pmc_rings_depth(const struct pmc_rings *rings)
{
	return rings->depth;
}
