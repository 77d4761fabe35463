#ifndef EP_TESTS_NEW_DMABUF_H
#define EP_TESTS_NEW_DMABUF_H

#include <stddef.h>

/* Whole pages of zeros, from support/fake_dmabuf.c or board/vgem.c. */
int new_dmabuf(size_t size);
int new_read_only_dmabuf(size_t size);

#endif
