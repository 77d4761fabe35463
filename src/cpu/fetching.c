#include "cpu/fetching.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>

enum {
    ABSENT = 0,
    ARRIVING,
    PRESENT,
};

/* The rows of input that a band needs above itself, and below. */
static int margin_of(const ep_plan *plan)
{
    return plan->radius + ep_traits_of(plan)->reach;
}

/* A plain copy reads each row once anyway. */
static bool is_fetched(const ep_plan *plan, const ep_view *input)
{
    return input->memory && margin_of(plan) > 0;
}

int ep_tallest_band(const ep_plan *plan, const ep_image *input)
{
    int tallest = EP_MAX_SIDE;
    for (int i = 0; i < ep_plane_count(input); i++) {
        const ep_view plane = ep_view_of(input, i);
        const int room = (int)(EP_FETCH_BYTES / ep_row_bytes(&plane));
        if (is_fetched(plan, &plane) && room < plane.height)
            tallest = EP_MIN(tallest, room - 2 * margin_of(plan));
    }
    return tallest;
}

/* Each fetched plane has a byte of state for every row, and then room for every row. */
static size_t shared_bytes_before(const ep_job *job, int end_plane)
{
    size_t bytes = 0;
    for (int i = 0; i < end_plane; i++) {
        const ep_view plane = ep_view_of(&job->input, i);
        if (is_fetched(&job->filter->plan, &plane))
            bytes += (size_t)plane.height * (1 + ep_row_bytes(&plane));
    }
    return bytes;
}

size_t ep_shared_rows_bytes(const ep_job *job)
{
    return ep_round_up(shared_bytes_before(job, ep_plane_count(&job->input)), EP_ROW_ALIGNMENT);
}

static uint8_t *states_of(const ep_job *job, int plane)
{
    return job->storage->blocks[EP_BLOCK_SCRATCH] + shared_bytes_before(job, plane);
}

void ep_fetching_begin(const ep_job *job)
{
    for (int i = 0; i < ep_plane_count(&job->input); i++) {
        const ep_view plane = ep_view_of(&job->input, i);
        if (is_fetched(&job->filter->plan, &plane))
            memset(states_of(job, i), ABSENT, (size_t)plane.height);
    }
}

/* Every row that is not read where it lies is read here, and only once. */
static void fetch_row(const ep_view *input, int y, uint8_t *row)
{
    memcpy(row, ep_row(input, y), ep_row_bytes(input));
}

/* A thread waits here for no longer than another takes to copy one row. */
static const uint8_t *shared_row(const ep_view *input, uint8_t *states, int y)
{
    atomic_uchar *state = (atomic_uchar *)&states[y];
    uint8_t *row = states + input->height + (size_t)y * ep_row_bytes(input);
    if (atomic_compare_exchange_strong(state, &(unsigned char){ABSENT}, ARRIVING)) {
        fetch_row(input, y, row);
        atomic_store(state, PRESENT);
    }
    while (atomic_load(state) != PRESENT)
        sched_yield();
    return row;
}

ep_input_rows ep_fetch_rows(const ep_job *job, int plane, int first_row, int end_row,
                            uint8_t block[EP_FETCH_BYTES])
{
    const ep_view input = ep_view_of(&job->input, plane);
    if (!is_fetched(&job->filter->plan, &input))
        return (ep_input_rows){input, 0, input.height};
    const int margin = margin_of(&job->filter->plan);
    ep_input_rows rows = {input, EP_MAX(first_row - margin, 0),
                          EP_MIN(end_row + margin, input.height)};
    rows.plane.pixels = block;
    rows.plane.stride = (ptrdiff_t)ep_row_bytes(&input);
    for (int y = rows.top; y < rows.bottom; y++) {
        uint8_t *row = ep_row(&rows.plane, y - rows.top);
        if (y < first_row + margin || y >= end_row - margin)
            memcpy(row, shared_row(&input, states_of(job, plane), y), ep_row_bytes(&input));
        else
            fetch_row(&input, y, row);
    }
    return rows;
}
