// SPDX-License-Identifier: BSD-2-Clause
/*
 * However a stack ends, the module gives exactly the frames before that, by
 * frame pointers and by tables.
 * lab: each-mode
 */
#include <elf.h>
#include <sys/mman.h>

#include "guest.h"
#include "reader.h"

#define STACK_BYTES 16384
#define FEW	    7
#define TOO_MANY    600
#define ENDS	    (HWPMC_SAMPLE_BROKEN | HWPMC_SAMPLE_TRUNCATED)

struct frame {
	uint64_t link;
	uint64_t caller;
};

static struct frame *stack_end;
static uint32_t wanted_frames, wanted_flags, nr_checked;

void spin_on(const struct frame *frame);

BOUNDED(spinning) void spin_on(const struct frame *frame)
{
	uint64_t rounds = 300000;

	__asm__ volatile("mov %%rsp, %%r8; mov %%rbp, %%r9\n"
			 "mov %1, %%rsp; mov %1, %%rbp\n"
			 "spin_begin: dec %0; jnz spin_begin\n"
			 "spin_end: mov %%r8, %%rsp; mov %%r9, %%rbp"
			 : "+a"(rounds)
			 : "d"(frame)
			 : "r8", "r9", "cc", "memory");
}

static uint64_t caller_at(uint32_t depth)
{
	return (uintptr_t)__start_spinning + 1 + depth % 5;
}

static void on_sample(const struct hwpmc_record_sample *sample)
{
	extern const char spin_begin[], spin_end[];
	const uint64_t *frames = sample_frames(sample);

	if (frames[0] < (uintptr_t)spin_begin ||
	    frames[0] >= (uintptr_t)spin_end)
		return;
	CHECK_EQUAL(sample->nr_user, wanted_frames);
	CHECK_EQUAL(sample->flags & ENDS, wanted_flags);
	for (uint32_t i = 1; i < wanted_frames; i++)
		CHECK_EQUAL(frames[i], caller_at(i - 1));
	nr_checked++;
}

/* The frames reach up to a page that cannot be read. */
static void walk(uint32_t count, uint64_t last_link, uint32_t flags)
{
	struct frame *frames = stack_end - count;

	for (uint32_t i = 0; i < count; i++)
		frames[i] = (struct frame){ (uintptr_t)&frames[i + 1],
					    caller_at(i) };
	frames[count - 1].link = last_link;
	wanted_frames = count < HWPMC_DEPTH_MAX ? count + 1 : HWPMC_DEPTH_MAX;
	wanted_flags = flags;
	nr_checked = 0;
	spin_on(frames);
	reader_drain();
	CHECK(nr_checked >= 2);
}

/* Gives every image a table of one rule. */
static void load_tables(uint32_t handle, uint32_t rule)
{
	static uint64_t buffer[8192];
	struct hwpmc_snapshot snapshot = { .handle = handle,
					   .buffer = (uintptr_t)buffer,
					   .buffer_bytes = sizeof(buffer) };
	struct hwpmc_unwind_process process = { .tid = getpid() };
	struct hwpmc_unwind_row row = { 0, rule };

	CHECK_OK(DEV_TRY(SNAPSHOT, &snapshot));
	for (size_t at = 0; at < snapshot.buffer_bytes;) {
		const struct hwpmc_record_map *map = (void *)&buffer[at / 8];
		struct hwpmc_unwind_table table = { .machine = EM_X86_64,
						    .nr_rows = 1,
						    .rows = (uintptr_t)&row };

		at += HWPMC_RECORD_LENGTH(map->record.header);
		if (HWPMC_RECORD_TYPE(map->record.header) != HWPMC_RECORD_MAP ||
		    !map->image)
			continue;
		table.image = map->image;
		CHECK_OK(DEV_TRY(UNWIND_TABLE, &table));
	}
	CHECK_OK(DEV_TRY(UNWIND_PROCESS, &process));
}

/* Walks by this rule, or by frame pointers if it is zero. */
static void walk_by(uint32_t rule)
{
	uint32_t handle = dev_allocate(instructions(
		SAMPLING, HWPMC_F_USER | HWPMC_F_CALLCHAIN, 100000));

	reader.flags = rule ? HWPMC_RINGS_F_IMAGES | HWPMC_RINGS_F_UNWIND : 0;
	reader.on_sample = on_sample;
	reader_open(0);
	dev_attach(handle, getpid());
	if (rule)
		load_tables(handle, rule);
	dev_start(handle);

	walk(FEW, 0, rule ? HWPMC_SAMPLE_BROKEN : 0);
	walk(FEW, (uintptr_t)stack_end, HWPMC_SAMPLE_BROKEN);
	walk(FEW, (uintptr_t)(stack_end - 1), HWPMC_SAMPLE_BROKEN);
	/* Half of this frame can be read. */
	walk(FEW, (uintptr_t)stack_end - 8, HWPMC_SAMPLE_BROKEN);
	/*
	 * The kernel's entry area is always mapped. The next value is not
	 * canonical.
	 */
	walk(FEW, 0xfffffe0000000000, HWPMC_SAMPLE_BROKEN);
	walk(FEW, 0x0123456789abcde0, HWPMC_SAMPLE_BROKEN);
	walk(FEW, -8ULL, HWPMC_SAMPLE_BROKEN);
	walk(TOO_MANY, 0, HWPMC_SAMPLE_TRUNCATED);

	reader_finish(handle);
	reader_forget(handle);
	reader_close();
}

int main(void)
{
	char *stack = mmap(NULL, STACK_BYTES + getpagesize(), PROT_NONE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK_OK(mprotect(stack, STACK_BYTES, PROT_READ | PROT_WRITE));
	stack_end = (void *)(stack + STACK_BYTES);
	lift_throttles();
	dev_open();
	walk_by(0);
	walk_by(HWPMC_X86_RULE(HWPMC_X86_RULE_CFA, HWPMC_X86_RBP, 2, 2, 0));
	walk_by(HWPMC_X86_RULE(HWPMC_X86_RULE_CFA, HWPMC_X86_RSP, 2, 2, 2));
	return 0;
}
