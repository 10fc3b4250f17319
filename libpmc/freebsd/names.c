// SPDX-License-Identifier: BSD-2-Clause
/* FreeBSD's calls that give the name of a class, mode, state and so on. */
#include "internal.h"

static const char *no_name(const char *what, unsigned int value)
{
	pmc_fail(EINVAL,
		 "no %s has the number %#x; pass one that the header lists",
		 what, value);
	return NULL;
}

#define NAME(value, name) \
	case value:       \
		return name;
#define __PMC_CLASS(name, value, text) NAME(PMC_CLASS_##name, #name)
#define __PMC_CPU(name, value, text)   NAME(PMC_CPU_##name, #name)
#define __PMC_CAP(name, bit, text)     NAME(PMC_CAP_##name, #name)
#define __PMC_MODE(name, value)	       NAME(PMC_MODE_##name, #name)
#define __PMC_STATE(name)	       NAME(PMC_STATE_##name, #name)
#define __PMC_DISP(name)	       NAME(PMC_DISP_##name, #name)

#define RETURN_NAME(value, cases, what)                              \
	do {                                                         \
		switch (value) {                                     \
			cases default : return no_name(what, value); \
		}                                                    \
	} while (0)

const char *pmc_name_of_capability(enum pmc_caps cap)
{
	RETURN_NAME(cap, __PMC_CAPS(), "capability");
}

const char *pmc_name_of_class(enum pmc_class class_id)
{
	RETURN_NAME(class_id, __PMC_CLASSES(), "class");
}

const char *pmc_name_of_cputype(enum pmc_cputype cputype)
{
	RETURN_NAME(cputype, __PMC_CPUS(), "CPU type");
}

const char *pmc_name_of_disposition(enum pmc_disp disposition)
{
	RETURN_NAME(disposition, __PMC_DISPOSITIONS(), "disposition");
}

const char *pmc_name_of_mode(enum pmc_mode mode)
{
	RETURN_NAME(mode, __PMC_MODES(), "mode");
}

const char *pmc_name_of_state(enum pmc_state state)
{
	RETURN_NAME(state, __PMC_STATES(), "state");
}
