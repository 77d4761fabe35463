/* How this code came into the process. */
#ifndef EP_BASE_LINKAGE_H
#define EP_BASE_LINKAGE_H

#include "base/files.h"

/*
 * The file that holds it, which is the shared library or a program that was linked with it: an
 * absolute path without links, or an empty one. The file may since have been removed.
 */
ep_path ep_own_file(void);

/* Whether the program was linked with -static, and so has no dynamic linker. */
bool ep_is_static_program(void);

#endif
