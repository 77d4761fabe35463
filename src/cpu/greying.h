/* Makes grey rows of an input in any format. */
#ifndef EP_CPU_GREYING_H
#define EP_CPU_GREYING_H

#include "base/window.h"
#include "cpu/rows.h"
#include "filter/backend.h"

/* Row y of the first plane. `levels` is a window's table for deep samples, or NULL. */
void ep_grey_row(const ep_row_kernels *kernels, const ep_image *image, const uint8_t *levels, int y,
                 uint8_t *row);

/* The same for all rows, into a plane of that size. */
void ep_grey_plane(const ep_image *image, const uint8_t *levels, ep_view to);

/* The table of a job that has a window for its input; otherwise NULL. */
static inline const uint8_t *ep_levels_of(const ep_job *job)
{
    return job->needs[EP_BLOCK_LEVELS] ? job->storage->blocks[EP_BLOCK_LEVELS] : NULL;
}

/* Fills such a table; for an automatic window, from the image. */
ep_status ep_find_levels(const ep_image *image, ep_window window, uint8_t levels[EP_LEVELS],
                         ep_error *error);

/* Fails if the meaning of 16-bit samples is in doubt. A flat picture leaves *is_clear false. */
ep_status ep_judge_depth(const ep_image *image, bool *is_clear, ep_error *error);

#endif
