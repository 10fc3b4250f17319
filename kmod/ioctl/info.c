// SPDX-License-Identifier: GPL-2.0
/* The ioctls that describe the module, its soft events and kernel symbols. */
#include <linux/kallsyms.h>
#include <linux/slab.h>

#include "base/access.h"
#include "base/class.h"
#include "ioctl/ioctl.h"
#include "ring/ring.h"

/*
 * Handles HWPMC_IOC_INFO.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_info_ioctl(struct pmc_owner *owner, void *argument)
{
	struct hwpmc_info *info = argument;
	unsigned int i;

	*info = (struct hwpmc_info){
		.abi_version = HWPMC_ABI_VERSION,
		.nr_cpus = nr_cpu_ids,
		.nr_rows = pmc_nr_rows,
		.nr_classes = pmc_nr_classes,
		.min_period = READ_ONCE(pmc_params.mincount),
		.max_frequency = READ_ONCE(pmc_params.max_sample_rate),
		.default_depth = READ_ONCE(pmc_params.callchaindepth),
		.default_ring_bytes = pmc_rings_default_bytes(),
	};
	if (pmc_access_privileged(owner))
		info->flags |= HWPMC_INFO_PRIVILEGED;
	if (pmc_access_kernel(owner))
		info->flags |= HWPMC_INFO_KERNEL;
	for (i = 0; i < pmc_nr_classes; i++)
		info->classes[i] = pmc_classes[i]->info;
	pmc_backend_ops->describe(info);
	return 0;
}

/*
 * Handles HWPMC_IOC_SOFT_EVENT, through the class that names its own events.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_event_ioctl(struct pmc_owner *owner, void *argument)
{
	unsigned int i;

	for (i = 0; i < pmc_nr_classes; i++)
		if (pmc_classes[i]->describe_event)
			return pmc_classes[i]->describe_event(argument);
	return -ENOENT;
}

/*
 * Handles HWPMC_IOC_STATS. The CPUs go on counting while their sums are read.
 *
 * Context: process, under the owner's lock; does not sleep.
 */
int pmc_stats_ioctl(struct pmc_owner *owner, void *argument)
{
	struct hwpmc_stats *sum = argument;
	unsigned int cpu;

	if (sum->reserved)
		return -EINVAL;
	memset(sum, 0, sizeof(*sum));
	for_each_possible_cpu(cpu) {
		const struct hwpmc_stats *stats = per_cpu_ptr(&pmc_stats, cpu);

		sum->interrupts += stats->interrupts;
		sum->interrupts_ignored += stats->interrupts_ignored;
		sum->samples_lost += stats->samples_lost;
		sum->ioctls += stats->ioctls;
		sum->ioctl_errors += stats->ioctl_errors;
		sum->records += stats->records;
		sum->records_lost += stats->records_lost;
		sum->wakeups += stats->wakeups;
	}
	return 0;
}

/* Parses sprint_symbol()'s "name+0xoffset/0xlength [module]". */
static int pmc_kernel_symbol_parse(struct hwpmc_kernel_symbol *symbol,
				   char *text)
{
	char *name = strsep(&text, "+");
	char *offset_text = strsep(&text, "/");
	char *length_text = strsep(&text, " ");
	u64 offset;

	if (!length_text || kstrtou64(offset_text, 16, &offset) ||
	    kstrtou32(length_text, 16, &symbol->length))
		return -ENOENT;
	symbol->address -= offset;
	strscpy_pad(symbol->name, name, sizeof(symbol->name));
	strsep(&text, "[");
	strscpy_pad(symbol->module, strsep(&text, "]") ?: "",
		    sizeof(symbol->module));
	return 0;
}

/*
 * Handles HWPMC_IOC_KERNEL_SYMBOL.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_kernel_symbol_ioctl(struct pmc_owner *owner, void *argument)
{
	struct hwpmc_kernel_symbol *symbol = argument;
	char *text;
	int err;

	if (!pmc_access_kernel(owner))
		return -EPERM;
	if (symbol->address > ULONG_MAX)
		return -ENOENT;
	text = kmalloc(KSYM_SYMBOL_LEN, GFP_KERNEL);
	if (!text)
		return -ENOMEM;
	sprint_symbol(text, symbol->address);
	err = pmc_kernel_symbol_parse(symbol, text);
	kfree(text);
	return err;
}
