// SPDX-License-Identifier: BSD-2-Clause
/*
 * usage: stepper PROGRAM ARGUMENT...
 * Steps through an arm64 program, noting each call, return and signal. Wherever
 * it has not been yet at that depth, the walker must give exactly that stack.
 */
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "guest.h"
#include "libpmc/stat/cfi/machine.h"

#define SVC		0xd4000001
#define BR_X17		0xd61f0220
#define PUSH_X16_X30	0xa9bf7bf0
#define NR_RT_SIGRETURN 139

struct mapping {
	uint64_t start, end, offset;
	struct stat_rules *rules;
};

static pid_t pid;
static struct {
	__u64 regs[31], sp, pc, pstate;
} regs; /* NT_PRSTATUS */
static struct stat_vector mappings;
static uint64_t returns[HWPMC_DEPTH_MAX];
static __u32 depth;
static bool has_left_plt_header;

static const struct mapping *find_mapping(uint64_t address)
{
	STAT_FOR_EACH(const struct mapping, mapping, &mappings)
	if (address >= mapping->start && address < mapping->end)
		return mapping;
	return NULL;
}

static void read_maps(void)
{
	char line[PATH_MAX], access[5];
	struct mapping found;
	struct stat_elf file;
	FILE *maps;
	int path;

	snprintf(line, sizeof(line), "/proc/%d/maps", pid);
	CHECK((maps = fopen(line, "r")));
	while (fgets(line, sizeof(line), maps)) {
		line[strcspn(line, "\n")] = '\0';
		CHECK(sscanf(line, "%lx-%lx %4s %lx %*s %*s %n", &found.start,
			     &found.end, access, &found.offset, &path) == 4);
		if (access[2] != 'x' || find_mapping(found.end - 1))
			continue;
		CHECK_OK(line[path] == '[' ?
				 stat_elf_open_vdso(&file) :
				 stat_elf_open(&file, "%s", line + path));
		CHECK((found.rules = stat_rules_open(&file, line + path)));
		*(struct mapping *)stat_vector_grow(&mappings, sizeof(found),
						    1) = found;
	}
	fclose(maps);
}

static int read_word(void *context, __u64 address, __u64 *word)
{
	(void)context;
	errno = 0;
	*word = ptrace(PTRACE_PEEKDATA, pid, address, NULL);
	return !errno;
}

static enum hwpmc_walk_result find_rule(void *context, __u64 address,
					__u32 *rule)
{
	const struct mapping *mapping = find_mapping(address);

	(void)context;
	if (!mapping)
		return HWPMC_WALK_BROKEN;
	*rule = stat_rules_find(mapping->rules,
				address - mapping->start + mapping->offset);
	return HWPMC_WALK_MORE;
}

static bool is_right(void)
{
	struct hwpmc_unwind_state state = { .pc = regs.pc, .known = ~0U };
	__u64 frames[HWPMC_DEPTH_MAX];
	__u32 count = 0;
	__u32 rule = 0;
	bool is_same;

	/* glibc counts a static program's jump to main as a part of _start. */
	find_rule(NULL, regs.pc, &rule);
	if (rule == HWPMC_RULE_OUTERMOST && depth == 3)
		return true;
	/* Nor does glibc 2.36 describe the first instruction of lazy binding. */
	if (has_left_plt_header)
		return true;
	memcpy(state.regs, regs.regs, sizeof(regs.regs));
	state.regs[HWPMC_ARM64_SP] = regs.sp;
	is_same = hwpmc_walk(&state, frames, &count, HWPMC_DEPTH_MAX,
			     hwpmc_arm64_step, find_rule, read_word,
			     NULL) == HWPMC_WALK_COMPLETE &&
		  count == depth;
	for (__u32 i = 0; is_same && i < depth; i++)
		is_same = frames[i] == returns[depth - 1 - i];
	if (!is_same)
		printf("at %#llx, offset %#llx: %u of %u frames\n", regs.pc,
		       regs.pc - find_mapping(regs.pc)->start, count, depth);
	return is_same;
}

static void transfer_registers(enum __ptrace_request request)
{
	struct iovec vector = { &regs, sizeof(regs) };

	CHECK_OK(ptrace(request, pid, NT_PRSTATUS, &vector));
}

/* A step clears the monitor, so a store-exclusive would fail for ever. */
static bool store_exclusive(uint32_t code)
{
	uint32_t status = code >> 16 & 31, source = code & 31;
	uint64_t address = regs.regs[(code >> 5 & 31) % 31];
	__u64 word, value = source == 31 ? 0 : regs.regs[source];

	if ((code & 0x3fe00000) != 0x08000000)
		return false;
	CHECK(read_word(NULL, address, &word));
	memcpy(&word, &value, 1U << (code >> 30));
	CHECK_OK(ptrace(PTRACE_POKEDATA, pid, address, word));
	regs.regs[status % 31] = 0;
	regs.pc += 4;
	transfer_registers(PTRACE_SETREGSET);
	return true;
}

/* Returns the signal that stopped it, or 0 at its end. */
static int resume(long signal)
{
	int status;

	CHECK_OK(ptrace(PTRACE_SINGLESTEP, pid, NULL, signal));
	CHECK_OK(waitpid(pid, &status, 0));
	if (!WIFSTOPPED(status)) {
		CHECK_EQUAL(status, 0);
		return 0;
	}
	transfer_registers(PTRACE_GETREGSET);
	return WSTOPSIG(status);
}

static bool step(void)
{
	uint64_t before = regs.pc, number = regs.regs[8];
	uint32_t code = ptrace(PTRACE_PEEKDATA, pid, before, NULL);
	int signal;

	has_left_plt_header =
		code == BR_X17 &&
		(uint32_t)ptrace(PTRACE_PEEKDATA, pid, before - 16, NULL) ==
			PUSH_X16_X30;
	if (store_exclusive(code))
		return true;
	signal = resume(0);
	if (signal == SIGUSR1) {
		returns[depth++] = regs.pc + 1;
		resume(signal);
		returns[depth++] = regs.regs[HWPMC_ARM64_LR];
	} else if (regs.pc == before) {
		return signal;
	} else if (code >> 26 == 0x25 || code >> 16 == 0xd63f) {
		returns[depth++] = before + 4;
	} else if (code >> 16 == 0xd65f ||
		   (code == SVC && number == NR_RT_SIGRETURN)) {
		depth--;
	} else if (code == SVC) {
		read_maps();
	}
	return signal;
}

int main(int argc, char **argv)
{
	struct stat_set seen = { 0 };
	int nr_wrong = 0;

	CHECK(argc > 1);
	pin_to(0);
	CHECK_OK(pid = fork());
	if (!pid) {
		CHECK_OK(ptrace(PTRACE_TRACEME, 0, NULL, NULL));
		CHECK_OK(execve(argv[1], argv + 1, (char *[]){ NULL }));
	}
	CHECK_OK(waitpid(pid, NULL, 0));
	CHECK_OK(ptrace(PTRACE_SETOPTIONS, pid, NULL, PTRACE_O_EXITKILL));
	transfer_registers(PTRACE_GETREGSET);
	read_maps();
	do {
		uint64_t key[] = { regs.pc, depth };
		size_t before = seen.objects.count;

		CHECK(stat_set_get(&seen, 0, key, sizeof(key)));
		if (seen.objects.count > before)
			nr_wrong += !is_right();
	} while (nr_wrong < 20 && step());
	printf("%s: %zu stacks, %d wrong\n", argv[1], seen.objects.count,
	       nr_wrong);
	return nr_wrong || seen.objects.count < 8;
}
