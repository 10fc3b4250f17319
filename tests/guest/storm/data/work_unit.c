// SPDX-License-Identifier: BSD-2-Clause
/* This program runs one work unit and nothing else: it has no C library. */
#include <sys/syscall.h>

#include "../lib/storm.h"

void work_unit_main(void);

void work_unit_main(void)
{
	spin(WORK_UNIT);
	__asm__ volatile("syscall" : : "a"(SYS_exit_group), "D"(0));
}
