// SPDX-License-Identifier: BSD-2-Clause
/* Loads the tools' private library on demand. */
#include <dlfcn.h>

#include "plugin.h"
#include "tool.h"

const void *plugin_object(const char *name)
{
	void *library = dlopen("libpmctools-" HWPMC_VERSION ".so", RTLD_LAZY);
	const void *object = library ? dlsym(library, name) : NULL;

	if (!object)
		die(EX_SOFTWARE, "%s; install hwpmc again", dlerror());
	return object;
}
