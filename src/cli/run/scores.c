#include "cli/run/scores.h"

#include "cli/messages.h"
#include "cli/report.h"
#include "cli/signals.h"
#include "cli/standard_streams.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

static void print_line(const char *start, const char *rest)
{
    FILE *to = standard_output();
    if ((fprintf(to, "%s%s\n", start, rest) < 0 || fflush(to) != 0) && errno == EPIPE)
        signals_raise(SIGPIPE);
}

/* With no exponent, so that sort -n can order the lines. */
static void print_plain(const file_pair *pair, score score)
{
    char number[32], name[4 * PATH_MAX + 16];
    snprintf(number, sizeof number, "%.6f\t", score.sharpness);
    escape_text(pair->input, true, name, sizeof name);
    print_line(number, name);
}

static void print_json(const file_pair *pair, score score)
{
    json_t *object = json_pack("{s:o, s:i, s:i, s:f}", "input", json_text(pair->input), "width",
                               score.width, "height", score.height, "sharpness", score.sharpness);
    char *line = !pair->page || json_object_set_new(object, "page", json_integer(pair->page)) == 0
                     ? json_dumps(object, JSON_ENSURE_ASCII)
                     : NULL;
    if (line)
        print_line(line, "");
    else
        report_failure(pair->input, "out of memory");
    free(line);
    json_decref(object);
}

void score_print(const options *options, const file_pair *pair, score score)
{
    (options->json ? print_json : print_plain)(pair, score);
}
