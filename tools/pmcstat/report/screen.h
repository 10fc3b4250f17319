/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The screen shows the lines of pmcstat -T, through ncurses on a terminal and
 * as plain text on any other stream. A page is one complete drawing of it.
 */
#ifndef PMCSTAT_SCREEN_H
#define PMCSTAT_SCREEN_H

#include <stdio.h>

#include "common/tool.h"

#define SCREEN_WIDTH_MAX 1024
#define SCREEN_NO_KEY	 (-1)
#define SCREEN_RESIZED	 (-2)
#define SCREEN_GONE	 (-3)

struct screen {
	FILE *out;
	FILE *keyboard; /* NULL unless ncurses has the terminal */
	int width, height; /* of the page that is being drawn */
	int row; /* where the next line goes */
	/* The line that is being built, and its bytes so far. */
	char line[SCREEN_WIDTH_MAX + 1];
	size_t length;
};

/* Starts ncurses if out is a terminal that can position its cursor. */
void screen_init_terminal(struct screen *screen);
/* Restores the terminal. Later pages are written as plain text. */
void screen_exit_terminal(struct screen *screen);
/*
 * Returns a key without waiting, or SCREEN_NO_KEY, SCREEN_RESIZED, or
 * SCREEN_GONE if the terminal has hung up.
 */
int screen_key(struct screen *screen);

/*
 * A page is drawn between screen_begin() and screen_end(). The terminal's last
 * line is kept for the status.
 */
void screen_begin(struct screen *screen);
void screen_end(struct screen *screen, const char *status);
bool screen_is_full(const struct screen *screen);

/*
 * Appends to the line. If the text does not fit, the line ends in " ..." and
 * the result is false.
 */
bool screen_add(struct screen *screen, const char *format, ...) PRINTF(2);
/* Discards what has been appended to the line. */
void screen_restart_line(struct screen *screen);
/* Each screen_put function writes the line and starts the next. */
void screen_put_line(struct screen *screen);
void screen_put_heading(struct screen *screen);
/* A row starts with screen_add_share(), and the share sets its colour. */
void screen_put_row(struct screen *screen, double percent);
void screen_add_share(struct screen *screen, double percent);

#endif /* PMCSTAT_SCREEN_H */
