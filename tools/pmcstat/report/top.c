// SPDX-License-Identifier: BSD-2-Clause
/*
 * Refreshes the screen of pmcstat -T, and handles its keys.
 *
 * The screen shows the result of a query, and not the profile that the log is
 * feeding. So a key shows the same samples in another way, and samples that
 * arrive meanwhile wait for the next refresh. Memory stays bounded, because the
 * result merges all processes and keeps only the frames that are shown, and
 * because the profile is reset at each refresh unless another report needs it.
 */
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>

#include "common/signals.h"
#include "top.h"
#include "views.h"

#define NSEC_PER_MSEC 1000000
#define CONTROL(key)  ((key)&0x1f)

static const char keys[] =
	"q quit, space pause, n view, p PMC, m merge, c mode, A I address, f links";

struct top {
	const struct options *options;
	struct pmcstat_profile *profile;
	struct pmcstat_profile *shown; /* the result that the screen shows */
	struct screen screen;
	struct view view;

	size_t pmc; /* an index of the profile's events */
	/* A key has set pmc. Until then it is the first group with samples. */
	bool pmc_chosen;
	bool merged, calltree, accumulate, paused;
	bool asking_mode, started, quit;
	bool has_new_samples; /* the profile has samples that are not shown */
	bool owns_profile; /* no other report needs the profile's stacks */
	uint64_t refresh_ns; /* when the next refresh is due */
	const char *status;
};

struct top *top_open(const struct options *options,
		     struct pmcstat_profile *profile, FILE *text)
{
	struct top *top = must(malloc(sizeof(*top)));
	bool counts = options_any(options, "ps");

	*top = (struct top){
		.options = options,
		.profile = profile,
		.shown = must(pmcstat_result_open(profile)),
		.screen.out = counts ? stdout : text,
		.view = { .screen = &top->screen,
			  .threshold = options->threshold,
			  .depth = options->depth,
			  .addresses = options->given['A'],
			  .offsets = options->given['I'],
			  .skip_links = options->skip_links },
		.pmc = SIZE_MAX,
		.merged = true,
		.owns_profile = !options->given['g'],
		.status = keys,
	};
	for (size_t i = 0; i < NR_REPORTS; i++)
		if (options->reports[i])
			top->owns_profile = false;
	return top;
}

void top_note_sample(struct top *top, const struct pmcstat_stack *sample)
{
	if (top->quit)
		return;
	top->has_new_samples = true;
	if (!top->pmc_chosen && sample->event->group < top->pmc)
		top->pmc = sample->event->group;
}

/* Returns the first PMC from index on that has a page of its own, or NULL. */
static const struct pmcstat_event *find_pmc(const struct top *top, size_t index)
{
	const struct pmcstat_event *event;

	for (; (event = pmcstat_profile_event(top->profile, index)); index++)
		if (event->flags & PMCSTAT_EVENT_SAMPLING &&
		    (!top->merged || event->group == event->index))
			return event;
	return NULL;
}

static const struct pmcstat_event *current_pmc(const struct top *top)
{
	return find_pmc(top, top->pmc) ?: find_pmc(top, 0);
}

/* Shows the profile's new samples, with those shown so far or in their place. */
static void show_new_samples(struct top *top)
{
	const struct pmcstat_query query = {
		.size = sizeof(query),
		.flags = PMCSTAT_QUERY_F_NEW | PMCSTAT_QUERY_F_MERGE_PROCESSES,
		.depth = top->options->depth,
	};

	if (!top->accumulate)
		pmcstat_profile_reset(top->shown);
	profile_check(top->shown, pmcstat_result_query(top->shown, &query));
	top->has_new_samples = false;
}

static uint64_t count_shown(const struct top *top)
{
	const struct pmcstat_process *all =
		pmcstat_profile_process(top->shown, 0);

	return all ? all->samples : 0;
}

/* The samples of the PMC whose page is being drawn. */
struct page {
	struct top *top;
	const struct pmcstat_event *pmc;
	uint64_t samples, unresolved;
};

static int add_to_page(void *context, const struct pmcstat_stack *stack)
{
	struct page *page = context;

	if (page->top->merged ? stack->event->group != page->pmc->group :
				stack->event->index != page->pmc->index)
		return 0;
	view_add_stack(&page->top->view, stack);
	page->samples += stack->samples;
	if (!(stack->frames[0]->function->flags & PMCSTAT_FUNCTION_NAMED))
		page->unresolved += stack->samples;
	return 0;
}

/* Gives the view the PMC's stacks, and starts the page with their totals. */
static void start_page(struct top *top, const struct pmcstat_event *pmc)
{
	uint32_t flags =
		PMCSTAT_F_AS_ASKED |
		(top->options->given[OPT_INLINE] ? PMCSTAT_F_INLINE : 0);
	struct page page = { .top = top, .pmc = pmc };
	uint64_t all = count_shown(top);

	profile_check(top->shown, pmcstat_profile_stacks(top->shown, flags,
							 add_to_page, &page));
	if (top->merged)
		screen_add(&top->screen, "PMC: [%s]", pmc->spec);
	else
		screen_add(&top->screen, "PMC: %s.%u", pmc->spec, pmc->index);
	screen_add(&top->screen,
		   " Samples: %" PRIu64 " (%.1f%%) , %" PRIu64 " unresolved",
		   page.samples,
		   all ? 100.0 * (double)page.samples / (double)all : 0,
		   page.unresolved);
}

static void draw(struct top *top)
{
	const struct pmcstat_event *pmc = current_pmc(top);
	struct view *view = &top->view;

	screen_begin(&top->screen);
	if (pmc)
		start_page(top, pmc);
	else
		screen_add(&top->screen, "PMC: none yet");
	screen_put_line(&top->screen);
	screen_put_line(&top->screen);
	(top->calltree ? view_calltree : view_callers)(view);
	screen_end(&top->screen, top->status);
	view_clear(view);
}

