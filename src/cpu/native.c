#include "cpu/native.h"

#include "base/pages.h"
#include "cpu/hysteresis.h"
#include "cpu/team.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct native_storage {
    ep_storage base;
    ep_progress progress;
} native_storage;

typedef struct native {
    ep_backend base;
    const ep_row_kernels *kernels;
    ep_team *team;
    char name[64];
} native;

static ep_status prepare(ep_backend *backend, const ep_plan *plan, const ep_filter *previous,
                         const ep_hooks *hooks, ep_filter **prepared, ep_error *error)
{
    (void)previous, (void)hooks;
    ep_filter *filter = malloc(sizeof *filter);
    if (!filter)
        return ep_out_of_memory(error);
    *filter = (ep_filter){.references = 1,
                          .plan = *plan,
                          .variant = ((native *)backend)->kernels->name,
                          .kernel_reason = ""};
    *prepared = filter;
    return EP_OK;
}

static void forget(ep_backend *backend, ep_filter *filter)
{
    (void)backend;
    free(filter);
}

static ep_reach reach(const ep_backend *backend, const ep_plan *plan, const ep_picture *picture,
                      bool is_output)
{
    (void)backend;
    /* Bands thinner than this would spend most of their time on their neighbours' rows. */
    const bool has_room = ep_tallest_band(plan, picture) >= EP_MAX(2 * plan->radius, 1);
    return is_output || has_room ? EP_REACH_BY_ADDRESS : EP_REACH_NONE;
}

static ep_capacity needs(const ep_job *job)
{
    return (ep_capacity){.input = job->input.packed_bytes,
                         .output = job->output.packed_bytes,
                         .marks = ep_marks_needed(job),
                         .scratch = ep_shared_rows_bytes(&job->filter->plan, &job->input)};
}

static uint64_t cost(const ep_backend *backend, ep_capacity capacity)
{
    (void)backend;
    return (uint64_t)capacity.input + capacity.output + capacity.marks + capacity.scratch;
}

static void destroy(ep_backend *backend, ep_storage *storage)
{
    (void)backend;
    ep_pages_free(storage->input, storage->capacity.input);
    ep_pages_free(storage->output, storage->capacity.output);
    ep_pages_free(storage->marks, storage->capacity.marks);
    ep_pages_free(storage->scratch, storage->capacity.scratch);
    free(storage);
}

static bool allocate(size_t bytes, uint8_t **block)
{
    return bytes == 0 || (*block = ep_pages_alloc(EP_ROW_ALIGNMENT, bytes));
}

static ep_status create(ep_backend *backend, ep_capacity capacity, ep_storage **created,
                        ep_error *error)
{
    native_storage *storage = calloc(1, sizeof *storage);
    if (!storage)
        return ep_out_of_memory(error);
    storage->base.capacity = capacity;
    if (!allocate(capacity.input, &storage->base.input) ||
        !allocate(capacity.output, &storage->base.output) ||
        !allocate(capacity.marks, &storage->base.marks) ||
        !allocate(capacity.scratch, &storage->base.scratch)) {
        destroy(backend, &storage->base);
        return ep_out_of_memory(error);
    }
    *created = &storage->base;
    return EP_OK;
}

static ep_status start(ep_backend *backend, const ep_job *job, ep_error *error)
{
    (void)error;
    const native *self = (native *)backend;
    ep_team_start(self->team, job, self->kernels, &((native_storage *)job->storage)->progress);
    return EP_OK;
}

static ep_status wait_for(ep_backend *backend, const ep_job *job, ep_error *error)
{
    (void)error;
    ep_team_wait(((native *)backend)->team, &((native_storage *)job->storage)->progress);
    return EP_OK;
}

/* The team has done it all. */
static void complete(const ep_job *job, const ep_picture *output)
{
    (void)job, (void)output;
}

static void close_native(ep_backend *backend)
{
    ep_team_close(((native *)backend)->team);
    free(backend);
}

static const ep_backend_calls CALLS = {
    .prepare = prepare,
    .forget = forget,
    .reach = reach,
    .needs = needs,
    .cost = cost,
    .create = create,
    .destroy = destroy,
    .start = start,
    .wait = wait_for,
    .complete = complete,
    .close = close_native,
};

ep_status ep_native_open(int *threads, ep_backend **backend, ep_error *error)
{
    native *self = calloc(1, sizeof *self);
    if (!self)
        return ep_out_of_memory(error);
    const ep_status status = ep_team_open(threads, &self->team, error);
    if (status != EP_OK) {
        free(self);
        return status;
    }
    self->kernels = ep_row_kernels_at(0);
    snprintf(self->name, sizeof self->name, "native CPU (%s, %d thread%s)", self->kernels->name,
             *threads, *threads == 1 ? "" : "s");
    self->base = (ep_backend){.calls = &CALLS,
                              .name = self->name,
                              .kind = "cpu",
                              .type = "cpu",
                              .memory_bytes = UINT64_MAX};
    *backend = &self->base;
    return EP_OK;
}

void ep_native_use(ep_backend *backend, const ep_row_kernels *kernels)
{
    ((native *)backend)->kernels = kernels;
}
