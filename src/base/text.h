/* Building strings in buffers of a fixed size. */
#ifndef EP_BASE_TEXT_H
#define EP_BASE_TEXT_H

#include "base/common.h"

/* Adds to the string in `text`, cutting what does not fit. */
EP_PRINTF(3) void ep_append(char *text, size_t size, const char *format, ...);

#endif
