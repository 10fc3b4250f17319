/* SPDX-License-Identifier: BSD-2-Clause */
/* A mock of /dev/pmc with one CPU, whose ring the test fills. */
#ifndef TESTS_DEVICE_H
#define TESTS_DEVICE_H

#include <hwpmc.h>

/* Appends a record to the ring, which libpmc must have created. */
void device_write(const struct hwpmc_record *record);

#endif /* TESTS_DEVICE_H */
