/* Arrays that grow by one element at a time. */
#ifndef EP_BASE_ARRAY_H
#define EP_BASE_ARRAY_H

#include <stdlib.h>

/* As realloc(), for one element more than `count`. The room doubles at each power of two. */
static inline void *ep_array_grow(void *array, size_t count, size_t element_size)
{
    return count & (count - 1) ? array : realloc(array, (2 * count + 1) * element_size);
}

#endif
