// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the kernel's uncore drivers, and notices when one is loaded. They may
 * be modules, which come and go. Each driver's PMU is a device on perf's bus.
 */
#include <linux/device.h>

#include "base/hook.h"
#include "pmu/x86/uncore/uncore.h"

/* The bus and the callback are set before the notifier is first registered. */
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

/**
 * pmc_uncore_use_driver_hook() - be told of new drivers until a PMC is released
 * @pmc: the PMC
 * @added: called with the name of each new PMU, before that can count
 *
 * pmc_uncore_has_driver() and pmc_uncore_create_event() work only after this.
 *
 * Context: process, under the owner's lock; sleeps.
 * Return: 0 or a negative errno.
 */
int pmc_uncore_use_driver_hook(struct pmc *pmc, void (*added)(const char *name))
{
	WRITE_ONCE(pmc_driver_added, added);
	return pmc_hook_use(pmc, &pmc_driver_hook, NULL);
}

/*
 * Returns a driver's PMU, or NULL. The caller gets no reference, and the
 * driver's module may be on its way out. So the pointer may only be compared,
 * or read with pmc_pmu_type_nofault().
 */
static const struct pmu *pmc_uncore_find(const char *name)
{
	struct device *device =
		bus_find_device_by_name(pmc_perf_bus, NULL, name);
	const struct pmu *pmu = device ? pmc_pmu_of_device(device) : NULL;

	put_device(device);
	return pmu;
}

/*
 * Tells whether the kernel has a PMU of this name.
 * Context: process; sleeps.
 */
bool pmc_uncore_has_driver(const char *name)
{
	return pmc_uncore_find(name);
}

/**
 * pmc_uncore_create_event() - count through the kernel's driver of a unit
 * @name: the name of the driver's PMU
 * @config: the event, as the driver encodes it
 * @cpu: a CPU of the unit
 *
 * If the driver is unloaded meanwhile, its number may select another PMU or
 * none. So the event is kept only if it belongs to the PMU that was looked up.
 *
 * Context: process; sleeps.
 * Return: a running event, NULL if there is no such driver, or an error
 * pointer.
 */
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

	might_sleep();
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
