// SPDX-License-Identifier: BSD-2-Clause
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
	struct screen screen;
	struct tally tally;
	struct view
		view; /* the settings; the stacks are chosen for each frame */

	size_t pmc; /* an index of the profile's events */
	bool pmc_chosen; /* by a key; until then it is the first with samples */
	bool merged, calltree, accumulate, paused;
	bool asking_mode, started, quit;
	bool owns_profile; /* no report needs its stacks */
	uint64_t refresh_ns; /* when the next is due */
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
		.screen.out = counts ? stdout : text,
		.tally = { .depth = options->depth },
		.view = { .screen = &top->screen,
			  .threshold = options->threshold,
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

void top_add(struct top *top, const struct pmcstat_stack *sample)
{
	if (top->quit)
		return;
	tally_add(&top->tally, sample);
	if (!top->pmc_chosen && sample->event->group < top->pmc)
		top->pmc = sample->event->group;
}

/* The first PMC from index on, going round, that has a page of its own. */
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

/* Chooses the PMC's stacks, and heads the frame with their totals. */
static void put_summary(struct top *top, const struct pmcstat_event *pmc)
{
	uint64_t all = 0, samples = 0, unresolved = 0;
	struct view *view = &top->view;

	for (size_t i = 0; i < top->tally.count; i++) {
		struct tally_stack *stack = top->tally.stacks[i];

		all += stack->shown.samples;
		if (top->merged ? stack->event->group != pmc->group :
				  stack->event != pmc)
			continue;
		*APPEND(view->stacks, view->count) = stack;
		view->cost += stack->shown.cost;
		samples += stack->shown.samples;
		if (!(stack->functions[0]->flags & PMCSTAT_FUNCTION_NAMED))
			unresolved += stack->shown.samples;
	}
	if (top->merged)
		screen_add(&top->screen, "PMC: [%s]", pmc->spec);
	else
		screen_add(&top->screen, "PMC: %s.%u", pmc->spec, pmc->index);
	screen_add(&top->screen,
		   " Samples: %" PRIu64 " (%.1f%%) , %" PRIu64 " unresolved",
		   samples, all ? 100.0 * (double)samples / (double)all : 0,
		   unresolved);
}

static void draw(struct top *top)
{
	const struct pmcstat_event *pmc = current_pmc(top);
	struct view *view = &top->view;

	screen_begin(&top->screen);
	if (pmc)
		put_summary(top, pmc);
	else
		screen_add(&top->screen, "PMC: none yet");
	screen_put_line(&top->screen);
	screen_put_line(&top->screen);
	(top->calltree ? view_calltree : view_callers)(view);
	screen_end(&top->screen, top->status);
	free(view->stacks);
	view->stacks = NULL;
	view->count = view->cost = 0;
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
static const char *take_key(struct top *top, int key)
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

static void take_keys(struct top *top)
{
	int key;

	while (top->screen.keyboard && !top->quit &&
	       (key = screen_key(&top->screen)) != SCREEN_NO_KEY) {
		if (key == SCREEN_GONE)
			quit(top);
		else if (key != SCREEN_RESIZED)
			top->status = take_key(top, key);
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
	/* Someone is watching, and should not wait a long -w for the first. */
	if (top->refresh_ns > monotonic_ns() + NSEC_PER_SEC)
		top->refresh_ns = monotonic_ns() + NSEC_PER_SEC;
	draw(top);
}

/* A pause holds the picture; its samples come with the refresh after it. */
static void refresh(struct top *top, uint64_t now_ns)
{
	top->refresh_ns = now_ns + top->options->interval_ns;
	if (top->paused)
		return;
	tally_advance(&top->tally, top->accumulate);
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

static bool attend(void *context, int fd)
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
	take_keys(top);
	return !top->quit || !top->options->log_in;
}

/* A file is there all at once, so it makes one picture. */
void top_attend_to(struct top *top, struct logfile *log)
{
	if (!log->is_stream)
		return;
	top->refresh_ns = monotonic_ns() + top->options->interval_ns;
	log->attend = attend;
	log->context = top;
}

void top_hide(struct top *top)
{
	screen_exit_terminal(&top->screen);
}

static bool has_arrivals(const struct top *top)
{
	for (size_t i = 0; i < top->tally.count; i++)
		if (top->tally.stacks[i]->arriving.samples)
			return true;
	return false;
}

void top_finish(struct top *top)
{
	if (!top->quit && has_arrivals(top))
		tally_advance(&top->tally, top->accumulate);
	else if (!top->screen.keyboard && top->tally.count)
		return; /* the last frame is out already */
	if (top->options->log_in && !top->quit) {
		signal(SIGINT, SIG_DFL);
		start(top);
		if (top->screen.keyboard)
			draw(top);
		while (top->screen.keyboard && !top->quit) {
			/* A resize can come just before the wait. */
			wait_for(top, -1, 1000);
			take_keys(top);
		}
	}
	top_hide(top);
	/* What the screen would take away with it, when it ends by itself. */
	if (!top->quit)
		draw(top);
}

void top_close(struct top *top)
{
	tally_free(&top->tally);
	free(top);
}
