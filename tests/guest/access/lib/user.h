/* SPDX-License-Identifier: BSD-2-Clause */
#ifndef TESTS_ACCESS_USER_H
#define TESTS_ACCESS_USER_H

#include "guest.h"
#include "reader.h"

/* Opens /proc/PID/mem; -1 if the kernel refuses. */
int open_proof(pid_t pid);
/* Attaches with that proof, if there is one to be had. */
int try_attach_with_proof(uint32_t handle, pid_t pid);
/* Waits until a child has stopped itself. */
void await_stop(pid_t pid);

#endif /* TESTS_ACCESS_USER_H */
