// SPDX-License-Identifier: BSD-2-Clause
/*
 * libpmc explains a failure for lack of memory, of a thread or of a feature.
 * lab: each-mode
 */
#include <sys/resource.h>

#include "lib/helpers.h"

static int open_null(void)
{
	int fd = open("/dev/null", O_WRONLY);

	CHECK_OK(fd);
	return fd;
}

static int configure_rings_of(uint32_t bytes)
{
	struct pmc_log_options options = { .size = sizeof(options),
					   .ring_bytes = bytes };

	return pmc_configure_log(open_null(), &options);
}

/* After each failure, the same call works within the limit. */
static void as_user(void)
{
	struct rlimit none = { 0, 100 }, some = { 100, 100 };

	become_user(NOBODY);
	PMC_OK(pmc_init());
	PMC_FAILS(configure_rings_of(256 << 20), ENOMEM, "your share");

	CHECK_OK(setrlimit(RLIMIT_NPROC, &none));
	PMC_FAILS(pmc_configure_logfile(open_null()), EAGAIN, "thread");
	CHECK_OK(setrlimit(RLIMIT_NPROC, &some));
	PMC_OK(pmc_configure_logfile(open_null()));
	PMC_OK(pmc_writelog(1));
}

int main(void)
{
	pmc_id_t id;

	let_users_in();
	run_in_child(as_user);

	PMC_OK(pmc_init());
	/* The guest has two CPUs, and 2 GiB. */
	PMC_FAILS(configure_rings_of(1 << 30), ENOMEM, "smaller rings");
	PMC_FAILS(pmc_allocate("tsc", PMC_MODE_TS, 0, PMC_CPU_ANY, &id),
		  EOPNOTSUPP, "tsc");
	return 0;
}
