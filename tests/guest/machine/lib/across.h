/* SPDX-License-Identifier: BSD-2-Clause */
/* Checks counts and samples across CPU hotplug or a suspend. */
#ifndef TESTS_MACHINE_ACROSS_H
#define TESTS_MACHINE_ACROSS_H

#include "guest.h"
#include "reader.h"

void set_online(int cpu, bool online);

/* Works on a CPU before and after disrupt(), and checks that no event is lost. */
void measure_across(int cpu, void (*disrupt)(void));

#endif /* TESTS_MACHINE_ACROSS_H */
