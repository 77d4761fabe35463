/* Where a row of one of a frame's planes lies. */
#ifndef EP_CLI_STREAM_POOLED_ROW_H
#define EP_CLI_STREAM_POOLED_ROW_H

#include "edgepipe.h"

static inline uint8_t *pooled_row(const ep_plane *plane, int y)
{
    return (uint8_t *)plane->data + plane->offset + y * plane->stride;
}

#endif
