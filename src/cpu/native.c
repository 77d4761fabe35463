#include "cpu/native.h"

#include "base/pages.h"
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
                          .backend = backend,
                          .plan = *plan,
                          .variant = ((native *)backend)->kernels->name,
                          .kernel_reason = ""};
    *prepared = filter;
    return EP_OK;
}

static void forget(ep_filter *filter)
{
    free(filter);
}

static ep_route route(const ep_job *job, bool is_output)
{
    /* Bands thinner than this would spend most of their time on their neighbours' rows. */
    const bool has_room =
        is_output || ep_tallest_band(job) >= EP_MAX(2 * job->filter->plan.radius, 1);
    return has_room ? EP_ROUTE_ADDRESS : EP_ROUTE_COPIED;
}

static uint64_t cost(const ep_backend *backend, const size_t sizes[EP_BLOCK_COUNT])
{
    (void)backend;
    uint64_t total = 0;
    for (ep_block block = 0; block < EP_BLOCK_COUNT; block++)
        total += sizes[block];
    return total;
}

static void destroy(ep_storage *storage)
{
    for (ep_block block = 0; block < EP_BLOCK_COUNT; block++)
        ep_pages_free(storage->blocks[block], storage->capacity[block]);
    free(storage);
}

static ep_status create(ep_backend *backend, const size_t sizes[EP_BLOCK_COUNT],
                        ep_storage **created, ep_error *error)
{
    native_storage *whole = calloc(1, sizeof *whole);
    if (!whole)
        return ep_out_of_memory(error);
    ep_storage *storage = &whole->base;
    storage->backend = backend;
    for (ep_block block = 0; block < EP_BLOCK_COUNT; block++) {
        const size_t bytes = storage->capacity[block] = sizes[block];
        if (bytes && !(storage->blocks[block] = ep_pages_alloc(EP_ROW_ALIGNMENT, bytes))) {
            destroy(storage);
            return ep_out_of_memory(error);
        }
    }
    *created = storage;
    return EP_OK;
}

static ep_status start(const ep_job *job, ep_error *error)
{
    (void)error;
    const native *self = (native *)job->filter->backend;
    ep_team_start(self->team, job, self->kernels, &((native_storage *)job->storage)->progress);
    return EP_OK;
}

static ep_status wait_for(const ep_job *job, ep_error *error)
{
    (void)error;
    const native *self = (native *)job->filter->backend;
    ep_team_wait(self->team, &((native_storage *)job->storage)->progress);
    return EP_OK;
}

static void complete(const ep_job *job)
{
    if (job->output_route == EP_ROUTE_COPIED)
        ep_image_copy(job->callers_output, &job->output);
}

static void close_native(ep_backend *backend)
{
    ep_team_close(((native *)backend)->team);
    free(backend);
}

static const ep_backend_calls CALLS = {
    .prepare = prepare,
    .forget = forget,
    .route = route,
    .scratch_bytes = ep_shared_rows_bytes,
    .cost = cost,
    .create = create,
    .destroy = destroy,
    .start = start,
    .wait = wait_for,
    .complete = complete,
    .close = close_native,
};

ep_status ep_native_open(int *threads, const char *sysfs_root, ep_backend **backend,
                         ep_error *error)
{
    native *self = calloc(1, sizeof *self);
    if (!self)
        return ep_out_of_memory(error);
    const ep_status status = ep_team_open(threads, sysfs_root, &self->team, error);
    if (status != EP_OK) {
        free(self);
        return status;
    }
    self->kernels = ep_row_kernels_at(0);
    snprintf(self->name, sizeof self->name, "native CPU (%s, %d thread%s)", self->kernels->name,
             *threads, *threads == 1 ? "" : "s");
    self->base = (ep_backend){.calls = &CALLS, .name = self->name, .kind = "cpu", .type = "cpu"};
    *backend = &self->base;
    return EP_OK;
}

void ep_native_use(ep_backend *backend, const ep_row_kernels *kernels)
{
    ((native *)backend)->kernels = kernels;
}
