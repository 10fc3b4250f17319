// SPDX-License-Identifier: GPL-2.0
/* The module's parameters. hwpmc(4) describes them. */
#include <linux/module.h>
#include <linux/string.h>

#include "base/core.h"

struct pmc_params pmc_params = {
	.mode = PMC_MODE_AUTO,
	.callchaindepth = HWPMC_DEPTH_MAX,
	.nsamples = 128,
	.logbuffersize_kb = 256,
	.nbuffers_pcpu = 4,
	.mincount = 1000,
	.hashsize = 4096,
	.threadfreelist_max = 128,
	.profhz = 8128,
	.max_sample_rate = 100000,
	.max_sample_percent = 33,
};

static const char *const pmc_mode_names[] = { "auto", "direct", "shared" };

static int pmc_mode_set(const char *text, const struct kernel_param *param)
{
	int mode = sysfs_match_string(pmc_mode_names, text);

	if (mode < 0) {
		pr_err("mode is one of auto, direct and shared\n");
		return mode;
	}
	WRITE_ONCE(pmc_params.mode, mode);
	return 0;
}

static int pmc_mode_get(char *buffer, const struct kernel_param *param)
{
	return sprintf(buffer, "%s\n", pmc_mode_names[pmc_params.mode]);
}

static const struct kernel_param_ops pmc_mode_ops = {
	.set = pmc_mode_set,
	.get = pmc_mode_get,
};
module_param_cb(mode, &pmc_mode_ops, NULL, 0644);
MODULE_PARM_DESC(mode, "Who programs the PMU: auto, direct or shared");

/* A numeric parameter, with its inclusive bounds. */
struct pmc_range {
	unsigned int *value;
	unsigned int least;
	unsigned int most;
};

static int pmc_range_set(const char *text, const struct kernel_param *param)
{
	const struct pmc_range *range = param->arg;
	unsigned int value;

	if (kstrtouint(text, 0, &value) || value < range->least ||
	    value > range->most) {
		pr_err("%s is a number from %u to %u\n", param->name,
		       range->least, range->most);
		return -EINVAL;
	}
	WRITE_ONCE(*range->value, value);
	return 0;
}

static int pmc_range_get(char *buffer, const struct kernel_param *param)
{
	const struct pmc_range *range = param->arg;

	return sprintf(buffer, "%u\n", *range->value);
}

static const struct kernel_param_ops pmc_range_ops = {
	.set = pmc_range_set,
	.get = pmc_range_get,
};

#define PMC_PARAM(name, field, least, most, permissions, text)                 \
	static struct pmc_range pmc_range_##name = { &pmc_params.field, least, \
						     most };                   \
	module_param_cb(name, &pmc_range_ops, &pmc_range_##name, permissions); \
	MODULE_PARM_DESC(name, text)

PMC_PARAM(callchaindepth, callchaindepth, 1, HWPMC_DEPTH_MAX, 0644,
	  "Default limit on a sample's frames");
PMC_PARAM(nsamples, nsamples, 1, 65535, 0644,
	  "Samples of full depth that a default ring holds, at least");
PMC_PARAM(logbuffersize, logbuffersize_kb, 4, 16384, 0644,
	  "A default ring is nbuffers_pcpu times this many KiB");
PMC_PARAM(nbuffers_pcpu, nbuffers_pcpu, 1, 64, 0644, "See logbuffersize");
/* Some Intel events are erratic below 128. */
PMC_PARAM(mincount, mincount, 128, INT_MAX, 0644,
	  "Shortest period of a hardware event");
PMC_PARAM(hashsize, hashsize, 16, 1 << 20, 0444,
	  "Buckets in the table of monitored threads");
PMC_PARAM(threadfreelist_max, threadfreelist_max, 0, 65536, 0644,
	  "New threads that can be followed without allocating memory");
PMC_PARAM(profhz, profhz, 1, 100000, 0444, "Ticks a second of CLOCK.PROF");
PMC_PARAM(max_sample_rate, max_sample_rate, 1, 10000000, 0644,
	  "Samples a second, per PMC and CPU, before throttling");
PMC_PARAM(max_sample_percent, max_sample_percent, 1, 75, 0644,
	  "Share of a CPU's time that sampling may take, before throttling");
PMC_PARAM(user_memory_kb, user_memory_kb, 0, INT_MAX, 0644,
	  "Kernel memory for each unprivileged user; 0: 32 MiB + 4 MiB a CPU");
PMC_PARAM(user_owners, user_owners, 0, INT_MAX, 0644,
	  "Owners for each unprivileged user; 0: 4 a CPU, and 256 at least");
