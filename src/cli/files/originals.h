/* An original is an image or a Y4M video that edgepipe did not make. It must not be lost. */
#ifndef EP_CLI_FILES_ORIGINALS_H
#define EP_CLI_FILES_ORIGINALS_H

#include "base/files.h"

/* Whether the file, through any links, can be read and is an original. */
bool is_original(const char *path);

/*
 * If `path` is an original, or may not be read to find out, renames it to the first free name of
 * NAME~, NAME.~1~ and so on, and warns. A symbolic link is left alone: replacing it loses nothing.
 * *kept is the new name, or empty.
 */
ep_status set_original_aside(const char *path, ep_path *kept, ep_error *error);

#endif
