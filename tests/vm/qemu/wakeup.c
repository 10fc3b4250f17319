// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Waking from S3.  QEMU would reset every device, but Linux cannot bring a 9p
 * mount back from that, and the guest's root is one.  So only the processors
 * lose their state here; guest/lab_awake.c is the other half.
 */

#include "qemu/osdep.h"
#include "pmu.h"

/* The page at which SeaBIOS starts the other processors. */
#define FIRMWARE_VECTOR 0x10

static bool has_slept;

/*
 * On such a resume the firmware does not wait for the processors that it starts
 * before it takes their code away, and a late one would run rubbish.  Linux
 * starts them again in any case.
 */
bool lab_drops_startup(int vector)
{
	return has_slept && vector == FIRMWARE_VECTOR;
}

void lab_wake_from_s3(void)
{
	CPUState *cpu;

	has_slept = true;
	CPU_FOREACH(cpu) {
		cpu_reset(cpu);
		x86_cpu_after_reset(X86_CPU(cpu));
	}
	pmu_power_on();
}
