/* SPDX-License-Identifier: BSD-2-Clause */
/* Helpers for the tests in which an ordinary user attaches to a process. */
#ifndef TESTS_ACCESS_USER_H
#define TESTS_ACCESS_USER_H

#include "guest.h"
#include "reader.h"

/* Opens /proc/PID/mem, which proves the right to debug. Returns -1 if refused. */
int open_proof(pid_t pid);
/* Attaches the PMC, with such a proof if the kernel grants one. */
int try_attach_with_proof(uint32_t handle, pid_t pid);
/* Waits until a child has stopped itself. */
void await_stop(pid_t pid);

#endif /* TESTS_ACCESS_USER_H */
