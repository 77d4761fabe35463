#include "cli/run/file_list.h"

#include "base/files.h"
#include "base/text.h"
#include "cli/run/event_log.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum {
    MOMENT_MS = 100 /* after which a signal, or the end of the run, is noticed */
};

/* What follows the part of a path that leads to the folder, or NULL if no part does. */
static const char *after_folder(const char *path, const char *folder)
{
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
        if (ep_same_file(ep_path_of("%.*s/", (int)(slash - path), path).text, folder))
            return slash + 1;
    return NULL;
}

/* Why a name that is not in the folder is not, if that is a slip in how it was listed. */
static const char *find_slip(const char *listed, const char *folder)
{
    if (lstat(ep_path_join(folder, listed).text, &(struct stat){0}) == 0)
        return NULL;
    if (isspace((uint8_t)listed[strlen(listed) - 1]))
        return "there is no such file; its name in the list has a space after it";
    return after_folder(listed, folder) ? "it has INPUT before it; list names that are relative to "
                                          "INPUT, as find's -printf '%P\\n' does, or absolute"
                                        : NULL;
}

static ep_status add_name(names *names, const char *folder, const char *listed, ep_error *error)
{
    const char *relative = listed[0] == '/' ? after_folder(listed, folder) : listed;
    if (!relative && ep_same_file(listed, folder))
        return EP_OK;
    ep_path parts = ep_path_of("%s", relative ? relative : ""), name = {""};
    bool leads_outside = !relative;
    for (char *rest = parts.text, *part; (part = strsep(&rest, "/"));) {
        leads_outside |= strcmp(part, "..") == 0;
        if (*part && strcmp(part, ".") != 0)
            ep_append(name.text, sizeof name.text, "%s%s", name.text[0] ? "/" : "", part);
    }
    const char *fault = name.text[0] ? find_slip(name.text, folder) : NULL;
    if (!fault && leads_outside)
        fault = "a listed name must lie inside INPUT, and have no .. in it";
    if (fault)
        input_failed(listed, fault);
    return fault || !name.text[0] ? EP_OK : names_add(names, name.text, error);
}

/* Lines come as editors save them: with a byte order mark, CR LF, and blank ones between. */
static ep_status add_line(file_list *list, const char *line, size_t length, names *names,
                          ep_error *error)
{
    const char *folder = list->options->operands[0];
    const bool is_first = !list->has_begun;
    list->has_begun = true;
    if (list->options->null)
        return add_name(names, folder, line, error);
    if (is_first && (strncmp(line, "\xff\xfe", 2) == 0 || strncmp(line, "\xfe\xff", 2) == 0))
        return ep_fail(error, EP_ERROR_ARGUMENT, "the list of files is UTF-16; save it as UTF-8");
    if (strlen(line) != length)
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "the list of files holds NUL bytes; give --null, or save it as UTF-8");
    if (strncmp(line, "\xef\xbb\xbf", 3) == 0)
        line += 3;
    return line[strspn(line, " \t")] ? add_name(names, folder, line, error) : EP_OK;
}

/* A NUL ends a line too soon, so that a live list in the wrong form is refused at once. */
static ep_status add_lines(file_list *list, size_t size, names *names, ep_error *error)
{
    char *line = list->bytes, *const end = line + size;
    *end = '\0';
    for (char *stop; line < end; line = stop + 1) {
        stop = line + strcspn(line, list->options->null ? "" : "\r\n");
        if (stop == end && list->is_open)
            break;
        const size_t length = (size_t)(stop - line) + (stop < end && !*stop);
        *stop = '\0';
        EP_TRY(add_line(list, line, length, names, error));
    }
    list->held = line < end ? (size_t)(end - line) : 0;
    memmove(list->bytes, end - list->held, list->held);
    return list->held < sizeof list->bytes - 1
               ? EP_OK
               : ep_fail(error, EP_ERROR_ARGUMENT,
                         "the list of files holds a name that is longer than any path");
}

static ep_status read_some(file_list *list, names *names, ep_error *error)
{
    if (poll(&(struct pollfd){.fd = list->file, .events = POLLIN}, 1, MOMENT_MS) <= 0)
        return EP_OK;
    const ssize_t size =
        read(list->file, list->bytes + list->held, sizeof list->bytes - 1 - list->held);
    if (size < 0)
        return errno == EAGAIN || errno == EINTR
                   ? EP_OK
                   : ep_fail_io(error, "read the list of files", list->options->files_from);
    if (size == 0)
        file_list_close(list);
    return add_lines(list, list->held + (size_t)size, names, error);
}

ep_status file_list_read(file_list *list, names *names, ep_error *error)
{
    do
        EP_TRY(read_some(list, names, error));
    while (list->is_open && !list->is_live);
    return EP_OK;
}

ep_status file_list_open(file_list *list, const options *options, ep_error *error)
{
    const char *path = options->files_from;
    /* A FIFO that has no writer yet must not block here, where no signal would be noticed. */
    const int file = strcmp(path, "-") == 0
                         ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                         : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    *list = (file_list){.options = options, .file = file, .is_open = file >= 0};
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        return ep_fail(error, EP_ERROR_ARGUMENT, "cannot read the list of files %s: %s", path,
                       strerror(errno));
    list->is_live = !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
    return EP_OK;
}

void file_list_close(file_list *list)
{
    if (list->is_open)
        close(list->file);
    list->is_open = false;
}
