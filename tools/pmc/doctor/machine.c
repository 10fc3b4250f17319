// SPDX-License-Identifier: BSD-2-Clause
/* Reads facts about this machine from /proc and /sys, and prints the heading. */
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <pmc_event.h>

#include "common/text.h"
#include "doctor.h"
#include "machine.h"

struct line stream_line(FILE *stream, const char *wanted)
{
	struct line line;

	while (fgets(line.text, sizeof(line.text), stream)) {
		if (!strstr(line.text, wanted))
			continue;
		line.text[strcspn(line.text, "\n")] = '\0';
		return line;
	}
	return (struct line){ "" };
}

struct line file_line(const char *path, const char *wanted)
{
	FILE *file = fopen(path, "re");
	struct line line = { "" };

	if (file) {
		line = stream_line(file, wanted);
		fclose(file);
	}
	return line;
}

static const struct utsname *kernel(void)
{
	static struct utsname names;

	uname(&names);
	return &names;
}

const char *kernel_release(void)
{
	return kernel()->release;
}

bool machine_is_virtual(void)
{
	return file_has("/proc/cpuinfo", " hypervisor") ||
	       file_has("/sys/hypervisor/type", "") ||
	       file_has("/sys/class/dmi/id/product_name", "Virtual") ||
	       file_has("/proc/device-tree/compatible", "virt");
}

static void print_cpu_field(const char *label, const char *key)
{
	struct line line = file_line("/proc/cpuinfo", key);
	const char *value = strstr(line.text, ": ");

	if (value) {
		printf(", %s", label);
		text_put(stdout, value + 2);
	}
}

/* The heading goes into bug reports, so it names neither the host nor the user. */
void doctor_describe_machine(void)
{
	printf("hwpmc %s on Linux %s, %s%s\n", HWPMC_VERSION, kernel_release(),
	       kernel()->machine,
	       machine_is_virtual() ? ", in a virtual machine" : "");
	printf("%ld x %s", sysconf(_SC_NPROCESSORS_ONLN), pmc_host_cpuid());
	print_cpu_field("", "model name");
	print_cpu_field("microcode ", "microcode");
	fputs("\n\n", stdout);
}
