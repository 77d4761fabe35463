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

int ep_tallest_band(const ep_plan *plan, const ep_picture *input)
{
    int tallest = EP_MAX_SIDE;
    for (int i = 0; i < input->plane_count; i++) {
        const ep_view *plane = &input->planes[i];
        const int room = (int)(EP_FETCH_BYTES / ep_row_bytes(plane));
        if (is_fetched(plan, plane) && room < plane->height)
            tallest = EP_MIN(tallest, room - 2 * margin_of(plan));
    }
    return tallest;
}

/* Each fetched plane has a byte of state for every row, and then room for every row. */
static size_t shared_bytes_before(const ep_plan *plan, const ep_picture *input, int plane)
{
    size_t bytes = 0;
    for (int i = 0; i < plane; i++)
        if (is_fetched(plan, &input->planes[i]))
            bytes += (size_t)input->planes[i].height * (1 + ep_row_bytes(&input->planes[i]));
    return bytes;
}

size_t ep_shared_rows_bytes(const ep_plan *plan, const ep_picture *input)
{
    return ep_round_up(shared_bytes_before(plan, input, input->plane_count), EP_ROW_ALIGNMENT);
}

static uint8_t *states_of(const ep_fetching *job, int plane)
{
    return job->shared_rows + shared_bytes_before(job->plan, job->input, plane);
}

void ep_fetching_begin(const ep_fetching *job)
{
    for (int i = 0; i < job->input->plane_count; i++)
        if (is_fetched(job->plan, &job->input->planes[i]))
            memset(states_of(job, i), ABSENT, (size_t)job->input->planes[i].height);
}

/* A thread waits here for no longer than another takes to copy one row. */
static const uint8_t *shared_row(const ep_view *input, uint8_t *states, int y)
{
    atomic_uchar *state = (atomic_uchar *)&states[y];
    uint8_t *row = states + input->height + (size_t)y * ep_row_bytes(input);
    if (atomic_compare_exchange_strong(state, &(unsigned char){ABSENT}, ARRIVING)) {
        memcpy(row, ep_row(input, y), ep_row_bytes(input));
        atomic_store(state, PRESENT);
    }
    while (atomic_load(state) != PRESENT)
        sched_yield();
    return row;
}

ep_input_rows ep_fetch_rows(const ep_fetching *job, int plane, int first_row, int end_row,
                            uint8_t block[EP_FETCH_BYTES])
{
    const ep_view *input = &job->input->planes[plane];
    if (!is_fetched(job->plan, input))
        return (ep_input_rows){input->pixels, input->stride, 0, input->height};
    const size_t row_bytes = ep_row_bytes(input);
    const int margin = margin_of(job->plan);
    const int top = EP_MAX(first_row - margin, 0), bottom = EP_MIN(end_row + margin, input->height);
    for (int y = top; y < bottom; y++) {
        const bool is_shared = y < first_row + margin || y >= end_row - margin;
        memcpy(block + (size_t)(y - top) * row_bytes,
               is_shared ? shared_row(input, states_of(job, plane), y) : ep_row(input, y),
               row_bytes);
    }
    return (ep_input_rows){block, (ptrdiff_t)row_bytes, top, bottom};
}
