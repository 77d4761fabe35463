#include "support/guarded.h"

#include "base/common.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

guarded_rows guarded_rows_map(size_t row_bytes, int rows, bool ends_at_guard)
{
    const size_t page = (size_t)getpagesize(), open_bytes = ep_round_up(row_bytes, page);
    const size_t stride = open_bytes + page, mapped_bytes = page + (size_t)rows * stride;
    uint8_t *mapping = mmap(NULL, mapped_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        abort();
    for (size_t y = 0; y < (size_t)rows; y++)
        if (mprotect(mapping + page + y * stride, open_bytes, PROT_READ | PROT_WRITE) != 0)
            abort();
    uint8_t *first = mapping + page + (ends_at_guard ? open_bytes - row_bytes : 0);
    return (guarded_rows){first, (ptrdiff_t)stride, mapping, mapped_bytes};
}

void guarded_rows_unmap(guarded_rows *rows)
{
    munmap(rows->mapping, rows->mapped_bytes);
}
