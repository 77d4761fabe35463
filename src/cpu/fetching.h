/*
 * The input stage: native code reads no row but through here.
 *
 * A dma-buf may be uncached, and the blur reads each row several times. So a band first fetches its
 * rows of such memory into a block that stays in the cache, with one long copy for each row. Rows
 * that two bands need are fetched by one, and left for the other in the job's scratch.
 */
#ifndef EP_CPU_FETCHING_H
#define EP_CPU_FETCHING_H

#include "filter/backend.h"

enum {
    EP_FETCH_BYTES = 1 << 19
};

/* The tallest band whose rows fit in the block; below 1 where they are too long for the blur. */
int ep_tallest_band(const ep_plan *plan, const ep_image *input);

/* 0 if nothing of the job's input is fetched. */
size_t ep_shared_rows_bytes(const ep_job *job);

/* Before a job's first band. */
void ep_fetching_begin(const ep_job *job);

/* A plane of the input, of which only rows `top` to `bottom` - 1 are there. */
typedef struct ep_input_rows {
    ep_view plane; /* its pixels begin with row `top` */
    int top, bottom;
} ep_input_rows;

/* What rows first_row to end_row of a plane's output depend on: in `block`, or where they lie. */
ep_input_rows ep_fetch_rows(const ep_job *job, int plane, int first_row, int end_row,
                            uint8_t block[EP_FETCH_BYTES]);

#endif
