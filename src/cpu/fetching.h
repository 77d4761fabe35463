/*
 * A dma-buf may be uncached, and the blur reads each row several times. So a band first fetches its
 * rows of such memory into a block that stays in the cache, with one long copy for each row. Rows
 * that two bands need are fetched by one, and left for the other in the job's `shared_rows`.
 */
#ifndef EP_CPU_FETCHING_H
#define EP_CPU_FETCHING_H

#include "filter/picture.h"
#include "filter/plan.h"

enum {
    EP_FETCH_BYTES = 1 << 19
};

/* Rows top to bottom - 1 of a plane. */
typedef struct ep_input_rows {
    const uint8_t *first;
    ptrdiff_t stride;
    int top, bottom;
} ep_input_rows;

/* One job's input. */
typedef struct ep_fetching {
    const ep_plan *plan;
    const ep_picture *input;
    uint8_t *shared_rows; /* ep_shared_rows_bytes() of them */
} ep_fetching;

/* The tallest band whose rows fit in the block; below 1 where they are too long for the blur. */
int ep_tallest_band(const ep_plan *plan, const ep_picture *input);

/* 0 if nothing of this input is fetched. */
size_t ep_shared_rows_bytes(const ep_plan *plan, const ep_picture *input);

/* Before a job's first band. */
void ep_fetching_begin(const ep_fetching *job);

/* What rows first_row to end_row of a plane's output depend on: in `block`, or where they lie. */
ep_input_rows ep_fetch_rows(const ep_fetching *job, int plane, int first_row, int end_row,
                            uint8_t block[EP_FETCH_BYTES]);

#endif
