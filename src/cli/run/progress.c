#include "cli/run/progress.h"

#include "base/wait.h"
#include "cli/messages.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const double REDRAW_SECONDS = 0.1;
static const char FULL[] = "##############################";

progress progress_start(size_t total)
{
    return (progress){.is_shown = status_line_is_shown(), .total = total, .start = ep_now()};
}

static int terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

static void draw(const progress *progress, double now)
{
    const double rate = (double)progress->worked / (now - progress->start);
    const long left = (long)((double)(progress->total - progress->finished) / rate + 0.5);
    char figures[96], line[160];
    const int length = snprintf(figures, sizeof figures, "%zu/%zu  %.1f/s  %ld:%02ld left",
                                progress->finished, progress->total, rate, left / 60, left % 60);
    /* A line that wraps cannot be erased. */
    const int columns = terminal_columns();
    const int width = EP_MAX(0, EP_MIN((int)sizeof FULL - 1, columns - length - 4));
    const int filled = (int)((size_t)width * progress->finished / progress->total);
    snprintf(line, (size_t)EP_MIN(columns, (int)sizeof line), "[%-*.*s] %s", width, filled, FULL,
             figures);
    status_line_show(line);
}

void progress_step(progress *progress, bool was_work)
{
    progress->finished++;
    progress->worked += was_work;
    const double now = ep_now();
    if (progress->is_shown && progress->worked && now - progress->last_drawn >= REDRAW_SECONDS) {
        progress->last_drawn = now;
        draw(progress, now);
    }
}

void progress_end(const progress *progress)
{
    if (progress->is_shown)
        status_line_show("");
}
