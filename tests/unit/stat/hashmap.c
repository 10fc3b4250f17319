// SPDX-License-Identifier: BSD-2-Clause
/* The hash map, against a plain array of flags. */
#include "lib/unit.h"
#include "libpmc/stat/base/hashmap.h"

#define NR_KEYS 300

static void keys_survive_the_removal_of_others(void **state)
{
	struct stat_hashmap map = { 0 };
	bool is_present[NR_KEYS] = { 0 };
	uint32_t keys[NR_KEYS], *object, random = 1;
	size_t count = 0;

	(void)state;
	for (uint32_t i = 0; i < NR_KEYS; i++)
		keys[i] = i * i;
	assert_null(STAT_HASHMAP_REMOVE(&map, &keys[0]));
	for (int step = 0; step < 5000; step++) {
		size_t at;

		random = random * 1664525 + 1013904223;
		/* The range widens slowly, so that every size of map is full. */
		at = (random >> 8) % (1 + step * NR_KEYS / 5000);
		if (is_present[at])
			assert_ptr_equal(STAT_HASHMAP_REMOVE(&map, &keys[at]),
					 &keys[at]);
		else
			assert_int_equal(STAT_HASHMAP_ADD(&map, &keys[at],
							  &keys[at]),
					 0);
		is_present[at] = !is_present[at];
		for (uint32_t i = 0; i < NR_KEYS; i++) {
			uint32_t key = i * i;

			assert_ptr_equal(STAT_HASHMAP_FIND(&map, &key),
					 is_present[i] ? &keys[i] : NULL);
		}
	}
	STAT_HASHMAP_FOR_EACH(object, &map) {
		assert_true(is_present[object - keys]);
		is_present[object - keys] = false;
		count++;
	}
	assert_int_equal(count, map.count);
	assert_null(memchr(is_present, true, sizeof(is_present)));
	stat_hashmap_free(&map);
	assert_null(STAT_HASHMAP_FIND(&map, &keys[0]));
}

static void a_prefix_is_another_key(void **state)
{
	struct stat_hashmap map = { 0 };
	char zeros[8] = { 0 };

	(void)state;
	for (size_t i = 1; i < sizeof(zeros); i++)
		assert_int_equal(stat_hashmap_add(&map, zeros, i, zeros + i),
				 0);
	for (size_t i = 1; i < sizeof(zeros); i++)
		assert_ptr_equal(stat_hashmap_find(&map, zeros, i), zeros + i);
	assert_null(stat_hashmap_find(&map, zeros, sizeof(zeros)));
	stat_hashmap_free(&map);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(keys_survive_the_removal_of_others),
		cmocka_unit_test(a_prefix_is_another_key),
	};

	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
