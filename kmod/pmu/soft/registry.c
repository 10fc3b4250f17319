// SPDX-License-Identifier: GPL-2.0
/*
 * Lists the soft events that exist: the built-in ones, and those that other
 * modules register. include/hwpmc_soft.h documents the exported functions.
 */
#include <linux/ctype.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/slab.h>

#include "pmu/soft/soft.h"

/*
 * The rate is prime, as on FreeBSD, so that it does not keep step with the
 * tick.
 */
#define PMC_STAT_HZ 127

struct pmc_dynamic_event {
	struct pmc_soft_source source;
	struct pmc_soft_event event;
	u32 id;
	char name[HWPMC_NAME_MAX];
	char description[sizeof_field(struct hwpmc_soft_event, description)];
};

#define PMC_CLOCK(text, about, hz, period)                 \
	{                                                  \
		text, about, HWPMC_SOFT_F_USER, hz, period \
	}
#define PMC_FAULT(text, about)                                            \
	{                                                                 \
		text, about, HWPMC_SOFT_F_USER, 0, 1, pmc_soft_use_faults \
	}
#define PMC_INTR(text, about)                                 \
	{                                                     \
		text, about, 0, 0, 1, pmc_soft_use_interrupts \
	}

static const struct pmc_soft_event pmc_builtin_events[] = {
	[HWPMC_SOFT_CLOCK_HARD] =
		PMC_CLOCK("CLOCK.HARD", "Ticks at the kernel's HZ", HZ, 1),
	[HWPMC_SOFT_CLOCK_STAT] = PMC_CLOCK(
		"CLOCK.STAT", "Ticks at a slow, odd rate", PMC_STAT_HZ, 1),
	/* The rate of this clock is the profhz parameter. */
	[HWPMC_SOFT_CLOCK_PROF] =
		PMC_CLOCK("CLOCK.PROF", "Ticks at the profiling rate", 0, 2),
	[HWPMC_SOFT_PAGE_FAULT_ALL] =
		PMC_FAULT("PAGE_FAULT.ALL", "Page faults"),
	[HWPMC_SOFT_PAGE_FAULT_READ] = PMC_FAULT(
		"PAGE_FAULT.READ", "Page faults on reading or executing"),
	[HWPMC_SOFT_PAGE_FAULT_WRITE] =
		PMC_FAULT("PAGE_FAULT.WRITE", "Page faults on writing"),
	[HWPMC_SOFT_LOCK_FAILED] = { "LOCK.FAILED",
				     "A kernel lock was not free", 0, 0, 1,
				     pmc_soft_use_locks },
	[HWPMC_SOFT_INTR_ALL] =
		PMC_INTR("INTR.ALL", "An interrupt handler ran"),
	[HWPMC_SOFT_INTR_FILTER] =
		PMC_INTR("INTR.FILTER", "A handler dealt with its interrupt"),
	[HWPMC_SOFT_INTR_ITHREAD] =
		PMC_INTR("INTR.ITHREAD", "A handler asked for its thread"),
	[HWPMC_SOFT_INTR_SCHEDULE] =
		PMC_INTR("INTR.SCHEDULE", "A handler's thread was woken"),
	[HWPMC_SOFT_INTR_WAITING] =
		PMC_INTR("INTR.WAITING", "A handler's thread was already due"),
	[HWPMC_SOFT_INTR_STRAY] =
		PMC_INTR("INTR.STRAY", "An interrupt was not the handler's"),
	[HWPMC_SOFT_SCHED_SWITCH] = { "SCHED.SWITCH",
				      "Context switches; samples weigh the time off the CPU",
				      HWPMC_SOFT_F_USER, 0, 1,
				      pmc_soft_use_switches },
};

/*
 * The events of other modules, under pmc_soft_lock. A PMC refers to its event
 * only by number, so it may outlive the event. No number is used twice, so such
 * a PMC can never come to count another event.
 */
static DEFINE_XARRAY(pmc_dynamic_events);
static u32 pmc_next_dynamic_id = HWPMC_SOFT_FIRST_DYNAMIC;
static DEFINE_MUTEX(pmc_soft_lock);

/* Copies the first event whose number is *@id or higher, and updates *@id. */
static bool pmc_soft_event_find(unsigned long *id, struct pmc_soft_event *copy)
{
	struct pmc_dynamic_event *dynamic;

	lockdep_assert_held(&pmc_soft_lock);
	if (*id < ARRAY_SIZE(pmc_builtin_events)) {
		*copy = pmc_builtin_events[array_index_nospec(
			*id, ARRAY_SIZE(pmc_builtin_events))];
		if (*id == HWPMC_SOFT_CLOCK_PROF)
			copy->rate_hz = pmc_params.profhz;
		return true;
	}
	dynamic = xa_find(&pmc_dynamic_events, id, U32_MAX, XA_PRESENT);
	if (dynamic)
		*copy = dynamic->event;
	return dynamic;
}

/**
 * pmc_soft_event_get() - look up a soft event
 * @id: the event's number
 * @copy: receives the event. Its strings must not be used, since the event may
 *	be unregistered at any time.
 *
 * Context: process; sleeps.
 * Return: whether the event exists.
 */
