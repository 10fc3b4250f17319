// SPDX-License-Identifier: BSD-2-Clause
/*
 * The module's choice of rows, on the host: no register is given twice, and ordinary
 * users cannot keep root from the counters.
 */
#include "lib/kernel.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#include "count/row.h"

#define ROWS	  4
#define ANY_ROW	  (BIT(ROWS) - 1)
#define PROCESS	  HWPMC_CPU_ANY
#define MOST_PMCS 16

static struct pmc_class class = { .info.nr_rows = ROWS };
static struct pmc_owner root = { .privileged = true }, users[3];
static struct pmc pmcs[MOST_PMCS]; /* one without an owner is free */

/* Returns the row, or minus the refusal. */
static int claim(struct pmc_owner *owner, u32 cpu, u32 mask)
{
	struct hwpmc_allocate request = { .counter_mask = mask };
	struct pmc *pmc = pmcs;

	while (pmc->owner)
		pmc++;
	*pmc = (struct pmc){
		.owner = owner,
		.privileged = owner->privileged,
		.class = &class,
		.cpu = cpu,
		.mode = cpu == PROCESS ? HWPMC_MODE_PROCESS_COUNTING :
					 HWPMC_MODE_SYSTEM_COUNTING,
		.backend = HWPMC_BACKEND_DIRECT,
	};
	if (!pmc_row_claim(pmc, &request))
		return (int)pmc->row;
	pmc->owner = NULL;
	return -(int)request.refusal;
}

static void release(struct pmc *pmc)
{
	if (pmc->owner)
		pmc_row_release(pmc);
	pmc->owner = NULL;
}

static int release_all(void **state)
{
	(void)state;
	for (int i = 0; i < MOST_PMCS; i++)
		release(&pmcs[i]);
	return 0;
}

static void system_pmcs_pack_and_process_pmcs_spread(void **state)
{
	(void)state;
	for (u32 cpu = 0; cpu < KERNEL_CPUS; cpu++)
		assert_int_equal(claim(&root, cpu, ANY_ROW), 0);
	assert_int_equal(claim(&users[0], PROCESS, ANY_ROW), 1);
	assert_int_equal(claim(&users[1], PROCESS, ANY_ROW), 2);
	assert_int_equal(claim(&root, PROCESS, BIT(0)),
			 -HWPMC_REFUSAL_NO_COUNTER);
}

static void a_user_leaves_the_last_row(void **state)
{
	(void)state;
	for (int row = 0; row < ROWS - 1; row++)
		assert_int_equal(claim(&users[0], PROCESS, ANY_ROW), row);
	assert_int_equal(claim(&users[0], PROCESS, ANY_ROW),
			 -HWPMC_REFUSAL_LAST_COUNTER);
	assert_int_equal(claim(&users[1], PROCESS, ANY_ROW), 0);
	assert_int_equal(claim(&root, 0, ANY_ROW), ROWS - 1);
	assert_int_equal(claim(&root, 0, ANY_ROW), -HWPMC_REFUSAL_NO_COUNTER);

	/* In shared mode a row is no register, so root can join a user's. */
	pmcs[1].backend = HWPMC_BACKEND_SHARED;
	assert_int_equal(claim(&root, 0, ANY_ROW), 1);
}

static void a_disabled_counter_is_not_given(void **state)
{
	(void)state;
	assert_int_equal(pmc_row_set_disabled(2, 1, true), 0);
	assert_int_equal(claim(&root, 1, BIT(2)), -HWPMC_REFUSAL_DISABLED);
	assert_int_equal(claim(&root, PROCESS, BIT(2)),
			 -HWPMC_REFUSAL_NO_COUNTER);
	assert_int_equal(claim(&root, 0, BIT(2)), 2);
	assert_int_equal(pmc_row_set_disabled(2, 0, true), -EBUSY);
	assert_int_equal(pmc_row_set_disabled(2, 1, false), 0);
	assert_int_equal(claim(&root, 1, BIT(2)), 2);
}

static void check_rows(void)
{
	u32 with_users = 0;

	for (const struct pmc *a = pmcs; a < pmcs + MOST_PMCS; a++) {
		if (a->owner && !a->privileged)
			with_users |= BIT(a->row);
		for (const struct pmc *b = pmcs; a->owner && b < a; b++) {
			if (!b->owner || a->row != b->row)
				continue;
			assert_int_equal(pmc_is_system(a), pmc_is_system(b));
			assert_true(pmc_is_system(a) ? a->cpu != b->cpu :
						       a->owner != b->owner);
		}
	}
	assert_int_not_equal(with_users, ANY_ROW);
}

static void no_register_is_given_twice(void **state)
{
	unsigned int given = 0;

	(void)state;
	for (int i = 0; i < 100000; i++) {
		u32 mask = 1 + kernel_random(ANY_ROW), who = kernel_random(5);
		int row;

		release(&pmcs[kernel_random(MOST_PMCS)]);
		row = claim(who < 3 ? &users[who] : &root,
			    who == 4 ? kernel_random(KERNEL_CPUS) : PROCESS,
			    mask);
		assert_true(row < 0 || mask & BIT(row));
		given += row >= 0;
		check_rows();
	}
	assert_in_range(given, 10000, 90000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(
			system_pmcs_pack_and_process_pmcs_spread, release_all),
		cmocka_unit_test_teardown(a_user_leaves_the_last_row,
					  release_all),
		cmocka_unit_test_teardown(a_disabled_counter_is_not_given,
					  release_all),
		cmocka_unit_test_teardown(no_register_is_given_twice,
					  release_all),
	};

	pmc_class_add(&class);
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