static void quit(struct top *top)
{
	top->quit = true;
	if (!top->options->log_in)
		signals_request_end();
}

static const char *toggle(bool *setting, const char *on, const char *off)
{
	*setting = !*setting;
	return *setting ? on : off;
}

static const char *choose_mode(struct top *top, int key)
{
	top->asking_mode = false;
	top->accumulate = key != 'd' && key != CONTROL('d');
	return top->accumulate ? "Samples accumulate" :
				 "Each refresh shows new samples only";
}

static const char *choose_pmc(struct top *top, int key)
{
	const struct pmcstat_event *pmc = current_pmc(top);

	top->pmc_chosen = true;
	if (key == 'p') {
		top->pmc = pmc ? pmc->index + 1 : 0;
		return keys;
	}
	top->pmc = pmc ? pmc->group : 0;
	return toggle(&top->merged, "PMCs of one event are merged",
		      "Each PMC is shown alone: p goes to the next");
}

/* Returns the new status line. */
static const char *handle_key(struct top *top, int key)
{
	if (top->asking_mode)
		return choose_mode(top, key);
	switch (key) {
	case 'q':
		quit(top);
		return keys;
	case ' ':
		return toggle(&top->paused, "Paused: space resumes", keys);
	case 'n':
		top->calltree = !top->calltree;
		return keys;
	case 'p':
	case 'm':
		return choose_pmc(top, key);
	case 'A':
		top->view.offsets = false;
		return toggle(&top->view.addresses, "Showing addresses", keys);
	case 'I':
		return toggle(&top->view.offsets, "Showing offsets", keys);
	case 'f':
		return toggle(&top->view.skip_links,
			      "The call tree shows cheap links as dots", keys);
	case 'c':
		top->asking_mode = true;
		return "Press d for new samples only, or a to accumulate";
	case CONTROL('a'):
	case CONTROL('d'):
		return choose_mode(top, key);
	default:
		return keys;
	}
}

static void handle_keys(struct top *top)
{
	int key;

	while (top->screen.keyboard && !top->quit &&
	       (key = screen_key(&top->screen)) != SCREEN_NO_KEY) {
		if (key == SCREEN_GONE)
			quit(top);
		else if (key != SCREEN_RESIZED)
			top->status = handle_key(top, key);
		draw(top);
	}
}

static void start(struct top *top)
{
	if (top->started)
		return;
	top->started = true;
	screen_init_terminal(&top->screen);
	if (!top->screen.keyboard)
		return;
	/*
	 * On a terminal, the first refresh comes within a second whatever -w
	 * is.
	 */
	if (top->refresh_ns > monotonic_ns() + NSEC_PER_SEC)
		top->refresh_ns = monotonic_ns() + NSEC_PER_SEC;
	draw(top);
}

/*
 * A pause freezes the screen. Its samples are shown at the next refresh after
 * it.
 */
static void refresh(struct top *top, uint64_t now_ns)
{
	top->refresh_ns = now_ns + top->options->interval_ns;
	if (top->paused)
		return;
	show_new_samples(top);
	if (top->owns_profile)
		pmcstat_profile_reset(top->profile);
	draw(top);
	if (ferror(top->screen.out))
		quit(top);
}

static void wait_for(const struct top *top, int fd, int timeout_ms)
{
	FILE *keyboard = top->screen.keyboard;
	struct pollfd fds[] = {
		{ .fd = fd, .events = POLLIN },
		{ .fd = keyboard ? fileno(keyboard) : -1, .events = POLLIN },
	};

	poll(fds, ARRAY_SIZE(fds), timeout_ms);
}

/*
 * The log's reader calls this now and then with fd -1, and with the log's
 * descriptor when it must wait for data. Returns false to stop reading.
 */
static bool while_reading(void *context, int fd)
{
	struct top *top = context;
	uint64_t now_ns = monotonic_ns(), left_ns;

	if (top->quit) {
		/* A live log is read to its end, for the other reports. */
		logfile_wait(fd);
		return true;
	}
	start(top);
	if (now_ns >= top->refresh_ns)
		refresh(top, now_ns);
	left_ns = top->refresh_ns - now_ns;
	if (fd >= 0)
		wait_for(top, fd,
			 left_ns < NSEC_PER_SEC ?
				 (int)(left_ns / NSEC_PER_MSEC) + 1 :
				 1000);
	handle_keys(top);
	return !top->quit || !top->options->log_in;
}

/* A regular file is read without refreshes, and gives one page at its end. */
void top_watch_log(struct top *top, struct logfile *log)
{
	if (!log->is_stream)
		return;
	top->refresh_ns = monotonic_ns() + top->options->interval_ns;
	log->wait_fn = while_reading;
	log->context = top;
}

void top_hide(struct top *top)
{
	screen_exit_terminal(&top->screen);
}

void top_finish(struct top *top)
{
	if (!top->quit && top->has_new_samples)
		show_new_samples(top);
	else if (!top->screen.keyboard && count_shown(top))
		return; /* The last page has been written already. */
	if (top->options->log_in && !top->quit) {
		signal(SIGINT, SIG_DFL);
		start(top);
		if (top->screen.keyboard)
			draw(top);
		while (top->screen.keyboard && !top->quit) {
			/* A resize can come just before the wait. */
			wait_for(top, -1, 1000);
			handle_keys(top);
		}
	}
	top_hide(top);
	/*
	 * Leaving ncurses erases the screen, so unless the user quit, the last
	 * page is written again as plain text.
	 */
	if (!top->quit)
		draw(top);
}

void top_close(struct top *top)
{
	pmcstat_profile_close(top->shown);
	free(top);
}
