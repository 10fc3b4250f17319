// SPDX-License-Identifier: BSD-2-Clause
/* Runs objdump on one function, and prints its lines with their samples. */
#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/text.h"
#include "listing.h"

struct line {
	char *text;
	bool is_instruction;
	uint64_t cost;
};

struct listing {
	const struct hot_function *hot;
	struct line *lines;
	size_t count;
	bool is_stale; /* The file changed before objdump had read it all. */
	bool started;
	uint64_t start; /* the function's address in the file */
	size_t next_hit;
	uint64_t matched;
};

/*
 * The kernel's addresses hold for one boot only, so objdump is asked for a
 * kernel function by name. Other functions are given by address, since a name
 * may be used twice or be absent from the file itself.
 */
static FILE *start_objdump(const struct hot_function *hot, bool assembly,
			   pid_t *pid)
{
	const struct pmcstat_function *function = hot->hits->function;
	char from[1024], to[64] = "-w";
	char *argv[] = { getenv("OBJDUMP") ?: "objdump",
			 assembly ? "-dw" : "-Sw",
			 from,
			 to,
			 "--",
			 hot->file,
			 NULL };
	posix_spawn_file_actions_t actions;
	int ends[2];

	if (function->image->flags & PMCSTAT_IMAGE_KERNEL &&
	    !function->image->file) {
		snprintf(from, sizeof(from), "--disassemble=%s",
			 function->symbol);
	} else {
		snprintf(from, sizeof(from), "--start-address=0x%" PRIx64,
			 function->start);
		snprintf(to, sizeof(to), "--stop-address=0x%" PRIx64,
			 function->end);
	}
	if (pipe2(ends, O_CLOEXEC))
		die(EX_OSERR, "cannot make a pipe: %m");
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	errno = posix_spawnp(pid, argv[0], &actions, NULL, argv, environ);
	if (errno)
		die(EX_UNAVAILABLE,
		    "cannot run %s: %m; install binutils, or set OBJDUMP",
		    argv[0]);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	return must(fdopen(ends[0], "r"));
}

/*
 * Whether text starts with blanks, a hexadecimal address and the string
 * follows.
 */
static bool scan_address(const char *text, const char *follows,
			 uint64_t *address)
{
	char *end;

	text += strspn(text, " ");
	*address = strtoull(text, &end, 16);
	return isxdigit((unsigned char)*text) &&
	       !strncmp(end, follows, strlen(follows));
}

static uint64_t take_cost(struct listing *listing, uint64_t offset)
{
	const struct hot_function *hot = listing->hot;
	uint64_t cost = 0;

	for (; listing->next_hit < hot->nr_hits &&
	       hot->hits[listing->next_hit].offset <= offset;
	     listing->next_hit++)
		if (hot->hits[listing->next_hit].offset == offset)
			cost += hot->hits[listing->next_hit].cost;
	listing->matched += cost;
	return cost;
}

static void add_line(struct listing *listing, const char *text)
{
	const struct pmcstat_function *function = listing->hot->hits->function;
	struct line *line;
	uint64_t address;

	if (!listing->started) {
		listing->started = scan_address(text, " <", &listing->start);
		return;
	}
	if (!strncmp(text, "Disassembly of section ", 23))
		return;
	line = APPEND(listing->lines, listing->count);
	line->text = must(strndup(text, strcspn(text, "\r\n")));
	line->is_instruction = scan_address(text, ":\t", &address) &&
			       address - listing->start <
				       function->end - function->start;
	if (line->is_instruction)
		line->cost = take_cost(listing, address - listing->start);
}

static bool has_changed(const struct hot_function *hot)
{
	const struct stat *then = &hot->file_status;
	struct stat now;

	return stat(hot->file, &now) || now.st_ino != then->st_ino ||
	       now.st_size != then->st_size ||
	       now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
	       now.st_mtim.tv_nsec != then->st_mtim.tv_nsec;
}

static void read_listing(struct listing *listing, bool assembly)
{
	char *text = NULL;
	size_t room = 0;
	int status;
	pid_t pid;
	FILE *in = start_objdump(listing->hot, assembly, &pid);

	while (getline(&text, &room, in) > 0)
		add_line(listing, text);
	free(text);
	fclose(in);
	if (waitpid(pid, &status, 0) != pid)
		status = 0;
	listing->is_stale = has_changed(listing->hot);
	if (status && !listing->is_stale)
		die(EX_DATAERR,
		    "objdump cannot list %s; for another machine's code, set OBJDUMP",
		    listing->hot->file);
	while (listing->count && !*listing->lines[listing->count - 1].text)
		free(listing->lines[--listing->count].text);
}

static void drop(struct line *line)
{
	free(line->text);
	line->text = NULL;
}

/*
 * objdump begins its source a few lines early, often in the previous function.
 * This drops those lines, up to the last blank one before the first
 * instruction.
 */
static void drop_preamble(struct listing *listing)
{
	size_t end = 0;

	for (size_t i = 0;
	     i < listing->count && !listing->lines[i].is_instruction; i++)
		if (!*listing->lines[i].text)
			end = i + 1;
	while (end)
		drop(&listing->lines[--end]);
}

/*
 * Adds each instruction's cost to the source line just above it, and drops the
 * instruction. Source lines further up are only context.
 */
static void fold_into_source(struct listing *listing)
{
	struct line *source = NULL;

	for (size_t i = 0; i < listing->count; i++) {
		struct line *line = &listing->lines[i];

		if (!line->is_instruction) {
			source = line->text ? line : NULL;
		} else if (source) {
			source->cost += line->cost;
			drop(line);
		}
	}
}

static void print_line(const struct line *line, uint64_t total)
{
	char *rest = line->text;

	if (line->cost)
		printf("%.2f%%", 100.0 * (double)line->cost / (double)total);
	fputs("\t| ", stdout);
	do {
		text_put(stdout, strsep(&rest, "\t"));
		putchar(rest ? '\t' : '\n');
	} while (rest);
}

uint64_t listing_print(const struct hot_function *hot, bool assembly)
{
	struct listing listing = { .hot = hot };

	read_listing(&listing, assembly);
	if (!assembly) {
		drop_preamble(&listing);
		fold_into_source(&listing);
	}
	for (size_t i = 0; i < listing.count; i++) {
		if (listing.lines[i].text && !listing.is_stale)
			print_line(&listing.lines[i], hot->cost);
		free(listing.lines[i].text);
	}
	free(listing.lines);
	if (!listing.is_stale)
		return hot->cost - listing.matched;
	warning("%s has changed, so %s is not listed; record it again",
		hot->file, hot->hits->function->name);
	return 0;
}
