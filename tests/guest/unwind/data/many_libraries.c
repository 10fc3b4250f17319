// SPDX-License-Identifier: BSD-2-Clause
/*
 * usage: many_libraries COUNT ROUNDS EVEN ODD
 * Makes COUNT copies of two builds of plugin.S, each with its own build id. It
 * maps each at a new address, runs it for ROUNDS and unmaps it. The first stays
 * mapped, and runs for longer at the end; and so does a new one after that.
 */
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define LAST_ROUNDS 3000000
#define FIRST_PLACE ((char *)0x200000000)

typedef void work_fn(long rounds);

static struct plugin {
	Elf64_Ehdr header;
	char rest[4096 - sizeof(Elf64_Ehdr)];
} plugins[2];

static void read_plugin(struct plugin *plugin, const char *path)
{
	int fd = open(path, O_RDONLY);

	if (read(fd, plugin, sizeof(*plugin)) <= 0 || read(fd, plugin, 1))
		err(1, "%s", path);
	close(fd);
}

static char *map_copy(int number)
{
	struct plugin *plugin = &plugins[number % 2];
	char *name = memmem(plugin, sizeof(*plugin), "GNU", sizeof("GNU"));
	char path[32], *copy;
	int fd;

	memcpy(name + sizeof("GNU"), &number, sizeof(number));
	snprintf(path, sizeof(path), "copy%d.so", number);
	fd = open(path, O_RDWR | O_CREAT | O_EXCL, 0644);
	if (write(fd, plugin, sizeof(*plugin)) != sizeof(*plugin))
		err(1, "%s", path);
	copy = mmap(FIRST_PLACE + 2 * sizeof(*plugin) * number, sizeof(*plugin),
		    PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	if (copy == MAP_FAILED)
		err(1, "cannot map %s", path);
	close(fd);
	return copy;
}

static inline __attribute__((always_inline)) void run(char *copy, long rounds)
{
	((work_fn *)(copy + ((Elf64_Ehdr *)copy)->e_entry))(rounds);
	/* The caller keeps its frame. */
	__asm__ volatile("");
}

static __attribute__((noipa)) void run_passing(int number, long rounds)
{
	char *copy = map_copy(number);

	run(copy, rounds);
	munmap(copy, sizeof(struct plugin));
}

static __attribute__((noipa)) void run_oldest(char *copy)
{
	run(copy, LAST_ROUNDS);
}

static __attribute__((noipa)) void run_newest(char *copy)
{
	run(copy, LAST_ROUNDS);
}

int main(int argc, char **argv)
{
	char *oldest;
	int count;

	if (argc != 5)
		errx(64, "see the top of many_libraries.c");
	count = strtol(argv[1], NULL, 10);
	read_plugin(&plugins[0], argv[3]);
	read_plugin(&plugins[1], argv[4]);
	oldest = map_copy(0);
	for (int i = 1; i < count; i++)
		run_passing(i, strtol(argv[2], NULL, 10));
	run_oldest(oldest);
	run_newest(map_copy(count | 1));
	return 0;
}
