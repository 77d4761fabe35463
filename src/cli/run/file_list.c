#include "cli/run/file_list.h"

#include "base/files.h"
#include "base/text.h"
#include "cli/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static ep_status add_name(names *names, const char *listed, ep_error *error)
{
    ep_path parts = ep_path_of("%s", listed), name = {""};
    bool leads_outside = listed[0] == '/';
    for (char *rest = parts.text, *part; (part = strsep(&rest, "/"));) {
        leads_outside |= strcmp(part, "..") == 0;
        if (*part && strcmp(part, ".") != 0)
            ep_append(name.text, sizeof name.text, "%s%s", name.text[0] ? "/" : "", part);
    }
    if (leads_outside)
        report_failure(listed, "a listed name must be relative to INPUT, and not lead outside it");
    return leads_outside || !name.text[0] ? EP_OK : names_add(names, name.text, error);
}

/* Lines come as editors save them: with a byte order mark, CR LF, and blank ones between. */
static ep_status add_line(names *names, char *line, size_t length, bool is_first, ep_error *error)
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
            EP_TRY(add_name(names, name, error));
    return EP_OK;
}

ep_status file_list_read(const char *path, bool ends_in_nul, names *names, ep_error *error)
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
        status = ends_in_nul ? add_name(names, line, error)
                             : add_line(names, line, (size_t)length, is_first, error);
    if (status == EP_OK && !feof(file))
        status = ep_fail_io(error, "read the list of files", path);
    free(line);
    if (file != stdin)
        fclose(file);
    return status;
}
