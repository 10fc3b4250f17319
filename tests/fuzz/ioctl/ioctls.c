// SPDX-License-Identifier: BSD-2-Clause
/*
 * Builds a plausible argument for each ioctl, and checks what its success
 * implies.
 */
#include <elf.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/ioctl.h>

#include "fuzz.h"

#define CALL(name, pointer, ...)                                 \
	call_device(&(struct call){ .request = HWPMC_IOC_##name, \
				    .argument = (pointer),       \
				    .size = sizeof(*(pointer)),  \
				    __VA_ARGS__ })
#define TRY(...) (CALL(__VA_ARGS__) < 0 ? REFUSED : SUCCEEDED)

static uint32_t some_handle(void)
{
	return pool_pick(&self.handles);
}

static uint32_t some_cpu(void)
{
	return below(self.info.nr_cpus);
}

static uint32_t sometimes(uint32_t chances, uint32_t flags)
{
	return one_in(chances) ? flags : 0;
}

static uint64_t some_address(void *good)
{
	return one_in(20) ? (uint64_t)ONE_OF(0, -PAGE, 1LL << 47) :
			    (uintptr_t)good;
}

enum outcome do_INFO(void)
{
	struct hwpmc_info info = { 0 };

	if (CALL(INFO, &info) < 0)
		return REFUSED;
	REQUIRE(info.nr_rows == self.info.nr_rows);
	REQUIRE(self.privileged || !info.flags);
	return SUCCEEDED;
}

static uint64_t some_config(uint32_t class_id)
{
	if (class_id == HWPMC_CLASS_SOFT)
		return one_in(20) ? HWPMC_SOFT_FIRST_DYNAMIC + below(4) :
				    below(HWPMC_SOFT_SCHED_SWITCH + 1);
	if (class_id == HWPMC_CLASS_K8 || class_id == HWPMC_CLASS_IAP)
		return ONE_OF(0xc0, 0xc0, 0xc0, 0xc2, 0xc4, 0x3c, 0x76,
			      below(1 << 16));
	return ONE_OF(0, 0, 1, 2);
}

static uint64_t some_period(uint32_t class_id)
{
	if (class_id == HWPMC_CLASS_SOFT)
		return ONE_OF(0, 1, 2, 10, 1000);
	return one_in(50) ? below(5000) :
			    ONE_OF(0, 50000, 200003, 1000000,
				   1LL << below(48) | 1 << 16);
}

static struct hwpmc_allocate some_pmc(void)
{
	uint32_t class_id =
		self.info.classes[below(self.info.nr_classes)].class_id;
	bool system = one_in(self.privileged ? 4 : 20), samples = one_in(2);
	struct hwpmc_allocate request = {
		.class_id = class_id,
		.cpu = system ? some_cpu() : HWPMC_CPU_ANY,
		.mode = (system ? HWPMC_MODE_SYSTEM_SAMPLING :
				  HWPMC_MODE_PROCESS_SAMPLING) +
			!samples,
		.config = some_config(class_id),
		.flags = ONE_OF(0, 0, 0, HWPMC_F_USER, HWPMC_F_USER,
				HWPMC_F_KERNEL),
		.value = samples ? some_period(class_id) : awkward(),
	};

	if (one_in(10)) {
		request.core_types = ONE_OF(1, 1, below(32));
		request.encodings[0].config = request.config;
		request.config = 0;
	}
	request.counter_mask = sometimes(10, awkward());
	request.flags |= sometimes(3, HWPMC_F_DESCENDANTS);
	request.flags |= sometimes(4, HWPMC_F_SIGIO);
	if (!system) {
		request.flags |= sometimes(5, HWPMC_F_LOG_SWITCH);
		request.flags |= sometimes(5, HWPMC_F_LOG_EXIT);
	}
	if (!samples)
		return request;
	request.flags |= ONE_OF(0, HWPMC_F_CALLCHAIN,
				HWPMC_F_CALLCHAIN | HWPMC_F_USERCALLCHAIN);
	request.flags |= sometimes(20, HWPMC_F_IRQOFF);
	request.flags |= sometimes(40, HWPMC_F_PRECISE);
	if (one_in(8)) {
		request.flags |= HWPMC_F_FREQUENCY;
		request.value = ONE_OF(1, 99, 499);
	}
	return request;
}

