// SPDX-License-Identifier: GPL-2.0
/* Loading this loses memory. */

#include <linux/module.h>
#include <linux/slab.h>

static int __init lab_leak_init(void)
{
	/* A stale pointer, on a stack say, can hide one. */
	for (int i = 0; i < 16; i++)
		if (!kzalloc(100, GFP_KERNEL))
			return -ENOMEM;
	return 0;
}
module_init(lab_leak_init);

MODULE_DESCRIPTION("Leak memory");
MODULE_LICENSE("GPL");
