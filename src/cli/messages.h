/* Everything for people goes to standard error from here, with control characters made visible. */
#ifndef EP_CLI_MESSAGES_H
#define EP_CLI_MESSAGES_H

#include "base/error.h"

#include <stdio.h>

typedef enum verbosity {
    QUIET, /* errors and warnings, which are always shown */
    NORMAL,
    VERBOSE,
} verbosity;

void messages_set_verbosity(verbosity verbosity);

/* One line, shown from `level` up. At NORMAL it is a notice, and is wrapped to 80 columns. */
EP_PRINTF(2) void say(verbosity level, const char *format, ...);

/* Where to wrap a text: after the last clause that fits, or else after the last word. */
size_t first_line_length(const char *text, size_t room);

/* Whether a notice would take one line. */
bool notice_fits(const char *text);

/* The same as say() for a message from the library, which may hold a compiler's log. */
void say_lines(verbosity level, const char *prefix, const char *text);

/* Whether there is a terminal to show a status line on. */
bool status_line_is_shown(void);

/* Replaces the status line, which the next message erases. An empty one just erases it. */
void status_line_show(const char *line);

/* Copies text with each byte that is not UTF-8, and control characters if asked, as \xNN. */
void escape_text(const char *text, bool escapes_controls, char *escaped, size_t size);

/* For what others print: a stream that escapes each line, and passes it to `file`. Or NULL. */
FILE *escaping_stream(FILE *file);

#endif
