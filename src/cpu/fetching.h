/*
 * The input stage: native code reads no row but through here.
 *
 * Rows that are not grey are made so in a block that stays in the cache, a band at a time. Those of
 * a dma-buf go there too, with one long copy each: it may be uncached, and the blur reads each row
 * several times. Of its rows, those that two bands need are fetched by one, and left for the other
 * in the job's scratch.
 */
#ifndef EP_CPU_FETCHING_H
#define EP_CPU_FETCHING_H

#include "cpu/rows.h"
#include "filter/backend.h"

enum {
    EP_FETCH_BYTES = 1 << 19
};

/* The tallest band whose rows fit in the block; below 1 where they are too long for the blur. */
int ep_tallest_band(const ep_job *job);

/* 0 unless rows are fetched from a dma-buf. */
size_t ep_shared_rows_bytes(const ep_job *job);

/* Before a job's first band. */
void ep_fetching_begin(const ep_job *job);

/* A plane of the input, of which only rows `top` to `bottom` - 1 are there. */
typedef struct ep_input_rows {
    ep_view plane; /* its pixels begin with row `top` */
    int top, bottom;
} ep_input_rows;

/* What rows first_row to end_row of a plane's output depend on: in `block`, or where they lie. */
ep_input_rows ep_fetch_rows(const ep_job *job, const ep_row_kernels *kernels, int plane,
                            int first_row, int end_row, uint8_t block[EP_FETCH_BYTES]);

#endif
