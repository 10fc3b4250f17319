// SPDX-License-Identifier: BSD-2-Clause
/* pmcannotate: a program's hot functions, line by line. */
#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/overwrite.h"
#include "common/parse.h"
#include "common/progress.h"
#include "common/stream.h"
#include "common/text.h"
#include "listing.h"

#define DEFAULT_LIMIT 0.5

static const char help[] =
	"usage: pmcannotate [-a] [-e EVENT] [-k DIR] [-l PERCENT] [-r DIR] LOG BINARY\n"
	"List the hottest functions of a program, library or vmlinux, with the share of\n"
	"their samples that each line had.\n"
	"\n"
	"  -a          show instructions, not source\n"
	"  -e EVENT    use this event's samples, not the first one's\n"
	"  -k DIR      list the kernel's functions too, from DIR/vmlinux and DIR/NAME.ko\n"
	"  -l PERCENT  leave out functions with less of all samples (0.5)\n"
	"  -r DIR      look for programs and libraries under DIR\n"
	"\n"
	"Examples:\n"
	"  pmcstat -P cycles -O bench.log ./bench\n"
	"  pmcannotate bench.log bench\n"
	"  pmcannotate -a -l 5 bench.log /usr/lib/x86_64-linux-gnu/libc.so.6\n"
	"\n"
	"-h and --help show this, and --version the version. See pmcannotate(8).\n";

struct annotation {
	const char *log, *binary, *kernel_folder, *root, *event_name;
	bool assembly;
	double limit;

	const struct pmcstat_event *event;
	struct hit *hits;
	size_t nr_hits;
	uint64_t cost; /* of all the event's samples */
	struct hot_function *functions;
	size_t nr_functions;
};

static void parse_options(struct annotation *all, int argc, char **argv)
{
	static const struct option names[] = { STANDARD_OPTIONS };
	int option;

	while ((option = next_option(argc, argv, ":ae:hk:l:r:", names, help)) !=
	       -1) {
		if (option == 'a')
			all->assembly = true;
		else if (option == 'e')
			all->event_name = optarg;
		else if (option == 'k')
			all->kernel_folder = optarg;
		else if (option == 'l')
			all->limit = parse_percent("-l", optarg);
		else if (option == 'r')
			all->root = optarg;
		else
			show_help(help);
	}
	if (argc - optind != 2)
		refuse("name a log and a program; see --help");
	all->log = argv[optind];
	all->binary = argv[optind + 1];
	if (access(all->binary, R_OK))
		die(EX_OSERR, "cannot read \"%s\": %m", all->binary);
	if (output_is_input("-", all->binary))
		refuse("standard output is the program to list: write to another file");
}

/* Chooses one event, because the shares of different events cannot be added. */
static void choose_event(struct annotation *all,
			 const struct pmcstat_profile *profile)
{
	const struct pmcstat_event *event;

	for (size_t i = 0; (event = pmcstat_profile_event(profile, i)); i++) {
		if (!event->samples ||
		    (all->event_name &&
		     !text_names_event(all->event_name, event->spec)))
			continue;
		if (!all->event) {
			all->event = event;
		} else if (event->group != all->event->group) {
			warning("the log has several events; this is %s, and -e chooses another",
				all->event->spec);
			break;
		}
	}
	if (!all->event)
		die(EX_DATAERR,
		    "%s has no samples of %s; pmc summary shows what it has",
		    all->log, all->event_name ?: "any event");
}

static int collect(void *context, const struct pmcstat_stack *stack)
{
	const struct pmcstat_frame *leaf = stack->frames[0];
	struct annotation *all = context;
	uint64_t cost = pmcstat_event_is_weighted(stack->event) ?
				stack->weight :
				stack->samples;

	if (stack->event->group != all->event->group)
		return 0;
	all->cost += cost;
	if (leaf->function->flags & PMCSTAT_FUNCTION_NAMED)
		*APPEND(all->hits, all->nr_hits) =
			(struct hit){ leaf->function,
				      leaf->address - leaf->function->start,
				      cost };
	return 0;
}

/* A module's file may have '-' where the kernel's name for it has '_'. */
static bool is_file_of(const char *file, const char *name)
{
	for (; *name; file++, name++)
		if (*file != *name && (*file != '-' || *name != '_'))
			return false;
	return true;
}

/*
 * Returns the file for an image that the log calls "[kernel]" or "[MODULE]", or
 * NULL if there is none.
 */
