/* Large blocks, which are quick to fill and go back to the system whatever the allocator keeps. */
#ifndef EP_BASE_PAGES_H
#define EP_BASE_PAGES_H

#include <stddef.h>

/* As aligned_alloc(). */
void *ep_pages_alloc(size_t alignment, size_t bytes);

/* The same for a block of which only scattered parts will be touched. Give it to free(). */
void *ep_pages_alloc_sparse(size_t alignment, size_t bytes);

/* As free(), given the size that was allocated. */
void ep_pages_free(void *block, size_t bytes);

#endif
