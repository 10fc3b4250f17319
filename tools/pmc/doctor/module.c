// SPDX-License-Identifier: BSD-2-Clause
/*
 * Checks that the module is installed and loaded, and that this user may use
 * it.
 */
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <pwd.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "doctor.h"
#include "machine.h"

#define LOADED	"/sys/module/hwpmc"
#define MODULES "/lib/modules/"
#define RELOAD \
	"end its users, then: sudo modprobe -r hwpmc && sudo modprobe hwpmc"
#define REBUILD                                        \
	"sudo dkms remove hwpmc/" HWPMC_VERSION " && " \
	"sudo dkms install hwpmc/" HWPMC_VERSION

/*
 * Returns a field of the module that modprobe would load. It asks modinfo,
 * because the file may be compressed.
 */
static struct line installed(const char *field)
{
	char *argv[] = { "modinfo", "-F", (char *)field, "hwpmc", NULL };
	posix_spawn_file_actions_t actions;
	struct line line = { "" };
	FILE *output;
	int ends[2];
	pid_t child;
	bool started;

	if (pipe2(ends, O_CLOEXEC))
		die(EX_OSERR, "cannot make a pipe: %m");
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null",
					 O_WRONLY, 0);
	/* /sbin is not in an ordinary user's PATH. */
	started = !posix_spawn(&child, "/sbin/modinfo", &actions, NULL, argv,
			       environ) ||
		  !posix_spawnp(&child, argv[0], &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	output = must(fdopen(ends[0], "r"));
	if (started)
		line = stream_line(output, "");
	fclose(output);
	if (started)
		waitpid(child, NULL, 0);
	return line;
}

/* Returns the release of some installed kernel that has the module, if any. */
static struct line kernel_with_module(void)
{
	struct line release = { "" };
	glob_t indexes;

	if (glob(MODULES "*/modules.dep", 0, NULL, &indexes))
		return release;
	for (size_t i = 0; i < indexes.gl_pathc; i++)
		if (file_has(indexes.gl_pathv[i], "/hwpmc.ko"))
			sscanf(indexes.gl_pathv[i], MODULES "%255[^/]",
			       release.text);
	globfree(&indexes);
	return release;
}

static void explain_not_installed(void)
{
	char *headers = format_text(MODULES "%s/build", kernel_release());
	struct line other = kernel_with_module();

	if (other.text[0])
		finding(VERDICT_FAIL, "module",
			"installed for Linux %s, but not for this kernel",
			other.text);
	else
		finding(VERDICT_FAIL, "module", "not installed");
	if (access(headers, F_OK))
		remedy("install this kernel's headers, as in: sudo apt-get install linux-headers-%s",
		       kernel_release());
	if (other.text[0] || !access("/var/lib/dkms/hwpmc", F_OK))
		remedy("sudo dkms install hwpmc/" HWPMC_VERSION);
	else
		remedy("install the package hwpmc-dkms, or run `sudo make install` in the source");
	free(headers);
}

static bool signatures_are_enforced(void)
{
	const char *lockdown = "/sys/kernel/security/lockdown";

	return file_has("/sys/module/module/parameters/sig_enforce", "Y") ||
	       file_has(lockdown, "[integrity]") ||
	       file_has(lockdown, "[confidentiality]");
}

/* On Ubuntu, DKMS signs with the boot loader's key. */
#define UBUNTU_KEY "/var/lib/shim-signed/mok/MOK.der"
#define DKMS_KEY   "/var/lib/dkms/mok.pub"

/*
 * Explains a signature that keeps the module from loading, or else returns
 * false. Only root sees the kernel's keys, so other users get a "may not be".
 */
static bool explain_signature(void)
{
	struct line signer = installed("signer");

	if (!signatures_are_enforced() ||
	    (signer.text[0] && file_has("/proc/keys", signer.text)))
		return false;
	if (signer.text[0]) {
		finding(VERDICT_FAIL, "module",
			"not loaded: this kernel demands a trusted signature, as under Secure Boot, and the key \"%s\" %s enrolled",
			signer.text, geteuid() ? "may not be" : "is not");
	} else {
		finding(VERDICT_FAIL, "module",
			"not loaded: this kernel demands a trusted signature, as under Secure Boot, and the module has none");
		remedy("have DKMS sign it, with openssl installed: " REBUILD);
	}
	remedy("sudo mokutil --import %s, then reboot and choose \"Enroll MOK\"",
	       access(UBUNTU_KEY, F_OK) ? DKMS_KEY : UBUNTU_KEY);
	return true;
}

