// SPDX-License-Identifier: BSD-2-Clause
/*
 * Parses a cpuid string, and looks up the design and class of that CPU's
 * counters.
 */
#include "event/cpu/cpu.h"
#include "event/name.h"
#include "event/text.h"

#include <stdlib.h>
#include <string.h>

struct model {
	uint32_t first, last;
	uint64_t core;
	enum pmc_cputype type;
	const char *pfm_name;
};

/*
 * In each table of models, the first row that covers the key applies. The last
 * row covers every key.
 */
#define X86(family, model) ((family) << 8 | (model))
#define FAMILY(family)	   X86(family, 0), X86(family, 0xff)
#define INTEL(model, core, type, pfm)                                          \
	{                                                                      \
		X86(6, model), X86(6, model), CORE_##core, PMC_CPU_##type, pfm \
	}
#define ONE(key) key, key
#define REST	 0, UINT32_MAX

/* clang-format off */
static const struct model intel_models[] = {
	{ ONE(X86(5, 4)), CORE_P5MMX, PMC_CPU_INTEL_P5, NULL },
	{ ONE(X86(5, 8)), CORE_P5MMX, PMC_CPU_INTEL_P5, NULL },
	{ X86(5, 0), X86(5, 7), CORE_P5, PMC_CPU_INTEL_P5, NULL },
	{ X86(6, 0), X86(6, 2), CORE_PPRO, PMC_CPU_INTEL_P6, "ppro" },
	{ X86(6, 3), X86(6, 6), CORE_PII, PMC_CPU_INTEL_PII, "pii" },
	INTEL(0x09, PM, INTEL_PM, "pm"),
	INTEL(0x0d, PM, INTEL_PM, "pm"),
	{ X86(6, 7), X86(6, 0xb), CORE_PIII, PMC_CPU_INTEL_PIII, "p6" },
	{ X86(15, 0), X86(15, 2), CORE_P4, PMC_CPU_INTEL_PIV, "netburst" },
	{ FAMILY(15), CORE_P4, PMC_CPU_INTEL_PIV, "netburst_p" },
	INTEL(0x0e, YONAH, INTEL_CORE, "coreduo"),
	INTEL(0x0f, MEROM, INTEL_CORE2, "core"),
	INTEL(0x16, MEROM, INTEL_CORE2, "core"),
	INTEL(0x17, MEROM, INTEL_CORE2EXTREME, "core"),
	INTEL(0x1d, MEROM, INTEL_CORE2EXTREME, "core"),
	INTEL(0x1a, NEHALEM, INTEL_COREI7, "nhm"),
	INTEL(0x1e, NEHALEM, INTEL_COREI7, "nhm"),
	INTEL(0x1f, NEHALEM, INTEL_COREI7, "nhm"),
	INTEL(0x2e, NEHALEM, INTEL_NEHALEM_EX, "nhm_ex"),
	INTEL(0x25, WESTMERE, INTEL_WESTMERE, "wsm"),
	INTEL(0x2c, WESTMERE, INTEL_WESTMERE, "wsm_dp"),
	INTEL(0x2f, WESTMERE, INTEL_WESTMERE_EX, "wsm_dp"),
	INTEL(0x2a, SANDYBRIDGE, INTEL_SANDYBRIDGE, "snb"),
	INTEL(0x2d, SANDYBRIDGE, INTEL_SANDYBRIDGE_XEON, "snb_ep"),
	INTEL(0x3a, SANDYBRIDGE, INTEL_IVYBRIDGE, "ivb"),
	INTEL(0x3e, SANDYBRIDGE, INTEL_IVYBRIDGE_XEON, "ivb_ep"),
	INTEL(0x3c, HASWELL, INTEL_HASWELL, "hsw"),
	INTEL(0x45, HASWELL, INTEL_HASWELL, "hsw"),
	INTEL(0x46, HASWELL, INTEL_HASWELL, "hsw"),
	INTEL(0x3f, HASWELL, INTEL_HASWELL_XEON, "hsw_ep"),
	INTEL(0x3d, HASWELL, INTEL_BROADWELL, "bdw"),
	INTEL(0x47, HASWELL, INTEL_BROADWELL, "bdw"),
	INTEL(0x4f, HASWELL, INTEL_BROADWELL_XEON, "bdw_ep"),
	INTEL(0x56, HASWELL, INTEL_BROADWELL_XEON, "bdw"),
	INTEL(0x4e, SKYLAKE, INTEL_SKYLAKE, "skl"),
	INTEL(0x5e, SKYLAKE, INTEL_SKYLAKE, "skl"),
	INTEL(0x8e, SKYLAKE, INTEL_SKYLAKE, "skl"),
	INTEL(0x9e, SKYLAKE, INTEL_SKYLAKE, "skl"),
	INTEL(0xa5, SKYLAKE, INTEL_SKYLAKE, "skl"),
	INTEL(0xa6, SKYLAKE, INTEL_SKYLAKE, "skl"),
	INTEL(0x55, SKYLAKE, INTEL_SKYLAKE_XEON, "skx"),
	INTEL(0x7d, ICELAKE, INTEL_ICELAKE, NULL),
	INTEL(0x7e, ICELAKE, INTEL_ICELAKE, NULL),
	INTEL(0x8c, ICELAKE, INTEL_ICELAKE, NULL),
	INTEL(0x8d, ICELAKE, INTEL_ICELAKE, NULL),
	INTEL(0xa7, ICELAKE, INTEL_ICELAKE, NULL),
	INTEL(0x6a, ICELAKE, INTEL_ICELAKE_XEON, NULL),
	INTEL(0x6c, ICELAKE, INTEL_ICELAKE_XEON, NULL),
	INTEL(0x8f, GOLDENCOVE, INTEL_EMERALD_RAPIDS, NULL),
	INTEL(0xcf, GOLDENCOVE, INTEL_EMERALD_RAPIDS, NULL),
	INTEL(0xad, GOLDENCOVE, INTEL_GRANITE_RAPIDS, NULL),
	INTEL(0xae, GOLDENCOVE, INTEL_GRANITE_RAPIDS, NULL),
	INTEL(0x1c, SILVERMONT, INTEL_ATOM, "atom"),
	INTEL(0x26, SILVERMONT, INTEL_ATOM, "atom"),
	INTEL(0x27, SILVERMONT, INTEL_ATOM, "atom"),
	INTEL(0x35, SILVERMONT, INTEL_ATOM, "atom"),
	INTEL(0x36, SILVERMONT, INTEL_ATOM, "atom"),
	INTEL(0x37, SILVERMONT, INTEL_ATOM_SILVERMONT, "slm"),
	INTEL(0x4a, SILVERMONT, INTEL_ATOM_SILVERMONT, "slm"),
	INTEL(0x4c, SILVERMONT, INTEL_ATOM_SILVERMONT, "slm"),
	INTEL(0x4d, SILVERMONT, INTEL_ATOM_SILVERMONT, "slm"),
	INTEL(0x5a, SILVERMONT, INTEL_ATOM_SILVERMONT, "slm"),
	INTEL(0x57, SILVERMONT, GENERIC, "knl"),
	INTEL(0x85, SILVERMONT, GENERIC, "knm"),
	INTEL(0x5c, GOLDMONT, INTEL_ATOM_GOLDMONT, "glm"),
	INTEL(0x5f, GOLDMONT, INTEL_ATOM_GOLDMONT, "glm"),
	INTEL(0x7a, GOLDMONT, INTEL_ATOM_GOLDMONT_P, NULL),
	INTEL(0x86, GOLDMONT, INTEL_ATOM_TREMONT, "tmt"),
	INTEL(0x96, GOLDMONT, INTEL_ATOM_TREMONT, "tmt"),
	INTEL(0x9c, GOLDMONT, INTEL_ATOM_TREMONT, "tmt"),
	INTEL(0xbe, GRACEMONT, INTEL_ALDERLAKEN, NULL),
	INTEL(0xaf, GRACEMONT, GENERIC, NULL),
	INTEL(0xb6, GRACEMONT, GENERIC, NULL),
	INTEL(0x97, ALDERLAKE, INTEL_ALDERLAKE, NULL),
	INTEL(0x9a, ALDERLAKE, INTEL_ALDERLAKE, NULL),
	INTEL(0xb7, ALDERLAKE, INTEL_ALDERLAKE, NULL),
	INTEL(0xba, ALDERLAKE, INTEL_ALDERLAKE, NULL),
	INTEL(0xbf, ALDERLAKE, INTEL_ALDERLAKE, NULL),
	INTEL(0xaa, ALDERLAKE, GENERIC, NULL),
	INTEL(0xac, ALDERLAKE, GENERIC, NULL),
	INTEL(0xb5, ALDERLAKE, GENERIC, NULL),
	INTEL(0xbd, LUNARLAKE, GENERIC, NULL),
	INTEL(0xc5, LUNARLAKE, GENERIC, NULL),
	INTEL(0xc6, LUNARLAKE, GENERIC, NULL),
	INTEL(0xcc, LUNARLAKE, GENERIC, NULL),
	{ FAMILY(6), CORE_INTEL_LATER, PMC_CPU_GENERIC, NULL },
	{ X86(16, 0), UINT32_MAX, CORE_INTEL_LATER, PMC_CPU_GENERIC, NULL },
	{ REST, CORE_OTHER, PMC_CPU_GENERIC, NULL },
};

