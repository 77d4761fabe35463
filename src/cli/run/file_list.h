/* The names of --files-from. */
#ifndef EP_CLI_RUN_FILE_LIST_H
#define EP_CLI_RUN_FILE_LIST_H

#include "base/files.h"
#include "cli/options.h"
#include "cli/run/names.h"

typedef struct file_list {
    const options *options;
    int file;
    bool is_open; /* more names may come */
    bool is_live; /* not a regular file, so it may never end */
    bool has_begun;
    size_t held; /* bytes of a name whose end has not come yet */
    char bytes[4 * PATH_MAX];
} file_list;

/* These two give EP_ERROR_ARGUMENT for a list that cannot be opened, or is in the wrong form. */
ep_status file_list_open(file_list *list, const options *options, ep_error *error);

/*
 * Adds the names that have arrived, or arrive within a moment: all of them, unless the list is
 * live. They are relative to INPUT, without "./" and doubled slashes. One that could lead outside
 * is reported as failed.
 */
ep_status file_list_read(file_list *list, names *names, ep_error *error);

void file_list_close(file_list *list);

#endif
