// SPDX-License-Identifier: BSD-2-Clause
/* Draws lines and reads keys for pmcstat -T. All use of ncurses is here. */
#include <curses.h>
#include <locale.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <libpmcstat.h>

#include "screen.h"

#define PLAIN_HEIGHT 256
#define SHARE_WIDTH  5
#define MORE	     " ..."

static const struct {
	double above;
	short colour;
} colours[] = { { 10, COLOR_RED }, { 5, COLOR_YELLOW }, { 2.5, COLOR_GREEN } };

static void restore_terminal(void)
{
	if (!isendwin())
		endwin();
}

void screen_init_terminal(struct screen *screen)
{
	/*
	 * Keys come from /dev/tty, because standard input may carry the log or
	 * belong to the profiled command.
	 */
	FILE *keyboard = isatty(fileno(screen->out)) ? fopen("/dev/tty", "re") :
						       NULL;

	if (!keyboard)
		return;
	setlocale(LC_CTYPE, "");
	if (!newterm(NULL, screen->out, keyboard) || !tigetstr("cup")) {
		endwin();
		fclose(keyboard);
		return;
	}
	screen->keyboard = keyboard;
	atexit(restore_terminal);
	cbreak();
	noecho();
	nodelay(stdscr, TRUE);
	keypad(stdscr, TRUE);
	curs_set(0);
	start_color();
	use_default_colors();
	for (size_t i = 0; i < ARRAY_SIZE(colours); i++)
		init_pair((short)(i + 1), colours[i].colour, -1);
}

void screen_exit_terminal(struct screen *screen)
{
	if (!screen->keyboard)
		return;
	restore_terminal();
	fclose(screen->keyboard);
	screen->keyboard = NULL;
}

int screen_key(struct screen *screen)
{
	struct pollfd terminal = { .fd = fileno(screen->keyboard) };
	int key = getch();

	if (key == KEY_RESIZE)
		return SCREEN_RESIZED;
	/*
	 * Ctrl-L redraws everything, since the profiled command may have
	 * written to the terminal.
	 */
	if (key == '\f')
		clearok(curscr, TRUE);
	if (key != ERR)
		return key;
	return poll(&terminal, 1, 0) > 0 ? SCREEN_GONE : SCREEN_NO_KEY;
}

void screen_begin(struct screen *screen)
{
	screen->row = 0;
	screen->width = SCREEN_WIDTH_MAX;
	screen->height = PLAIN_HEIGHT;
	if (!screen->keyboard)
		return;
	erase();
	screen->height = LINES - 1;
	if (COLS < SCREEN_WIDTH_MAX)
		screen->width = COLS;
}

void screen_end(struct screen *screen, const char *status)
{
	if (screen->keyboard) {
		mvaddnstr(LINES - 1, 0, status, COLS - 1);
		refresh();
	} else {
		fputs("---\n", screen->out);
		fflush(screen->out);
	}
}

bool screen_is_full(const struct screen *screen)
{
	return screen->row >= screen->height;
}

/*
 * The width is counted in bytes. No character takes more columns than it has
 * bytes, so a line never overruns the screen.
 */
bool screen_add(struct screen *screen, const char *format, ...)
{
	const size_t width = screen->width, more = strlen(MORE);
	va_list arguments;
	size_t length;

	va_start(arguments, format);
	length = vsnprintf(screen->line + screen->length,
			   width + 1 - screen->length, format, arguments);
	va_end(arguments);
	if (screen->length + length <= width) {
		screen->length += length;
		return true;
	}
	if (width >= more) {
		if (screen->length > width - more || !screen->length)
			screen->length = width - more;
		memcpy(screen->line + screen->length, MORE, more + 1);
	}
	screen->length = width;
	return false;
}

void screen_add_share(struct screen *screen, double percent)
{
	screen_add(screen, "%*.1f ", SHARE_WIDTH, percent);
}

void screen_restart_line(struct screen *screen)
{
	screen->length = 0;
	screen->line[0] = '\0';
}

static void put(struct screen *screen, int marked, attr_t attributes,
		short pair)
{
	char *line = screen->line;

	pmcstat_safe_text(line, sizeof(screen->line), line);
	if (!screen->keyboard) {
		fprintf(screen->out, "%s\n", line);
	} else if (!screen_is_full(screen)) {
		mvaddstr(screen->row, 0, line);
		if (marked)
			mvchgat(screen->row, 0, marked, attributes, pair, NULL);
	}
	screen->row++;
	screen_restart_line(screen);
}

void screen_put_line(struct screen *screen)
{
	put(screen, 0, A_NORMAL, 0);
}

void screen_put_heading(struct screen *screen)
{
	put(screen, screen->width, A_REVERSE, 0);
}

void screen_put_row(struct screen *screen, double percent)
{
	size_t level = 0;

	while (level < ARRAY_SIZE(colours) && percent <= colours[level].above)
		level++;
	put(screen, level < ARRAY_SIZE(colours) ? SHARE_WIDTH : 0, A_BOLD,
	    (short)(level + 1));
}
