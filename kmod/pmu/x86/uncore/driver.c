// SPDX-License-Identifier: GPL-2.0
/* The kernel's uncore drivers, which come and go: each is a device on perf's bus. */
#include <linux/device.h>

#include "base/hook.h"
#include "pmu/x86/uncore/uncore.h"

/* These two are set before the hook is first attached, and stay. */
static typeof_member(struct device, bus) pmc_perf_bus;
static void (*pmc_driver_added)(const char *name);

static int pmc_driver_notify(struct notifier_block *block, unsigned long action,
			     void *device)
{
	if (action == BUS_NOTIFY_ADD_DEVICE)
		pmc_driver_added(dev_name(device));
	return NOTIFY_DONE;
}

static struct notifier_block pmc_driver_notifier = {
	.notifier_call = pmc_driver_notify,
};

/* The bus is not exported, but the software PMU is on it. */
static int pmc_perf_bus_find(void)
{
	struct perf_event *event = pmc_perf_dummy();
	const struct device *device;

	if (IS_ERR(event))
		return PTR_ERR(event);
	device = pmc_pmu_device(pmc_event_pmu(event));
	if (device)
		pmc_perf_bus = device->bus;
	perf_event_release_kernel(event);
	return pmc_perf_bus ? 0 : -EOPNOTSUPP;
}

static int pmc_driver_attach(struct pmc_hook *hook)
{
	int err = pmc_perf_bus ? 0 : pmc_perf_bus_find();

	return err ?: bus_register_notifier(pmc_perf_bus, &pmc_driver_notifier);
}

static void pmc_driver_detach(struct pmc_hook *hook)
{
	bus_unregister_notifier(pmc_perf_bus, &pmc_driver_notifier);
}

static struct pmc_hook pmc_driver_hook = {
	.name = "event_source",
	.attach = pmc_driver_attach,
	.detach = pmc_driver_detach,
};

/*
 * For as long as the PMC exists, @arrived is called when a driver registers, and
 * before it can count. The other calls here need this one first.
 */
int pmc_uncore_use_driver_hook(struct pmc *pmc, void (*added)(const char *name))
{
	WRITE_ONCE(pmc_driver_added, added);
	return pmc_hook_use(pmc, &pmc_driver_hook, NULL);
}

/* The driver's PMU or NULL. Nothing holds it: the module may be on its way out. */
static const struct pmu *pmc_uncore_find(const char *name)
{
	struct device *device =
		bus_find_device_by_name(pmc_perf_bus, NULL, name);
	const struct pmu *pmu = device ? pmc_pmu_of_device(device) : NULL;

	put_device(device);
	return pmu;
}

bool pmc_uncore_has_driver(const char *name)
{
	return pmc_uncore_find(name);
}

/* Returns a running event, NULL if there is no such driver, or an error pointer. */
struct perf_event *pmc_uncore_create_event(const char *name, u64 config,
					   unsigned int cpu)
{
	const struct pmu *pmu = pmc_uncore_find(name);
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.config = config,
		.pinned = 1,
	};
	struct perf_event *event;

	if (!pmu)
		return NULL;
	if (pmc_pmu_type_nofault(pmu, &attr.type))
		return ERR_PTR(-ENOSPC);
	event = pmc_cpu_event_create(&attr, cpu, NULL, NULL);
	if (IS_ERR(event))
		return PTR_ERR(event) == -ENOMEM ? event : ERR_PTR(-ENOSPC);
	if (pmc_event_pmu(event) == pmu && pmc_event_is_active(event))
		return event;
	perf_event_release_kernel(event);
	return ERR_PTR(-ENOSPC);
}