static bool sees_kernel(const struct hwpmc_allocate *request)
{
	for (uint32_t i = 0; i < self.info.nr_classes; i++)
		if (self.info.classes[i].class_id == request->class_id &&
		    !(self.info.classes[i].caps & HWPMC_CAP_USER))
			return false;
	return request->flags & HWPMC_F_KERNEL;
}

enum outcome do_ALLOCATE(void)
{
	struct hwpmc_allocate request = some_pmc();

	if (CALL(ALLOCATE, &request) < 0)
		return REFUSED;
	REQUIRE(request.handle && request.row < self.info.nr_rows);
	REQUIRE(self.privileged ||
		(request.mode >= HWPMC_MODE_PROCESS_SAMPLING &&
		 !sees_kernel(&request)));
	pool_add(&self.handles, request.handle);
	return SUCCEEDED;
}

enum outcome do_RELEASE(void)
{
	struct hwpmc_handle request = { .handle = some_handle() };
	enum outcome outcome = TRY(RELEASE, &request);

	if (outcome == SUCCEEDED || errno == ENOENT)
		pool_remove(&self.handles, request.handle);
	return outcome;
}

static struct hwpmc_target some_target(void)
{
	struct hwpmc_target target = {
		.handle = some_handle(),
		.kind = one_in(3) ? HWPMC_TARGET_THREAD :
				    ONE_OF(HWPMC_TARGET_PROCESS,
					   HWPMC_TARGET_PROCESS,
					   HWPMC_TARGET_COMMAND),
		.fd = -1,
	};
	uint32_t child = pool_pick(&self.children);
	uint32_t thread = pool_pick(&self.threads);

	target.id = ONE_OF(0, 0, thread, thread, child, child, child, child);
	/* The second is the first kernel thread. */
	if (one_in(20))
		target.id = ONE_OF(board->supervisor, 2, getppid());
	if (one_in(10)) {
		target.kind = HWPMC_TARGET_CGROUP;
		target.fd = CGROUP_FD;
	}
	return target;
}

enum outcome do_ATTACH(void)
{
	struct hwpmc_target target = some_target(), sent;
	enum outcome outcome;
	char path[32];
	int proof = -1;

	if (!one_in(4) && target.id && target.fd < 0 && !self.privileged) {
		snprintf(path, sizeof(path), "/proc/%d/mem",
			 one_in(8) ? getpid() : target.id);
		target.fd = proof = open(path, O_RDONLY | O_CLOEXEC);
	}
	outcome = TRY(ATTACH, &target, .sent = &sent);
	if (proof >= 0)
		close(proof);
	if (outcome == SUCCEEDED && !self.privileged) {
		REQUIRE(sent.kind != HWPMC_TARGET_CGROUP);
		REQUIRE(self.in_namespace || (sent.id != board->supervisor &&
					      sent.id != 1 && sent.id != 2));
	}
	return outcome;
}

enum outcome do_DETACH(void)
{
	struct hwpmc_target target = some_target();

	return TRY(DETACH, &target);
}

enum outcome do_START(void)
{
	return TRY(START, &(struct hwpmc_handle){ .handle = some_handle() });
}

enum outcome do_STOP(void)
{
	return TRY(STOP, &(struct hwpmc_handle){ .handle = some_handle() });
}

enum outcome do_GROUP(void)
{
	uint32_t count = ONE_OF(1, 1, 2, 2, 3, 5);
	struct hwpmc_member *members = fenced(count * sizeof(*members));
	struct hwpmc_group group = { .action = below(HWPMC_GROUP_READ + 1),
				     .members = some_address(members),
				     .nr_members = count };

	if (group.action == HWPMC_GROUP_START)
		group.limit_ns = ONE_OF(0, 0, 1, 20000000, awkward());
	for (uint32_t i = 0; i < count; i++)
		members[i].handle = some_handle();
	return TRY(GROUP, &group,
		   .pointer_at = offsetof(struct hwpmc_group, members),
		   .amount_at = offsetof(struct hwpmc_group, nr_members));
}

