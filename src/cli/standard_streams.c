#include "cli/standard_streams.h"

#include "cli/files/place.h"
#include "cli/messages.h"
#include "cli/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

static FILE *output;
static bool output_is_taken;

ep_status standard_output_set_aside(ep_error *error)
{
    /*
     * If a standard descriptor stayed closed, the next file would get its number and our messages.
     */
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/full", descriptor == STDIN_FILENO ? O_WRONLY : O_RDWR);
    output = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
    if (!output || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return ep_fail(error, EP_ERROR_IO, "cannot use standard output: %s", strerror(errno));
    return EP_OK;
}

FILE *standard_output(void)
{
    return output;
}

void standard_output_take(void)
{
    output_is_taken = true;
}

bool is_standard_stream(const char *path, int descriptor)
{
    return !path || strcmp(path, "-") == 0 ||
           strcmp(path, descriptor == STDIN_FILENO ? "/dev/stdin" : "/dev/stdout") == 0 ||
           strcmp(path, ep_path_of("/dev/fd/%d", descriptor).text) == 0 ||
           strcmp(path, ep_path_of("/proc/self/fd/%d", descriptor).text) == 0;
}

static ep_path name_of(int descriptor)
{
    return ep_path_of("/dev/fd/%d", descriptor);
}

ep_path file_behind(const char *operand, int descriptor)
{
    if (!is_standard_stream(operand, descriptor))
        return ep_path_of("%s", operand);
    return name_of(descriptor == STDOUT_FILENO ? fileno(output) : descriptor);
}

int standard_stream_at(const char *path)
{
    const int descriptors[] = {fileno(output), STDERR_FILENO};
    struct stat status;
    /* Devices such as /dev/null have no position to share, so they can simply be opened again. */
    if (stat(path, &status) != 0 || S_ISCHR(status.st_mode))
        return -1;
    for (size_t i = 0; i < EP_COUNT(descriptors); i++)
        if (same_place(path, name_of(descriptors[i]).text))
            return descriptors[i];
    return -1;
}

/* A device or a pipe has no content to lose. */
static bool would_share_a_file(const char *written, const char *other)
{
    struct stat status;
    return stat(written, &status) == 0 && S_ISREG(status.st_mode) && same_place(written, other);
}

ep_status check_standard_streams(const char *input, const char *output, const char *report,
                                 ep_error *error)
{
    const bool writes_standard = is_standard_stream(output, STDOUT_FILENO);
    const ep_path written = file_behind(output, STDOUT_FILENO);
    if (would_share_a_file(written.text, file_behind(input, STDIN_FILENO).text))
        return ep_fail(error, EP_ERROR_ARGUMENT, "the output would replace the input");
    if (report && writes_standard && is_standard_stream(report, STDOUT_FILENO))
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "frames go to standard output, so the report needs a file");
    if (report && would_share_a_file(written.text, file_behind(report, STDOUT_FILENO).text))
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "the report would go to the same file as the frames");
    if (writes_standard && isatty(fileno(standard_output())))
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "frames are not written to a terminal; name an OUTPUT or use a pipe");
    return EP_OK;
}

void show(const char *format, ...)
{
    char line[4096], escaped[sizeof line];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    escape_text(line, true, escaped, sizeof escaped);
    FILE *to = output_is_taken ? stderr : output;
    if ((fprintf(to, "%s\n", escaped) < 0 || fflush(to) != 0) && errno == EPIPE)
        signals_raise(SIGPIPE);
}

void show_wrapped(const char *label, const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const size_t indent = strlen(label);
    for (const char *rest = text; *rest; label = "") {
        const size_t length = first_line_length(rest, 80 - indent);
        show("%-*s%.*s", (int)indent, label, (int)length, rest);
        rest += length + strspn(rest + length, " ");
    }
}
