#include "base/pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20
};

/* Advises only the pages wholly within the block, since the others are shared with neighbours. */
static void advise(void *block, size_t bytes, size_t page, int advice)
{
    const size_t to_first_page = -(uintptr_t)block % page;
    if (block && bytes >= to_first_page + page)
        madvise((char *)block + to_first_page, (bytes - to_first_page) / page * page, advice);
}

void *ep_pages_alloc(size_t alignment, size_t bytes)
{
    void *block = aligned_alloc(alignment, bytes);
    /* Huge pages spare a new block most of its page faults. */
    advise(block, bytes, HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    return block;
}

void *ep_pages_alloc_sparse(size_t alignment, size_t bytes)
{
    void *block = aligned_alloc(alignment, bytes);
    /* Where huge pages are the default, as in Debian's kernel, one touch would take 2 MiB. */
    advise(block, bytes, (size_t)getpagesize(), MADV_NOHUGEPAGE);
    return block;
}

void ep_pages_free(void *block, size_t bytes)
{
    advise(block, bytes, (size_t)getpagesize(), MADV_DONTNEED);
    free(block);
}
