// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A guest CPU that spins is waiting for another, whose thread may itself be
 * waiting for the host's processor.  So let that one run.
 */

#include "qemu/osdep.h"
#include "hooks.h"

/* Most waits are over before a yield would be. */
#define PAUSES_PER_YIELD 16

void lab_pause(void)
{
	static __thread unsigned int pauses;

	if (qemu_tcg_mttcg_enabled() && ++pauses % PAUSES_PER_YIELD == 0)
		sched_yield();
}