enum outcome do_READ(void)
{
	return TRY(READ, &(struct hwpmc_value){ .handle = some_handle() });
}

/* Whatever the other threads do to it meanwhile, a count only goes forward. */
enum outcome do_read_twice(void)
{
	struct hwpmc_value first = { sizeof(first), .handle = some_handle() };
	struct hwpmc_value second = first;
	uint32_t resets = LOAD(self.resets_ended);

	if (!self.owner)
		return SKIPPED;
	if (ioctl(DEVICE_FD, HWPMC_IOC_READ, &first))
		return REFUSED;
	if (one_in(2))
		sched_yield();
	if (ioctl(DEVICE_FD, HWPMC_IOC_READ, &second))
		return REFUSED;
	if (resets == LOAD(self.resets_begun) &&
	    second.value - first.value >= 1ULL << 44)
		fail("a count went from %llu to %llu", first.value,
		     second.value);
	return SUCCEEDED;
}

enum outcome do_SET(void)
{
	struct hwpmc_value request = {
		.handle = some_handle(),
		.value = ONE_OF(0, 99, 100003, 1 << 20, (1LL << 48) - 1000, -1),
	};
	enum outcome outcome;

	BUMP(self.resets_begun);
	outcome = TRY(SET, &request);
	BUMP(self.resets_ended);
	return outcome;
}

enum outcome do_STATUS(void)
{
	struct hwpmc_status status = { .handle = some_handle() };

	if (CALL(STATUS, &status) < 0)
		return REFUSED;
	REQUIRE(status.state == HWPMC_STATE_RUNNING ||
		status.lost <= status.overflows);
	/* Nothing else here writes to the registers. */
	REQUIRE(!(status.status & HWPMC_STATUS_DISTURBED));
	return SUCCEEDED;
}

enum outcome do_RINGS_CREATE(void)
{
	struct hwpmc_rings rings = {
		.flags = ONE_OF(0, HWPMC_RINGS_F_IMAGES,
				HWPMC_RINGS_F_IMAGES | HWPMC_RINGS_F_UNWIND,
				HWPMC_RINGS_F_IMAGES | HWPMC_RINGS_F_UNWIND),
		.data_bytes = ONE_OF(1, PAGE, 3 * PAGE, 8 * PAGE, 32 * PAGE),
		.wakeup_bytes = ONE_OF(0, 1, 256),
		.depth = ONE_OF(0, 1, 2, 16),
	};

	/* More than a user's share. */
	if (one_in(20) && !self.was_privileged)
		rings.data_bytes = 64 << 20;
	if (CALL(RINGS_CREATE, &rings,
		 .amount_at = offsetof(struct hwpmc_rings, data_bytes)) < 0)
		return REFUSED;
	REQUIRE(rings.data_bytes < 64 << 20);
	SWAP(self.map_bytes, rings.map_bytes);
	return SUCCEEDED;
}

enum outcome do_RINGS_FLUSH(void)
{
	return TRY(RINGS_FLUSH, &(struct hwpmc_plain){ 0 });
}

enum outcome do_RINGS_DESTROY(void)
{
	return TRY(RINGS_DESTROY, &(struct hwpmc_plain){ 0 });
}

enum outcome do_SNAPSHOT(void)
{
	uint32_t room = ONE_OF(0, 200, PAGE, 2 * PAGE, 2 * PAGE, 2 * PAGE);
	void *buffer = fenced(room);
	struct hwpmc_snapshot snapshot = {
		.handle = some_handle(),
		.buffer = some_address(buffer),
		.buffer_bytes = room,
		.next_pid = one_in(8) ? 0 : getpid(),
	};

	if (CALL(SNAPSHOT, &snapshot,
		 .pointer_at = offsetof(struct hwpmc_snapshot, buffer),
		 .amount_at = offsetof(struct hwpmc_snapshot, buffer_bytes)) <
	    0)
		return REFUSED;
	REQUIRE(snapshot.buffer_bytes <= room);
	learn_from(buffer, snapshot.buffer_bytes);
	return SUCCEEDED;
}

