#include "cli/run/file_list.h"

#include "base/files.h"
#include "base/text.h"
#include "cli/report.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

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
        report_failure(listed, fault);
    return fault || !name.text[0] ? EP_OK : names_add(names, name.text, error);
}

/* Lines come as editors save them: with a byte order mark, CR LF, and blank ones between. */
static ep_status add_line(names *names, const char *folder, char *line, size_t length,
                          bool is_first, ep_error *error)
{
    if (is_first && (strncmp(line, "\xff\xfe", 2) == 0 || strncmp(line, "\xfe\xff", 2) == 0))
        return ep_fail(error, EP_ERROR_ARGUMENT, "the list of files is UTF-16; save it as UTF-8");
    if (strlen(line) != length)
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "the list of files holds NUL bytes; give --null, or save it as UTF-8");
    if (strncmp(line, "\xef\xbb\xbf", 3) == 0)
        line += 3;
    for (char *name; (name = strsep(&line, "\r\n"));)
        if (name[strspn(name, " \t")])
            EP_TRY(add_name(names, folder, name, error));
    return EP_OK;
}

ep_status file_list_read(const char *path, bool ends_in_nul, const char *folder, names *names,
                         ep_error *error)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    if (!file)
        return ep_fail(error, EP_ERROR_ARGUMENT, "cannot read the list of files %s: %s", path,
                       strerror(errno));
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length;
    ep_status status = EP_OK;
    for (bool is_first = true;
         status == EP_OK && (length = getdelim(&line, &capacity, ends_in_nul ? 0 : '\n', file)) > 0;
         is_first = false)
        status = ends_in_nul ? add_name(names, folder, line, error)
                             : add_line(names, folder, line, (size_t)length, is_first, error);
    if (status == EP_OK && !feof(file))
        status = ep_fail_io(error, "read the list of files", path);
    free(line);
    if (file != stdin)
        fclose(file);
    return status;
}
