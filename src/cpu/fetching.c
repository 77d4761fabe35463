#include "cpu/fetching.h"

#include "cpu/greying.h"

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
static bool shares_rows(const ep_job *job, int plane)
{
    return job->input.planes[plane].memory && margin_of(&job->filter->plan) > 0;
}

static bool is_fetched(const ep_job *job, int plane)
{
    return ep_job_converts(job) || shares_rows(job, plane);
}

/* The size of a plane once it is fetched, with its rows end to end. */
static ep_view fetched_shape(const ep_job *job, int plane)
{
    const ep_image *input = &job->input;
    const ep_image shape = ep_image_of(ep_job_converts(job) ? EP_FORMAT_GREY : input->format,
                                       input->width, input->height, NULL, 0);
    ep_view view = ep_view_of(&shape, plane);
    view.stride = (ptrdiff_t)ep_row_bytes(&view);
    return view;
}

int ep_tallest_band(const ep_job *job)
{
    int tallest = EP_MAX_SIDE;
    for (int i = 0; i < ep_plane_count(&job->input); i++) {
        const ep_view plane = fetched_shape(job, i);
        const int room = (int)(EP_FETCH_BYTES / plane.stride);
        if (is_fetched(job, i) && room < plane.height)
            tallest = EP_MIN(tallest, room - 2 * margin_of(&job->filter->plan));
    }
    return tallest;
}

/* Each plane that shares rows has a byte of state for every row, and then room for every row. */
static size_t shared_bytes_before(const ep_job *job, int end_plane)
{
    size_t bytes = 0;
    for (int i = 0; i < end_plane; i++) {
        const ep_view plane = fetched_shape(job, i);
        if (shares_rows(job, i))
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
    for (int i = 0; i < ep_plane_count(&job->input); i++)
        if (shares_rows(job, i))
            memset(states_of(job, i), ABSENT, (size_t)fetched_shape(job, i).height);
}

typedef struct fetch {
    const ep_job *job;
    const ep_row_kernels *kernels;
    ep_view from, shape;
    uint8_t *states; /* NULL unless rows are shared */
} fetch;

/* Every row that is not read where it lies is read here. */
static void fetch_row(const fetch *fetch, int y, uint8_t *row)
{
    const ep_job *job = fetch->job;
    if (ep_job_converts(job))
        ep_grey_row(fetch->kernels, &job->input, ep_levels_of(job), y, row);
    else
        memcpy(row, ep_row(&fetch->from, y), ep_row_bytes(&fetch->shape));
}

/* A thread waits here for no longer than another takes to fetch one row. */
static const uint8_t *shared_row(const fetch *fetch, int y)
{
    atomic_uchar *state = (atomic_uchar *)&fetch->states[y];
    uint8_t *row = fetch->states + fetch->shape.height + y * fetch->shape.stride;
    if (atomic_compare_exchange_strong(state, &(unsigned char){ABSENT}, ARRIVING)) {
        fetch_row(fetch, y, row);
        atomic_store(state, PRESENT);
    }
    while (atomic_load(state) != PRESENT)
        sched_yield();
    return row;
}

ep_input_rows ep_fetch_rows(const ep_job *job, const ep_row_kernels *kernels, int plane,
                            int first_row, int end_row, uint8_t block[EP_FETCH_BYTES])
{
    const ep_view input = ep_view_of(&job->input, plane);
    if (!is_fetched(job, plane))
        return (ep_input_rows){input, 0, input.height};
    const fetch fetch = {job, kernels, input, fetched_shape(job, plane),
                         shares_rows(job, plane) ? states_of(job, plane) : NULL};
    const int margin = margin_of(&job->filter->plan);
    ep_input_rows rows = {fetch.shape, EP_MAX(first_row - margin, 0),
                          EP_MIN(end_row + margin, input.height)};
    rows.plane.pixels = block;
    for (int y = rows.top; y < rows.bottom; y++) {
        uint8_t *row = ep_row(&rows.plane, y - rows.top);
        if (fetch.states && (y < first_row + margin || y >= end_row - margin))
            memcpy(row, shared_row(&fetch, y), ep_row_bytes(&rows.plane));
        else
            fetch_row(&fetch, y, row);
    }
    return rows;
}