enum outcome do_IMAGE(void)
{
	struct hwpmc_image request = { .image = pool_pick(&self.images) };
	int fd;

	request.flags = sometimes(3, HWPMC_IMAGE_F_DROP) |
			sometimes(10, HWPMC_IMAGE_F_FORGET);
	fd = CALL(IMAGE, &request);
	if (fd < 0)
		return REFUSED;
	if (!request.flags) {
		REQUIRE((fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY);
		close(fd);
	}
	return SUCCEEDED;
}

enum outcome do_KERNEL_SYMBOL(void)
{
	struct hwpmc_kernel_symbol symbol = { .address = board->kernel_text };

	symbol.address += below(ONE_OF(1 << 22, 1 << 25, 1 << 30));
	if (CALL(KERNEL_SYMBOL, &symbol) < 0)
		return REFUSED;
	REQUIRE(self.privileged && memchr(symbol.name, 0, sizeof(symbol.name)));
	return SUCCEEDED;
}

enum outcome do_SOFT_EVENT(void)
{
	return TRY(SOFT_EVENT, &(struct hwpmc_soft_event){ .id = below(20) });
}

enum outcome do_ROW_INFO(void)
{
	struct hwpmc_row_info info = { .cpu = some_cpu() };

	info.row = below(self.info.nr_rows);
	return TRY(ROW_INFO, &info);
}

enum outcome do_ROW_ADMIN(void)
{
	struct hwpmc_row_admin admin = { .cpu = some_cpu() };

	admin.row = below(self.info.nr_rows);
	admin.row_flags = sometimes(8, HWPMC_ROW_DISABLED);
	if (CALL(ROW_ADMIN, &admin) < 0)
		return REFUSED;
	REQUIRE(self.privileged);
	return SUCCEEDED;
}

enum outcome do_STATS(void)
{
	return TRY(STATS, &(struct hwpmc_stats){ 0 });
}

enum outcome do_RDPMC(void)
{
	struct hwpmc_rdpmc request = { .handle = some_handle() };

	request.flags = sometimes(3, HWPMC_RDPMC_F_RAW);
	return TRY(RDPMC, &request);
}

enum outcome do_EXCLUDE_THREAD(void)
{
	return TRY(EXCLUDE_THREAD, &(struct hwpmc_plain){ 0 });
}

/* Well-formed rules, which lead the walker all over the stack. */
static uint32_t some_rule(void)
{
	uint32_t kind = below(HWPMC_X86_RULE_KINDS), slots = below(256);
	uint32_t reg = ONE_OF(HWPMC_X86_RSP, HWPMC_X86_RBP, below(16));

	return HWPMC_X86_RULE(kind, reg, ONE_OF(1, 2, 4, awkward()), slots % 16,
			      slots / 16);
}

enum outcome do_UNWIND_TABLE(void)
{
	uint32_t count = ONE_OF(0, 1, 8, 64), offset = 0;
	struct hwpmc_unwind_row *rows = fenced(count * sizeof(*rows));
	struct hwpmc_unwind_table table = {
		.image = pool_pick(&self.images),
		.machine = EM_X86_64,
		.nr_rows = count,
		.rows = some_address(rows),
		.flags = sometimes(4, HWPMC_UNWIND_F_DROP),
	};

	if (one_in(4)) {
		table.image = 0;
		table.file.inode = below(8);
	}
	for (uint32_t i = 0; i < count; i++) {
		rows[i].offset = offset;
		rows[i].rule = one_in(200) ? random32() : some_rule();
		offset += below(2048);
	}
	return TRY(UNWIND_TABLE, &table,
		   .pointer_at = offsetof(struct hwpmc_unwind_table, rows),
		   .amount_at = offsetof(struct hwpmc_unwind_table, nr_rows));
}

enum outcome do_UNWIND_PROCESS(void)
{
	struct hwpmc_unwind_process request = {
		.tid = pool_pick(one_in(4) ? &self.children : &self.threads),
	};

	return TRY(UNWIND_PROCESS, &request);
}
