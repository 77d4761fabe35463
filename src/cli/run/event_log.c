#include "cli/run/event_log.h"

#include "cli/files/audience.h"
#include "cli/files/place.h"
#include "cli/report.h"
#include "cli/run/folder.h"
#include "cli/signals.h"
#include "cli/standard_streams.h"
#include "image/note.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char LINE_START[] = "{\"input\": \"";

static struct {
    pthread_mutex_t mutex;
    const char *path; /* NULL without --events, and once it has failed */
    int file;         /* -1 while the lines are held */
    names held;
} events = {.mutex = PTHREAD_MUTEX_INITIALIZER, .file = -1};

/* A stream of the caller's, which may well hold other lines. */
static int open_stream_at(const char *path)
{
    return is_standard_stream(path, STDOUT_FILENO) ? fileno(standard_output())
                                                   : standard_stream_at(path);
}

static bool is_log(FILE *file)
{
    char line[4 * PATH_MAX] = "";
    if (file_is_blank(file) || !fgets(line, sizeof line, file))
        return file_is_blank(file);
    return strncmp(line, LINE_START, strlen(LINE_START)) == 0 && strstr(line, "\", \"outputs\": [");
}

static bool is_at(const char *file, const char *operand, int descriptor)
{
    return operand && same_place(file, file_behind(operand, descriptor).text);
}

static const char *why_file_is_unfit(const options *options)
{
    const ep_path file = file_behind(options->events, STDOUT_FILENO);
    struct stat status;
    const bool exists = stat(file.text, &status) == 0;
    if (exists && S_ISCHR(status.st_mode))
        return NULL;
    bool is_in_use = is_at(file.text, options->output, STDOUT_FILENO) ||
                     is_at(file.text, options->report, STDOUT_FILENO) ||
                     is_at(file.text, options->files_from, STDIN_FILENO);
    for (size_t i = 0; i < options->operand_count; i++)
        is_in_use |= is_at(file.text, options->operands[i], STDIN_FILENO);
    if (is_in_use)
        return "is also an input, an output or the report";
    /* This also spares the inputs and outputs of a live list, which are not known yet. */
    if (image_has_extension(place_resolve(file.text).text) || image_has_extension(file.text) ||
        content_is(file.text, image_has_signature))
        return "is an image, or is named like one";
    return !exists || S_ISFIFO(status.st_mode) || open_stream_at(options->events) >= 0 ||
                   content_is(file.text, is_log)
               ? NULL
               : "is there, and is not a log of events";
}

ep_status events_hold(const options *options, ep_error *error)
{
    const char *why = options->events ? why_file_is_unfit(options) : NULL;
    if (why)
        return ep_fail(error, EP_ERROR_ARGUMENT, "--events %s %s", options->events, why);
    events.path = options->events;
    return EP_OK;
}

/* The run goes on without its events, and ends with exit 1. */
static void give_up(void)
{
    ep_error error;
    if (errno == EPIPE) {
        signals_raise(SIGPIPE);
    } else {
        ep_describe_io(&error, "write the events to", events.path);
        report_error(&error);
    }
    events.path = NULL;
}

/* One write for a line, so that several runs can append to one file. */
static void put(const char *line)
{
    for (size_t left = strlen(line); events.path && left > 0;) {
        const ssize_t written = write(events.file, line, left);
        if (written <= 0) {
            give_up();
            return;
        }
        line += written;
        left -= (size_t)written;
    }
}

/* As a full disk or a power cut leaves it. */
static bool ends_within_line(FILE *file)
{
    return fseek(file, -1, SEEK_END) == 0 && fgetc(file) != '\n';
}

ep_status events_release(const options *options, ep_error *error)
{
    if (!events.path)
        return EP_OK;
    const int stream = open_stream_at(events.path);
    const mode_t mode = audience_mode(audience_of_operands(options), events.path) & DEFFILEMODE;
    events.file =
        stream >= 0 ? stream
                    : open(events.path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY, mode);
    if (events.file < 0)
        return ep_fail_io(error, "write the events to", events.path);
    if (stream < 0 && content_is(events.path, ends_within_line))
        put("\n");
    for (size_t i = 0; i < events.held.count; i++)
        put(events.held.at[i]);
    names_free(&events.held);
    return EP_OK;
}

/* With its newline. The caller frees it. NULL for lack of memory. */
static char *line_for(const char *input, json_t *outputs, ending ending, const char *reason)
{
    static const char *const WORDS[] = {
        [SKIPPED] = "skipped", [DONE] = "done", [FAILED] = "failed"};
    json_t *event =
        json_pack("{s:o, s:O, s:s, s:o}", "input", json_text(input), "outputs", outputs, "status",
                  WORDS[ending], "reason", reason ? json_text(reason) : json_null());
    char *text = json_dumps(event, JSON_ENSURE_ASCII), *line;
    if (!text || asprintf(&line, "%s\n", text) < 0)
        line = NULL;
    free(text);
    json_decref(event);
    return line;
}

void events_tell(const char *input, json_t *outputs, ending ending, const char *reason)
{
    pthread_mutex_lock(&events.mutex);
    char *line = events.path ? line_for(input, outputs, ending, reason) : NULL;
    if (line && events.file >= 0) {
        put(line);
    } else if (events.path && (!line || names_add(&events.held, line, NULL) != EP_OK)) {
        errno = ENOMEM;
        give_up();
    }
    pthread_mutex_unlock(&events.mutex);
    free(line);
    json_decref(outputs);
}

void input_skipped(const char *input, const char *why)
{
    report_skipped(input, why);
    /* A watcher that names the log itself would otherwise be fed by it for ever. */
    pthread_mutex_lock(&events.mutex);
    const bool is_the_log = events.path && ep_same_file(input, events.path);
    pthread_mutex_unlock(&events.mutex);
    if (!is_the_log)
        events_tell(input, json_array(), SKIPPED, why);
}

void input_failed(const char *input, const char *reason)
{
    report_failure(input, reason);
    events_tell(input, json_array(), FAILED, reason);
}
