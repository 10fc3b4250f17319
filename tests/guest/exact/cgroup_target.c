// SPDX-License-Identifier: BSD-2-Clause
/*
 * A cgroup as the target covers its tasks and those below, and nothing else.
 * lab: each-mode foreign hybrid-shared debug*
 */
#include "guest.h"
#include "reader.h"

#define ROOT   "/sys/fs/cgroup"
#define GROUP  ROOT "/measured"
#define PERIOD 100000

static pid_t member;

static void visit(void)
{
	/* In shared mode, each preemption could gain or lose a sample. */
	take_priority();
	for (int cpu = 0; cpu < 2; cpu++) {
		pin_to(cpu);
		spin(7 * MILLION);
		write_text(cpu ? GROUP "/below/cgroup.procs" :
				 GROUP "/cgroup.procs",
			   "0");
		for (int i = 0; i < (cpu ? 20 : 10); i++) {
			spin_a_million();
			usleep(1000);
		}
		write_text(ROOT "/cgroup.procs", "0");
	}
}

static void check_sample(const struct hwpmc_record_sample *sample)
{
	CHECK_EQUAL(sample->pid, member);
}

int main(void)
{
	uint32_t everywhere, on_one = 0, sampler;
	struct child child;

	lift_throttles();
	shell("mkdir -p " GROUP "/below");
	shell_at_end("rmdir " GROUP "/below " GROUP);
	dev_open();
	reader_open(0);
	reader.on_sample = check_sample;
	everywhere = dev_run_on_cgroup(instructions(COUNTING, HWPMC_F_USER, 0),
				       GROUP);
	if (has_third_counter())
		on_one = dev_run_on_cgroup(
			on_cpu(1, instructions(CPU_COUNTING, HWPMC_F_USER, 0)),
			GROUP);
	sampler = dev_run_on_cgroup(
		instructions(SAMPLING, HWPMC_F_USER, PERIOD), GROUP);

	child = hold_child(visit);
	member = child.pid;
	let_go(child);
	spin(50 * MILLION);
	reap(child.pid);

	CHECK_COUNTED(everywhere, 30 * MILLION);
	if (on_one)
		CHECK_COUNTED(on_one, 20 * MILLION);
	reader_finish(sampler);
	CHECK_BETWEEN(seen.samples, 298, 302);
	return 0;
}
