// SPDX-License-Identifier: BSD-2-Clause
/*
 * A read is current while the target runs on another CPU without a switch.
 * lab: amd-and-intel foreign
 */
#include <stdatomic.h>

#include "device.h"
#include "guest.h"

static atomic_llong *nr_millions;

static void target(void)
{
	for (;; ++*nr_millions)
		spin_a_million();
}

int main(void)
{
	struct child child;
	uint32_t process, cpu;

	nr_millions = shared_memory(sizeof(*nr_millions));
	dev_open();
	pin_to(1);
	child = hold_child(target);
	pin_to(0);
	process = dev_counter(0);
	dev_attach(process, child.pid);
	dev_start(process);
	cpu = dev_run(on_cpu(1, instructions(CPU_COUNTING, HWPMC_F_USER, 0)));
	let_go(child);
	for (int i = 0; i < 50; i++) {
		long long before = *nr_millions;
		long long count = dev_read(i % 2 ? process : cpu);

		CHECK_BETWEEN(count, before * MILLION,
			      (*nr_millions + 1) * MILLION + SLACK);
		WAIT_UNTIL(*nr_millions > before + 1);
	}
	kill_child(child.pid);
	return 0;
}