static void explain_not_loaded(void)
{
	struct line built_for = installed("vermagic");

	built_for.text[strcspn(built_for.text, " ")] = '\0';
	if (!built_for.text[0]) {
		explain_not_installed();
	} else if (strcmp(built_for.text, kernel_release()) != 0) {
		finding(VERDICT_FAIL, "module",
			"not loaded: the installed one was built for Linux %s",
			built_for.text);
		remedy(REBUILD);
	} else if (!explain_signature()) {
		finding(VERDICT_FAIL, "module", "installed, but not loaded");
		remedy("sudo modprobe hwpmc; if that fails, dmesg says why");
	}
}

static void check_version(void)
{
	struct line version = file_line(LOADED "/version", "");
	struct line loaded = file_line(LOADED "/srcversion", "");
	struct line on_disk = installed("srcversion");

	if (on_disk.text[0] && strcmp(on_disk.text, loaded.text) != 0) {
		finding(VERDICT_NOTE, "module",
			"version %s is loaded, but another build is installed",
			version.text);
		remedy(RELOAD);
	} else if (strcmp(version.text, HWPMC_VERSION) != 0) {
		finding(VERDICT_NOTE, "module",
			"version %s is loaded, but the tools are version %s",
			version.text, HWPMC_VERSION);
		remedy("install both from one release");
	} else {
		finding(VERDICT_OK, "module", "version %s is loaded",
			version.text);
	}
}

/* Asks the group database, which may have changed since the user logged in. */
static bool is_listed_in(const struct group *group)
{
	const struct passwd *user = getpwuid(geteuid());

	for (char **member = group->gr_mem; user && *member; member++)
		if (!strcmp(*member, user->pw_name))
			return true;
	return false;
}

static void explain_denied(void)
{
	const mode_t usable = S_IRGRP | S_IWGRP;
	const struct group *group = NULL;
	struct stat device;

	if (!stat(HWPMC_DEVICE, &device) && device.st_gid &&
	    (device.st_mode & usable) == usable)
		group = getgrgid(device.st_gid);
	if (!group) {
		finding(VERDICT_FAIL, "access",
			"only root may open " HWPMC_DEVICE
			": udev's rule has not given it to the group pmc");
		remedy("use sudo, or install hwpmc again for its rule");
	} else if (is_listed_in(group)) {
		finding(VERDICT_FAIL, "access",
			"you joined the group %s after this session began",
			group->gr_name);
		remedy("log in again, or run: newgrp %s", group->gr_name);
	} else {
		finding(VERDICT_FAIL, "access",
			HWPMC_DEVICE
			" is for the group %s, and you are not in it",
			group->gr_name);
		remedy("sudo usermod -aG %s $USER, and log in again; or use sudo",
		       group->gr_name);
	}
}

static void explain_unusable(int error)
{
	if (error == EACCES) {
		explain_denied();
	} else if (error == ENOENT || error == EPERM) {
		finding(VERDICT_FAIL, "access",
			HWPMC_DEVICE " is %s, as in a container",
			error == ENOENT ? "missing" : "forbidden");
		remedy("pass the device in, as with: docker run --device " HWPMC_DEVICE);
	} else {
		finding_explained(VERDICT_FAIL, "access", pmc_last_error());
	}
}

static void check_privilege(uint32_t flags)
{
	if (flags & HWPMC_INFO_KERNEL) {
		finding(VERDICT_OK, "access",
			"you may measure any process, whole CPUs and the kernel");
	} else if (flags & HWPMC_INFO_PRIVILEGED) {
		finding(VERDICT_NOTE, "access",
			"the kernel is locked down for confidentiality: you may count user mode, and sample nothing");
		remedy("boot with lockdown=integrity");
	} else {
		finding(VERDICT_NOTE, "access",
			"you may measure your own processes, in user mode");
		remedy("for whole CPUs and the kernel, use sudo or CAP_PERFMON");
	}
}

bool doctor_check_module(void)
{
	struct hwpmc_info info = { .size = sizeof(info) };
	int error = pmc_get_info(&info) ? errno : 0;

	if (!access(LOADED, F_OK)) {
		check_version();
	} else if (error == ENOENT) {
		explain_not_loaded();
		return false;
	}
	if (error)
		explain_unusable(error);
	else
		check_privilege(info.flags);
	return !error;
}
