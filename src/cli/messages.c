#include "cli/messages.h"

#include "cli/signals.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

enum {
    LINE_SIZE = 3 * 4096, /* room for a path, and for a reason that names another path */
    NOTICE_COLUMNS = 80,
};

static const char PREFIX[] = "edgepipe: ", ERASE_LINE[] = "\r\033[K";

static verbosity shown = NORMAL;
static pthread_mutex_t terminal = PTHREAD_MUTEX_INITIALIZER;
static bool has_status_line;

void messages_set_verbosity(verbosity verbosity)
{
    shown = verbosity;
}

/* Beside the control characters, those that reorder the text around them. */
static bool acts_on_terminal(wchar_t character)
{
    return iswcntrl((wint_t)character) || character == 0x61c || character == 0x200e ||
           character == 0x200f || (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

void escape_text(const char *text, bool escapes_controls, char *escaped, size_t size)
{
    size_t used = 0;
    while (*text && used + 8 < size) {
        wchar_t character = 0;
        const size_t length = mbrtowc(&character, text, strnlen(text, 4), &(mbstate_t){0});
        const bool is_valid = length <= 4 && character <= 0x10ffff;
        if (is_valid && !(escapes_controls && acts_on_terminal(character))) {
            memcpy(escaped + used, text, length);
            used += length;
            text += length;
        } else {
            used += (size_t)snprintf(escaped + used, size - used, "\\x%02x", (uint8_t)*text++);
        }
    }
    escaped[used] = '\0';
}

static ssize_t write_escaped(void *file, const char *bytes, size_t size)
{
    char text[LINE_SIZE], escaped[LINE_SIZE], *rest = text;
    snprintf(text, sizeof text, "%.*s", (int)size, bytes);
    for (const char *line; (line = strsep(&rest, "\n"));) {
        escape_text(line, true, escaped, sizeof escaped);
        fprintf(file, "%s%s", escaped, rest ? "\n" : "");
    }
    return (ssize_t)size;
}

FILE *escaping_stream(FILE *file)
{
    FILE *stream = fopencookie(file, "w", (cookie_io_functions_t){.write = write_escaped});
    if (stream)
        setlinebuf(stream);
    return stream;
}

static void write_to_terminal(const char *prefix, const char *text, bool is_status)
{
    pthread_mutex_lock(&terminal);
    if (fprintf(stderr, "%s%s%s%s", has_status_line ? ERASE_LINE : "", prefix, text,
                is_status ? "" : "\n") < 0 &&
        errno == EPIPE)
        signals_raise(SIGPIPE);
    has_status_line = is_status && *text;
    pthread_mutex_unlock(&terminal);
}

size_t first_line_length(const char *text, size_t room)
{
    if (strlen(text) <= room)
        return strlen(text);
    size_t clause = 0, word = 0;
    int depth = 0; /* of brackets */
    for (size_t at = 1; at <= room; at++) {
        depth += (text[at] == '(') - (text[at] == ')');
        if (text[at] == ' ') {
            word = at;
            clause = depth == 0 && strchr(",;:", text[at - 1]) ? at : clause;
        }
    }
    return clause ? clause : word ? word : strcspn(text, " ");
}

bool notice_fits(const char *text)
{
    return strlen(PREFIX) + strlen(text) <= NOTICE_COLUMNS;
}

/* Errors and warnings stay on one line each, for those who search a log. */
static void write_notice(char *text)
{
    for (const char *prefix = PREFIX; *text; prefix = "  ") {
        char *end = text + first_line_length(text, NOTICE_COLUMNS - strlen(prefix));
        char *next = end + strspn(end, " ");
        *end = '\0';
        write_to_terminal(prefix, text, false);
        text = next;
    }
}

void say(verbosity level, const char *format, ...)
{
    if (level > shown)
        return;
    char line[LINE_SIZE], escaped[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    escape_text(line, true, escaped, sizeof escaped);
    if (level == NORMAL)
        write_notice(escaped);
    else
        write_to_terminal(PREFIX, escaped, false);
}

void say_lines(verbosity level, const char *prefix, const char *text)
{
    for (; *text; prefix = "  ") {
        const int length = (int)strcspn(text, "\n");
        say(level, "%s%.*s", prefix, length, text);
        text += length + (text[length] == '\n');
    }
}

bool status_line_is_shown(void)
{
    const char *kind = getenv("TERM");
    return shown > QUIET && isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
}

void status_line_show(const char *line)
{
    write_to_terminal("", line, true);
}