bool pmc_soft_event_get(u64 id, struct pmc_soft_event *copy)
{
	unsigned long found = id;
	bool exists;

	mutex_lock(&pmc_soft_lock);
	exists = id <= U32_MAX && pmc_soft_event_find(&found, copy) &&
		 found == id;
	mutex_unlock(&pmc_soft_lock);
	return exists;
}

/**
 * pmc_soft_event_count_user() - note that a PMC has gained or lost an event
 * @id: the event's number
 * @change: 1 or -1
 *
 * Only the events of other modules count their users, for pmc_soft_fire().
 *
 * Context: process; sleeps.
 */
void pmc_soft_event_count_user(u64 id, int change)
{
	struct pmc_dynamic_event *dynamic;

	mutex_lock(&pmc_soft_lock);
	dynamic = xa_load(&pmc_dynamic_events, id);
	if (dynamic)
		atomic_add(change, &dynamic->source.users);
	mutex_unlock(&pmc_soft_lock);
}

/**
 * pmc_soft_event_describe() - answer HWPMC_IOC_SOFT_EVENT
 * @info: receives the first event whose number is @info->id or higher
 *
 * Context: process; sleeps.
 * Return: 0, or -ENOENT if there is no such event.
 */
int pmc_soft_event_describe(struct hwpmc_soft_event *info)
{
	unsigned long id = info->id;
	struct pmc_soft_event event;
	bool found;

	mutex_lock(&pmc_soft_lock);
	found = pmc_soft_event_find(&id, &event);
	if (found) {
		*info = (struct hwpmc_soft_event){
			.id = id,
			.flags = event.flags,
			.rate_hz = event.rate_hz,
			.default_period = event.default_period,
		};
		strscpy(info->name, event.name, sizeof(info->name));
		strscpy(info->description, event.description,
			sizeof(info->description));
	}
	mutex_unlock(&pmc_soft_lock);
	return found ? 0 : -ENOENT;
}

static bool pmc_soft_name_valid(const char *name)
{
	size_t length;

	for (length = 0; name[length]; length++)
		if (!isascii(name[length]) ||
		    !(isalnum(name[length]) || strchr("._", name[length])))
			return false;
	return length && length < HWPMC_NAME_MAX;
}

/* Users may type a name in either case, and with either separator. */
static bool pmc_soft_names_clash(const char *a, const char *b)
{
	for (; *a && *b; a++, b++)
		if (tolower(*a) != tolower(*b) && (isalnum(*a) || isalnum(*b)))
			return false;
	return *a == *b;
}

static int pmc_soft_insert(struct pmc_dynamic_event *dynamic)
{
	struct pmc_soft_event event;
	unsigned long id;

	for (id = 0; pmc_soft_event_find(&id, &event); id++)
		if (pmc_soft_names_clash(event.name, dynamic->name))
			return -EEXIST;
	if (pmc_next_dynamic_id == U32_MAX)
		return -ENOMEM;
	dynamic->id = pmc_next_dynamic_id++;
	return xa_insert(&pmc_dynamic_events, dynamic->id, dynamic, GFP_KERNEL);
}

/*
 * Defines an event; see include/hwpmc_soft.h.
 * Context: process; sleeps.
 */
struct pmc_soft_source *pmc_soft_register(const char *name,
					  const char *description,
					  u64 default_period)
{
	struct pmc_dynamic_event *dynamic;
	int err;

	if (!pmc_soft_name_valid(name) || !default_period ||
	    default_period > PMC_PERIOD_MAX)
		return ERR_PTR(-EINVAL);
	dynamic = kzalloc(sizeof(*dynamic), GFP_KERNEL);
	if (!dynamic)
		return ERR_PTR(-ENOMEM);
	strscpy(dynamic->name, name, sizeof(dynamic->name));
	strscpy(dynamic->description, description,
		sizeof(dynamic->description));
	dynamic->event.name = dynamic->name;
	dynamic->event.description = dynamic->description;
	dynamic->event.default_period = default_period;

	mutex_lock(&pmc_soft_lock);
	err = pmc_soft_insert(dynamic);
	mutex_unlock(&pmc_soft_lock);
	if (err) {
		kfree(dynamic);
		return ERR_PTR(err);
	}
	return &dynamic->source;
}
EXPORT_SYMBOL_GPL(pmc_soft_register);

static struct pmc_dynamic_event *pmc_dynamic(struct pmc_soft_source *source)
{
	return container_of(source, struct pmc_dynamic_event, source);
}

/*
 * Withdraws an event; see include/hwpmc_soft.h.
 * Context: process; sleeps.
 */
void pmc_soft_unregister(struct pmc_soft_source *source)
{
	mutex_lock(&pmc_soft_lock);
	xa_erase(&pmc_dynamic_events, pmc_dynamic(source)->id);
	mutex_unlock(&pmc_soft_lock);
	kfree(pmc_dynamic(source));
}
EXPORT_SYMBOL_GPL(pmc_soft_unregister);

/*
 * Counts and samples an event for pmc_soft_fire(), at its caller's address.
 * Context: any.
 */
noinline void pmc_soft_source_hit(struct pmc_soft_source *source)
{
	struct pmc_sample_data sd = { .caller = _RET_IP_ };

	pmc_soft_count(pmc_dynamic(source)->id, PMC_SOFT_ALL, &sd);
}
EXPORT_SYMBOL_GPL(pmc_soft_source_hit);
