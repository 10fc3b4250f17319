// SPDX-License-Identifier: BSD-2-Clause
/*
 * Takes events from libpfm4, for CPUs that have no table. The library is loaded
 * only then, because relocating it costs more than all the rest of a short run.
 */
#include "event/sources/sources.h"

#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* libpfm4 4.13 gives some of these CPUs' events the code of another. */
#define CORES_MISENCODED (CORES_COVE | CORES(GRACEMONT, INTEL_LATER))

/*
 * For the Pentium 4, libpfm4 also sets the privilege levels and the routing,
 * which the kernel chooses. Only these bits are kept.
 */
#define P4_EVENT_BITS 0x7ffffff001fc00ffULL

#define ENCODE_INACTIVE "LIBPFM_ENCODE_INACTIVE"

/* clang-format off */
#define PFM_CALLS(X)						\
	X(initialize) X(terminate) X(get_pmu_info)		\
	X(get_event_next) X(get_event_info)			\
	X(get_event_attr_info) X(get_os_event_encoding)
#define PFM_POINTER(name) __typeof__(pfm_##name) *name;
#define PFM_LOAD(name) && (pfm.name = dlsym(library, "pfm_" #name))
/* clang-format on */

static struct {
	PFM_CALLS(PFM_POINTER)
	bool loaded;
	bool knows_other_cpus;
} pfm;

/*
 * libpfm4 is not thread-safe. The lock is recursive because a visitor may
 * resolve names.
 */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

/* An environment variable is the only way to ask libpfm4 about other CPUs. */
static bool initialize_for_other_cpus(void)
{
	bool was_set = getenv(ENCODE_INACTIVE);

	pfm.terminate();
	setenv(ENCODE_INACTIVE, "1", 0);
	pfm.knows_other_cpus = pfm.initialize() == PFM_SUCCESS;
	if (!was_set)
		unsetenv(ENCODE_INACTIVE);
	return pfm.knows_other_cpus;
}

static bool load(const struct pmc_cpu *cpu)
{
	if (!pfm.loaded) {
		void *library = dlopen("libpfm.so.4", RTLD_LAZY | RTLD_LOCAL);

		pfm.loaded = library PFM_CALLS(PFM_LOAD);
	}
	if (!pfm.loaded)
		return false;
	if (!cpu->is_host && !pfm.knows_other_cpus)
		return initialize_for_other_cpus();
	return pfm.initialize() == PFM_SUCCESS;
}

/* On the host libpfm4 tells the revisions of a model apart by itself. */
static bool is_pmu_of(const struct pmc_cpu *cpu, const pfm_pmu_info_t *pmu)
{
	if (!cpu->is_host)
		return !strcmp(pmu->name, cpu->pfm_name);
	return pmu->is_present && pmu->type == PFM_PMU_TYPE_CORE &&
	       pmu->pmu != PFM_PMU_INTEL_X86_ARCH;
}

static bool find_pmu(const struct pmc_cpu *cpu, pfm_pmu_info_t *pmu)
{
	if ((!cpu->is_host && !cpu->pfm_name) || !pmc_table_problem(cpu) ||
	    (cpu->core & CORES_MISENCODED) || !load(cpu))
		return false;
	/*
	 * The installed library may know more PMUs than its header did at build
	 * time.
	 */
	for (int id = PFM_PMU_NONE; id < 2 * PFM_PMU_MAX; id++) {
		*pmu = (pfm_pmu_info_t){ .size = sizeof(*pmu) };
		if (pfm.get_pmu_info(id, pmu) == PFM_SUCCESS &&
		    is_pmu_of(cpu, pmu))
			return true;
	}
	return false;
}

static int visit_event(struct pmc_event_walk *walk, const pfm_pmu_info_t *pmu,
		       const pfm_event_info_t *event,
		       const pfm_event_attr_info_t *umask)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t arg = { .attr = &attr, .size = sizeof(arg) };
	struct pmc_event_def def = {
		.description = umask ? umask->desc : event->desc,
		.topic = pmu->name,
		.code = PMC_CODE_LIBPFM,
		.class_id = walk->cpu->class_id,
		.source = PMC_EVENT_SOURCE_LIBPFM,
		.nr_variants = 1,
	};
	char request[2 * PMC_EVENT_NAME_MAX];

	snprintf(def.name, sizeof(def.name), "%s%s%s", event->name,
		 umask ? "." : "", umask ? umask->name : "");
	if (!pmc_event_walk_wants(walk, def.name))
		return 0;
	snprintf(request, sizeof(request), "%s::%s%s%s", pmu->name, event->name,
		 umask ? ":" : "", umask ? umask->name : "");
	/* This fails for an event that needs a mask, or more than one. */
	if (pfm.get_os_event_encoding(request, PFM_PLM0 | PFM_PLM3,
				      PFM_OS_PERF_EVENT, &arg) != PFM_SUCCESS)
		return 0;
	def.variants[0].config = attr.config;
	def.variants[0].config1 = attr.config1;
	if (walk->cpu->core & CORES_EVTSEL)
		def.variants[0].config &= ~PMC_X86_MODULE_BITS;
	if (def.class_id == PMC_CLASS_P4)
		def.variants[0].config &= P4_EVENT_BITS;
	if (def.class_id == PMC_CLASS_GENERIC)
		def.variants[0].config1 = HWPMC_GENERIC_RAW;
	return walk->visit(walk, &def);
}

static int walk_event(struct pmc_event_walk *walk, const pfm_pmu_info_t *pmu,
		      int index)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	int result;

	if (pfm.get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS ||
	    (walk->name && !pmc_name_contains(walk->name, event.name)))
		return 0;
	result = visit_event(walk, pmu, &event, NULL);
	for (int i = 0; i < event.nattrs && !result; i++) {
		pfm_event_attr_info_t attr = { .size = sizeof(attr) };

		if (pfm.get_event_attr_info(index, i, PFM_OS_NONE, &attr) ==
			    PFM_SUCCESS &&
		    attr.type == PFM_ATTR_UMASK)
			result = visit_event(walk, pmu, &event, &attr);
	}
	return result;
}

int pmc_pfm_walk(struct pmc_event_walk *walk)
{
	pfm_pmu_info_t pmu;
	int result = 0;

	pthread_mutex_lock(&lock);
	if (find_pmu(walk->cpu, &pmu))
		for (int index = pmu.first_event; index != -1 && !result;
		     index = pfm.get_event_next(index))
			result = walk_event(walk, &pmu, index);
	pthread_mutex_unlock(&lock);
	return result;
}
