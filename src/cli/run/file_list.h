#ifndef EP_CLI_RUN_FILE_LIST_H
#define EP_CLI_RUN_FILE_LIST_H

#include "cli/run/names.h"

/*
 * Reads the names of --files-from, relative to `folder` and without "./" and doubled slashes. One
 * that could lead outside is reported as failed. A list in the wrong form gives EP_ERROR_ARGUMENT.
 */
ep_status file_list_read(const char *path, bool ends_in_nul, const char *folder, names *names,
                         ep_error *error);

#endif
