// SPDX-License-Identifier: BSD-2-Clause
/*
 * Steps through programs from their first instruction to their last, noting
 * each call and return. At each address the unwinder must give exactly that
 * stack.
 */
#include <sched.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/unit.h"

#define STACK_BYTES (512 << 10)
#define RED_ZONE    128

static struct trace {
	pid_t pid;
	struct user_regs_struct regs;
	uint64_t stack_top;
	struct stat_pipeline *unwinder;
	struct stat_set seen; /* The addresses that have been checked. */
	uint64_t returns[HWPMC_DEPTH_MAX];
	size_t depth;
} trace;

static void read_maps(void)
{
	char line[PATH_MAX + 128], access[5];
	unsigned long start, end, offset;
	FILE *maps;
	int path;

	snprintf(line, sizeof(line), "/proc/%d/maps", trace.pid);
	assert_non_null((maps = fopen(line, "r")));
	while (fgets(line, sizeof(line), maps)) {
		line[strcspn(line, "\n")] = '\0';
		assert_int_equal(sscanf(line, "%lx-%lx %4s %lx %*s %*s %n",
					&start, &end, access, &offset, &path),
				 4);
		if (access[2] == 'x')
			push_map(trace.unwinder, start, end, offset,
				 line + path);
	}
	fclose(maps);
}

static const struct hwpmc_record_sample *unwind(void)
{
	const struct user_regs_struct *r = &trace.regs;
	const struct hwpmc_unwind_state state = {
		.pc = r->rip,
		.known = 0xffff,
		.regs = { r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi,
			  r->rbp, r->rsp, r->r8, r->r9, r->r10, r->r11, r->r12,
			  r->r13, r->r14, r->r15 },
	};
	static char stack[STACK_BYTES];
	uint64_t from = r->rsp - RED_ZONE;
	struct iovec ours = { stack, sizeof(stack) }, theirs;

	/* The stack may not have grown this far yet. */
	for (;; from = (from | 0xfff) + 1) {
		assert_true(from < trace.stack_top);
		theirs = (struct iovec){ (void *)from, trace.stack_top - from };
		if (process_vm_readv(trace.pid, &ours, 1, &theirs, 1, 0) > 0)
			return push_capture(trace.unwinder, &state, from, stack,
					    theirs.iov_len);
	}
}

static uint64_t peek(uint64_t address)
{
	return ptrace(PTRACE_PEEKDATA, trace.pid, address, NULL);
}

static bool is_new_address(void)
{
	uint64_t key[] = { trace.regs.rip, trace.depth };
	size_t before = trace.seen.objects.count;

	assert_non_null(stat_set_get(&trace.seen, 0, key, sizeof(key)));
	return trace.seen.objects.count > before;
}

static void check_stack(void)
{
	const struct hwpmc_record_sample *sample = unwind();
	bool is_right = sample->flags == HWPMC_SAMPLE_USER &&
			sample->nr_user == trace.depth + 1;

	for (size_t i = 0; is_right && i < trace.depth; i++)
		is_right = pmclog_frames_of(sample)[trace.depth - i] ==
			   trace.returns[i];
	if (!is_right)
		fail_msg("at %#llx (%016lx): %u of %zu frames, flags %#x",
			 trace.regs.rip,
			 __builtin_bswap64(peek(trace.regs.rip)),
			 sample->nr_user, trace.depth + 1, sample->flags);
}

static bool is_call(uint64_t code)
{
	while ((code & 0xf0) == 0x40 || (code & 0xff) == 0x67)
		code >>= 8;
	return (code & 0xff) == 0xe8 || (code & 0x38ff) == 0x10ff;
}

/* Returns whether the program goes on. Its signals are not delivered. */
static bool step(void)
{
	uint64_t code = peek(trace.regs.rip), before = trace.regs.rip;
	int status;

	assert_int_equal(ptrace(PTRACE_SINGLESTEP, trace.pid, NULL, NULL), 0);
	assert_int_equal(waitpid(trace.pid, &status, 0), trace.pid);
	if (!WIFSTOPPED(status)) {
		assert_int_equal(status, 0);
		return false;
	}
	ptrace(PTRACE_GETREGS, trace.pid, NULL, &trace.regs);
	if (trace.regs.rip == before)
		return true;
	if (is_call(code))
		trace.returns[trace.depth++] = peek(trace.regs.rsp);
	else if ((code & 0xff) == 0xc3 || (code & 0xffff) == 0xc3f3)
		trace.depth--;
	else if ((code & 0xffff) == 0x050f)
		read_maps();
	return true;
}

static void start(const char *path)
{
	int status;

	trace = (struct trace){ .pid = fork() };
	if (!trace.pid) {
		if (!ptrace(PTRACE_TRACEME, 0, NULL, NULL))
			execle(path, path, "1", "large", "allocating",
			       "in_vdso", "threaded", "vforking", "forking",
			       NULL, (char *[]){ NULL });
		_exit(1);
	}
	waitpid(trace.pid, &status, 0);
	assert_true(WIFSTOPPED(status));
	ptrace(PTRACE_SETOPTIONS, trace.pid, NULL, PTRACE_O_EXITKILL);
	ptrace(PTRACE_GETREGS, trace.pid, NULL, &trace.regs);
	trace.stack_top = trace.regs.rsp + 8;
	trace.unwinder = open_unwinder(HWPMC_DEPTH_MAX);
	read_maps();
}

/*
 * An image is unwound by single rules at first, and by its table once that is
 * ready.
 */
static void follow(void **state)
{
	start(fixture(*state));
	do {
		if (!is_new_address())
			continue;
		check_stack();
		if (stat_pipeline_work(trace.unwinder))
			check_stack();
	} while (step());
	print_message("%zu stacks\n", trace.seen.objects.count);
	assert_true(trace.seen.objects.count >= 8);
	close_unwinder(trace.unwinder);
	stat_set_free(&trace.seen);
}

#define FOLLOW(name)                           \
	{                                      \
		name, follow, NULL, NULL, name \
	}

int main(void)
{
	const struct CMUnitTest tests[] = {
		FOLLOW("shapes"),
		FOLLOW("shapes-lld"),
		FOLLOW("shapes-mold"),
		FOLLOW("shapes-ibt"),
		FOLLOW("shapes-static"),
		FOLLOW("shapes-split"),
		FOLLOW("shapes-debug-frame"),
		FOLLOW("bare"),
		FOLLOW("bare-no-cfi"),
	};
	cpu_set_t one = { 0 };

	/*
	 * Each step switches to the program and back, which is quicker on one
	 * CPU.
	 */
	CPU_SET(sched_getcpu(), &one);
	sched_setaffinity(0, sizeof(one), &one);
	use_own_cache();
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
