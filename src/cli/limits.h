/* Keeps the whole process, and not only its frames, within the memory and descriptors it has. */
#ifndef EP_CLI_LIMITS_H
#define EP_CLI_LIMITS_H

#include "edgepipe.h"

/* Sets the allocator and the threads so that the process needs at most 32 MiB beside its budget. */
void limits_bound_memory(ep_params *params);

/* How many more files can be open at once, counted up to `enough`. */
int limits_free_descriptors(int enough);

#endif