#define AMD(family, first, last, core, pfm) \
	{ X86(family, first), X86(family, last), CORE_##core, PMC_CPU_AMD_K8, pfm }

static const struct model amd_models[] = {
	{ FAMILY(6), CORE_K7, PMC_CPU_AMD_K7, "amd64_k7" },
	AMD(0x0f, 0x00, 0x0f, K8, "amd64_k8_revb"),
	AMD(0x0f, 0x10, 0x1f, K8, "amd64_k8_revd"),
	AMD(0x0f, 0x20, 0x3f, K8, "amd64_k8_reve"),
	AMD(0x0f, 0x40, 0xff, K8, "amd64_k8_revf"),
	AMD(0x10, 0x00, 0x03, K10, "amd64_fam10h_barcelona"),
	AMD(0x10, 0x04, 0x07, K10, "amd64_fam10h_shanghai"),
	AMD(0x10, 0x08, 0xff, K10, "amd64_fam10h_istanbul"),
	AMD(0x11, 0x00, 0xff, AMD_MOBILE, "amd64_fam11h_turion"),
	AMD(0x12, 0x00, 0xff, AMD_MOBILE, "amd64_fam12h_llano"),
	AMD(0x14, 0x00, 0xff, AMD_MOBILE, "amd64_fam14h_bobcat"),
	AMD(0x15, 0x00, 0xff, BULLDOZER, "amd64_fam15h_interlagos"),
	AMD(0x16, 0x00, 0xff, JAGUAR, "amd64_fam16h"),
	AMD(0x17, 0x00, 0x2f, ZEN1, "amd64_fam17h_zen1"),
	AMD(0x17, 0x30, 0xff, ZEN2, "amd64_fam17h_zen2"),
	AMD(0x18, 0x00, 0xff, ZEN1, "amd64_fam17h_zen1"),
	AMD(0x19, 0x00, 0x0f, ZEN3, "amd64_fam19h_zen3"),
	AMD(0x19, 0x20, 0x5f, ZEN3, "amd64_fam19h_zen3"),
	AMD(0x19, 0x00, 0xff, ZEN4, "amd64_fam19h_zen4"),
	AMD(0x1a, 0x00, 0x4f, ZEN5, "amd64_fam1ah_zen5"),
	AMD(0x1a, 0x60, 0x7f, ZEN5, "amd64_fam1ah_zen5"),
	{ X86(0x1a, 0), UINT32_MAX, CORE_AMD_LATER, PMC_CPU_AMD_K8, NULL },
	{ REST, CORE_OTHER, PMC_CPU_GENERIC, NULL },
};

/* The key is the MIDR's implementer and part number. */
static const struct model arm_models[] = {
	{ ONE(0x41c05), CORE_ARMV7, PMC_CPU_ARMV7_CORTEX_A5, NULL },
	{ ONE(0x41c07), CORE_ARMV7, PMC_CPU_ARMV7_CORTEX_A7, "arm_ac7" },
	{ ONE(0x41c08), CORE_ARMV7, PMC_CPU_ARMV7_CORTEX_A8, "arm_ac8" },
	{ ONE(0x41c09), CORE_CORTEX_A9, PMC_CPU_ARMV7_CORTEX_A9, "arm_ac9" },
	{ 0x41c0d, 0x41c0e, CORE_CORTEX_A15, PMC_CPU_ARMV7_CORTEX_A17, NULL },
	{ ONE(0x41c0f), CORE_CORTEX_A15, PMC_CPU_ARMV7_CORTEX_A15, "arm_ac15" },
	{ ONE(0x41d03), CORE_ARMV8, PMC_CPU_ARMV8_CORTEX_A53, "arm_ac53" },
	{ ONE(0x41d07), CORE_ARMV8, PMC_CPU_ARMV8_CORTEX_A57, "arm_ac57" },
	{ ONE(0x41d0b), CORE_ARMV8, PMC_CPU_ARMV8_CORTEX_A76, NULL },
	{ 0x41000, 0x41cff, CORE_OTHER, PMC_CPU_GENERIC, NULL },
	{ 0x51000, 0x510ff, CORE_ARMV7, PMC_CPU_GENERIC, NULL },
	{ 0x56000, 0x56fff, CORE_OTHER, PMC_CPU_GENERIC, NULL },
	{ 0x61000, 0x61fff, CORE_OTHER, PMC_CPU_GENERIC, NULL }, /* Apple */
	{ 0x69000, 0x69fff, CORE_XSCALE, PMC_CPU_INTEL_XSCALE, NULL },
	{ REST, CORE_ARMV8, PMC_CPU_GENERIC, NULL },
};

/* The key is the upper half of the PVR. */
static const struct model powerpc_models[] = {
	{ 0x8000, 0x8004, CORE_PPC7450, PMC_CPU_PPC_7450, NULL },
	{ 0x8020, 0x8021, CORE_E500, PMC_CPU_PPC_E500, NULL },
	{ 0x8023, 0x8024, CORE_E500MC, PMC_CPU_PPC_E500, NULL },
	{ ONE(0x39), CORE_PPC970, PMC_CPU_PPC_970, "ppc970" },
	{ ONE(0x3c), CORE_PPC970, PMC_CPU_PPC_970, "ppc970" },
	{ 0x44, 0x45, CORE_PPC970, PMC_CPU_PPC_970, "ppc970mp" },
	{ 0x4b, 0x4d, CORE_OTHER, PMC_CPU_PPC_POWER8, "power8" },
	{ REST, CORE_OTHER, PMC_CPU_GENERIC, NULL },
};

/* The key is the number in the name of a MIPS core. */
#define OCTEON 1

static const struct model other_models[] = {
	{ ONE(24), CORE_MIPS24K, PMC_CPU_MIPS_24K, NULL },
	{ ONE(74), CORE_MIPS74K, PMC_CPU_MIPS_74K, "mips_74k" },
	{ ONE(OCTEON), CORE_OCTEON, PMC_CPU_MIPS_OCTEON, NULL },
	{ REST, CORE_OTHER, PMC_CPU_GENERIC, NULL },
};

static const struct {
	uint64_t cores;
	enum pmc_class class_id;
} classes[] = {
	{ CORE_K7, PMC_CLASS_K7 },
	{ CORES_AMD, PMC_CLASS_K8 },
	{ CORES_INTEL, PMC_CLASS_IAP },
	{ CORES_P5, PMC_CLASS_P5 },
	{ CORES_P6, PMC_CLASS_P6 },
	{ CORE_P4, PMC_CLASS_P4 },
	{ CORE_XSCALE, PMC_CLASS_XSCALE },
	{ CORE_ARMV8, PMC_CLASS_ARMV8 },
	{ CORES_ARM, PMC_CLASS_ARMV7 },
	{ CORE_MIPS24K, PMC_CLASS_MIPS24K },
	{ CORE_MIPS74K, PMC_CLASS_MIPS74K },
	{ CORE_OCTEON, PMC_CLASS_OCTEON },
	{ CORE_PPC7450, PMC_CLASS_PPC7450 },
	{ CORE_PPC970, PMC_CLASS_PPC970 },
	{ CORES_E500, PMC_CLASS_E500 },
	{ CORES_ALL, PMC_CLASS_GENERIC },
};
/* clang-format on */

static void set_model(struct pmc_cpu *cpu, const struct model *model,
		      uint32_t key)
{
	size_t i = 0;

	while (key < model->first || key > model->last)
		model++;
	while (!(classes[i].cores & model->core))
		i++;
	cpu->core = model->core;
	cpu->type = model->type;
	cpu->pfm_name = model->pfm_name;
	cpu->class_id = classes[i].class_id;
}

/* Reads "-NUMBER", of at most 255. */
static bool read_field(const char **cursor, int base, unsigned int *field)
{
	const char *start = *cursor + 1;
	unsigned long value;
	char *end;

	if (**cursor != '-')
		return false;
	value = strtoul(start, &end, base);
	*field = value;
	*cursor = end;
	return end != start && value <= 0xff;
}

static bool parse_x86(struct pmc_cpu *cpu)
{
	const char *cursor = strchrnul(cpu->id, '-');
	bool intel = pmc_name_after(cpu->id, "GenuineIntel");
	bool hygon = pmc_name_after(cpu->id, "HygonGenuine");
	bool amd = hygon || pmc_name_after(cpu->id, "AuthenticAMD");
	const char *vendor = intel ? "GenuineIntel" : "AuthenticAMD";
	unsigned int family, model, stepping = 0;

	if (!read_field(&cursor, 10, &family) ||
	    !read_field(&cursor, 16, &model) ||
	    (*cursor && !read_field(&cursor, 16, &stepping)) || *cursor)
		return false;
	if (!intel && !amd) {
		set_model(cpu, other_models, 0);
		return cpu->is_host;
	}
	set_model(cpu, intel ? intel_models : amd_models, X86(family, model));
	if (intel && X86(family, model) == X86(6, 0x55) && stepping >= 5)
		cpu->pfm_name = "clx";
	if (hygon && cpu->core == CORE_ZEN1) {
		family = 0x17;
		model = 1;
	}
	snprintf(cpu->table_ids[0], PMC_CPUID_LEN, "%s-%u-%X-%X", vendor,
		 family, model, stepping);
	snprintf(cpu->table_ids[1], PMC_CPUID_LEN, "%s-%u-%X", vendor, family,
		 model);
	return true;
}

/* An MIDR has 16 digits, a PVR has 8, and RISC-V has three numbers. */
static bool parse_register(struct pmc_cpu *cpu)
{
	const char *digits = cpu->id + 2;
	size_t length = strspn(digits, "0123456789abcdefABCDEF");
	uint32_t value = strtoull(digits, NULL, 16);

	memcpy(cpu->table_ids[0], cpu->id, PMC_CPUID_LEN);
	if (digits[length] == '-') {
		set_model(cpu, other_models, 0);
	} else if (length == 8 && !digits[length]) {
		set_model(cpu, powerpc_models, value >> 16);
	} else if (length == 16 && !digits[length]) {
		set_model(cpu, arm_models,
			  (value >> 12 & 0xff000) | (value >> 4 & 0xfff));
		snprintf(cpu->table_ids[1], PMC_CPUID_LEN, "0x%016x",
			 value & 0xff0ffff0);
	} else {
		return false;
	}
	return true;
}

static bool parse(struct pmc_cpu *cpu)
{
	const char *mips = pmc_name_after(cpu->id, "mips");

	if (mips) {
		set_model(cpu, other_models,
			  pmc_name_contains(mips, "octeon") ?
				  OCTEON :
				  strtoul(mips, NULL, 10));
		return true;
	}
	if (pmc_name_equal(cpu->id, "generic")) {
		set_model(cpu, other_models, 0);
		return true;
	}
	return strncasecmp(cpu->id, "0x", 2) ? parse_x86(cpu) :
					       parse_register(cpu);
}

int pmc_cpu_get(const char *cpuid, struct pmc_cpu *cpu)
{
	memset(cpu, 0, sizeof(*cpu));
	cpu->is_host = !cpuid;
	if (pmc_event_clean("cpuid", cpuid ?: pmc_host_cpuid(), cpu->id,
			    sizeof(cpu->id)))
		return -1;
	if (!parse(cpu))
		return pmc_fail(
			EINVAL,
			"\"%s\" is not a cpuid; write it like GenuineIntel-6-55-4, AuthenticAMD-25-11-1 or, for Arm, 0x00000000410fd0c0",
			cpu->id);
	if (cpu->is_host)
		pmc_host_refine(cpu);
	return 0;
}

enum pmc_cputype pmc_cputype_of_cpuid(const char *cpuid)
{
	struct pmc_cpu cpu;

	return pmc_cpu_get(cpuid, &cpu) ? PMC_CPU_GENERIC : cpu.type;
}

bool pmc_has_intel_uncore(const struct pmc_cpu *cpu)
{
	return cpu->type == PMC_CPU_INTEL_COREI7 ||
	       cpu->type == PMC_CPU_INTEL_WESTMERE;
}