static char *kernel_file(const struct annotation *all, const char *image)
{
	char name[NAME_MAX] = "vmlinux", *path = NULL;
	const struct dirent *entry;
	DIR *folder;

	if (strcmp(image, "[kernel]"))
		snprintf(name, sizeof(name), "%.*s.ko",
			 (int)strcspn(image + 1, "]"), image + 1);
	if (is_file_of(basename(all->binary), name))
		return must(strdup(all->binary));
	folder = all->kernel_folder ? opendir(all->kernel_folder) : NULL;
	if (!folder)
		return NULL;
	while (!path && (entry = readdir(folder)))
		if (strlen(entry->d_name) == strlen(name) &&
		    is_file_of(entry->d_name, name))
			path = format_text("%s/%s", all->kernel_folder,
					   entry->d_name);
	closedir(folder);
	return path;
}

static bool is_one_file(const char *a, const char *b)
{
	struct stat first, second;

	return !stat(a, &first) && !stat(b, &second) &&
	       same_file(&first, &second);
}

/*
 * Returns the file to disassemble for an image, or NULL if the user did not ask
 * for that image. It is the file that the symbols came from, and not BINARY
 * itself, which may have been rebuilt after the recording.
 */
static char *file_of(const struct annotation *all,
		     const struct pmcstat_image *image)
{
	if (!image->file)
		return image->flags & PMCSTAT_IMAGE_KERNEL ?
			       kernel_file(all, image->name) :
			       NULL;
	if (!strcmp(image->name, basename(all->binary)) ||
	    is_one_file(all->binary, image->file))
		return must(strdup(image->file));
	return NULL;
}

static int by_address(const void *left, const void *right)
{
	const struct hit *a = left, *b = right;

	return ORDER(a->function->index, b->function->index) ?:
		       ORDER(a->offset, b->offset);
}

static int by_cost(const void *left, const void *right)
{
	const struct hot_function *a = left, *b = right;

	return ORDER(b->cost, a->cost) ?: ORDER(a->hits, b->hits);
}

static double share(const struct annotation *all, uint64_t cost)
{
	return 100.0 * (double)cost / (double)all->cost;
}

static void choose_functions(struct annotation *all)
{
	const struct hit *at = all->hits, *end = at + all->nr_hits;

	if (all->nr_hits)
		qsort(all->hits, all->nr_hits, sizeof(*at), by_address);
	while (at < end) {
		struct hot_function hot = { .hits = at };

		for (; at < end && at->function == hot.hits->function; at++) {
			hot.nr_hits++;
			hot.cost += at->cost;
		}
		if (hot.cost && share(all, hot.cost) >= all->limit)
			hot.file = file_of(all, hot.hits->function->image);
		if (hot.file && stat(hot.file, &hot.file_status))
			warning("cannot read \"%s\": %m", hot.file);
		else if (hot.file)
			*APPEND(all->functions, all->nr_functions) = hot;
	}
	if (all->nr_functions)
		qsort(all->functions, all->nr_functions,
		      sizeof(*all->functions), by_cost);
}

static void print_function(const struct annotation *all,
			   const struct hot_function *hot)
{
	const char *name = hot->hits->function->name;
	uint64_t unmatched;

	fputs("Profile trace for function: ", stdout);
	text_put(stdout, name);
	printf("%s [%.2f%%]\n", strchr(name, '(') ? "" : "()",
	       share(all, hot->cost));
	unmatched = listing_print(hot, all->assembly);
	putchar('\n');
	fflush(stdout);
	if (unmatched)
		warning("%.2f%% of the samples in %s are at no instruction of %s; is that the build that ran?",
			100.0 * (double)unmatched / (double)hot->cost, name,
			hot->file);
}

int main(int argc, char **argv)
{
	static struct annotation all = { .limit = DEFAULT_LIMIT };
	struct pmcstat_profile *profile;
	int status;

	stream_catch_write_signals();
	parse_options(&all, argc, argv);
	profile = profile_open(&(struct pmcstat_options){ .root = all.root });
	status = profile_load(profile, all.log);
	choose_event(&all, profile);
	profile_check(profile,
		      pmcstat_profile_stacks(profile, 0, collect, &all));
	progress_clear();
	choose_functions(&all);
	for (size_t i = 0; i < all.nr_functions && !ferror(stdout); i++)
		print_function(&all, &all.functions[i]);
	status = stream_close(stdout, "-") ?: status;
	profile_print_warnings(profile, NULL);
	if (!all.nr_functions)
		die(EX_DATAERR,
		    "no function of \"%s\" has %g%% of the samples; lower -l, or see where they are with pmcstat -R LOG -T",
		    all.binary, all.limit);
	pmcstat_profile_close(profile);
	return status;
}
