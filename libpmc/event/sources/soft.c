// SPDX-License-Identifier: BSD-2-Clause
/*
 * Defines the events that need no PMU, which are those of classes SOFT and TSC.
 */
#include "event/sources/sources.h"

#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define SOFT_CODES (PMC_CODE_PORTABLE - PMC_CODE_SOFT)

/* clang-format off */
static const struct {
	const char *name;
	const char *description;
} events[] = {
	[HWPMC_SOFT_CLOCK_HARD] = { "CLOCK.HARD", "Ticks of a clock at the kernel's tick rate" },
	[HWPMC_SOFT_CLOCK_STAT] = { "CLOCK.STAT", "Ticks of the statistics clock" },
	[HWPMC_SOFT_CLOCK_PROF] = { "CLOCK.PROF", "Ticks of the profiling clock" },
	[HWPMC_SOFT_PAGE_FAULT_ALL] = { "PAGE_FAULT.ALL", "Page faults" },
	[HWPMC_SOFT_PAGE_FAULT_READ] = { "PAGE_FAULT.READ", "Page faults on reading" },
	[HWPMC_SOFT_PAGE_FAULT_WRITE] = { "PAGE_FAULT.WRITE", "Page faults on writing" },
	[HWPMC_SOFT_LOCK_FAILED] = { "LOCK.FAILED", "Kernel locks found already held" },
	[HWPMC_SOFT_INTR_ALL] = { "INTR.ALL", "Runs of an interrupt handler" },
	[HWPMC_SOFT_INTR_FILTER] = { "INTR.FILTER", "Interrupts that a handler dealt with itself" },
	[HWPMC_SOFT_INTR_ITHREAD] = { "INTR.ITHREAD", "Interrupts whose handler asked for its thread" },
	[HWPMC_SOFT_INTR_SCHEDULE] = { "INTR.SCHEDULE", "Wakings of an interrupt thread" },
	[HWPMC_SOFT_INTR_WAITING] = { "INTR.WAITING", "Interrupts whose thread was already due to run" },
	[HWPMC_SOFT_INTR_STRAY] = { "INTR.STRAY", "Runs of a handler that found the interrupt was not its own" },
	[HWPMC_SOFT_SCHED_SWITCH] = { "SCHED.SWITCH", "Times a thread left the CPU; samples weigh the time blocked" },
};
/* clang-format on */

/* Describes the first event numbered id or higher, if the module is there. */
static bool ask_module(uint32_t id, struct hwpmc_soft_event *event)
{
	int fd = open(HWPMC_DEVICE, O_RDWR | O_CLOEXEC);
	bool found;

	if (fd < 0)
		return false;
	*event = (struct hwpmc_soft_event){ .size = sizeof(*event), .id = id };
	found = ioctl(fd, HWPMC_IOC_SOFT_EVENT, event) == 0;
	close(fd);
	return found;
}

static void define(uint32_t id, const char *name, struct pmc_event_def *def)
{
	*def = (struct pmc_event_def){
		.topic = "software",
		.period = id == HWPMC_SOFT_CLOCK_PROF ? 2 : 1,
		.code = PMC_CODE_SOFT + id,
		.class_id = PMC_CLASS_SOFT,
		.source = PMC_EVENT_SOURCE_BUILTIN,
		.nr_variants = 1,
		.variants[0].config = id,
	};
	snprintf(def->name, sizeof(def->name), "%s", name);
}

void pmc_soft_define(const struct pmc_cpu *cpu, uint32_t id,
		     struct pmc_event_def *def)
{
	bool builtin = id < PMC_ARRAY_SIZE(events);
	struct hwpmc_soft_event event;

	define(id, builtin ? events[id].name : "", def);
	if (builtin)
		def->description = events[id].description;
	if (cpu->is_host && (!builtin || id <= HWPMC_SOFT_CLOCK_PROF) &&
	    ask_module(id, &event) && event.id == id) {
		def->period = event.default_period ?: 1;
		def->rate_hz = event.rate_hz;
	}
}

int pmc_soft_walk(struct pmc_event_walk *walk)
{
	static const struct pmc_event_def tsc = {
		.name = "TSC",
		.description = "Ticks of the time stamp counter; only counts",
		.topic = "time",
		.code = PMC_CODE_TSC,
		.class_id = PMC_CLASS_TSC,
		.source = PMC_EVENT_SOURCE_BUILTIN,
		.nr_variants = 1,
	};
	struct pmc_event_def def = tsc;
	int result = 0;

	/* An x86 of another make is CORE_OTHER, as POWER and RISC-V are. */
	if (!(walk->cpu->core &
	      (CORES_EVTSEL | CORES_P5 | CORE_P4 | CORE_OTHER)) ||
	    !strncasecmp(walk->cpu->id, "0x", 2))
		def.nr_variants = 0;
	if (pmc_event_walk_wants(walk, tsc.name))
		result = walk->visit(walk, &def);
	for (uint32_t id = 0; id < PMC_ARRAY_SIZE(events) && !result; id++) {
		if (!pmc_event_walk_wants(walk, events[id].name))
			continue;
		pmc_soft_define(walk->cpu, id, &def);
		result = walk->visit(walk, &def);
	}
	return result;
}

int pmc_dynamic_walk(struct pmc_event_walk *walk)
{
	struct hwpmc_soft_event event;
	struct pmc_event_def def;
	int result = 0;

	for (uint32_t id = HWPMC_SOFT_FIRST_DYNAMIC;
	     walk->cpu->is_host && !result && ask_module(id, &event);
	     id = event.id + 1) {
		if (!pmc_event_walk_wants(walk, event.name))
			continue;
		define(event.id, event.name, &def);
		def.period = event.default_period ?: 1;
		def.rate_hz = event.rate_hz;
		/*
		 * The description is on this stack, so a lookup must not keep
		 * it.
		 */
		def.description = walk->name ? NULL : event.description;
		result = walk->visit(walk, &def);
	}
	return result;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

/*
 * Returns a copy of a name that is never freed. Callers keep such pointers,
 * even after the kernel module that defined the event is unloaded.
 */
static const char *keep_name(const char *name)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static void *names;
	char *copy = strdup(name);
	const char *kept = NULL;
	char **node;

	if (!copy)
		return NULL;
	pthread_mutex_lock(&lock);
	node = tsearch(copy, &names, compare_names);
	if (node)
		kept = *node;
	pthread_mutex_unlock(&lock);
	if (kept != copy)
		free(copy);
	return kept;
}

const char *pmc_soft_name(uint32_t code)
{
	uint32_t id = code - PMC_CODE_SOFT;
	struct hwpmc_soft_event event;

	if (code == PMC_CODE_TSC)
		return "TSC";
	if (id < PMC_ARRAY_SIZE(events))
		return events[id].name;
	if (id < SOFT_CODES && ask_module(id, &event) && event.id == id)
		return keep_name(event.name);
	return NULL;
}
