#include "opencl/opencl.h"

#include "cpu/finish.h"
#include "opencl/filters.h"
#include "opencl/guard.h"
#include "opencl/import.h"
#include "opencl/storage.h"

#include <stdlib.h>

static const char OPENING[] = "opening the device";

ep_status ep_opencl_lane(const ep_opencl *self, ep_lane *lane, ep_cl_lane **queues, ep_error *error)
{
    if (!lane->queues && !(lane->queues = calloc(1, sizeof(ep_cl_lane))))
        return ep_out_of_memory(error);
    ep_cl_lane *own = *queues = lane->queues;
    const int wanted = self->device.facts.has_unified_memory ? 1 : EP_CL_MAX_QUEUES;
    for (; own->count < wanted; own->count++)
        EP_TRY(EP_CL_NEW(own->queues[own->count], &self->device.api, OPENING, error,
                         clCreateCommandQueue, self->context, self->device.id, 0));
    return EP_OK;
}

static void close_queue(const ep_opencl *self, cl_command_queue queue)
{
    EP_CL_TIDY(&self->device.api, clFinish, queue);
    EP_CL_TIDY(&self->device.api, clReleaseCommandQueue, queue);
}

void ep_opencl_close_lane(ep_backend *backend, ep_lane *lane)
{
    ep_cl_lane *own = lane->queues;
    for (int i = 0; own && i < own->count; i++)
        close_queue((ep_opencl *)backend, own->queues[i]);
    free(own);
}

ep_cl_launch ep_opencl_launch_of(const ep_opencl *self, const ep_job *job)
{
    const ep_cl_filter *filter = (ep_cl_filter *)job->filter;
    const ep_cl_storage *storage = (ep_cl_storage *)job->storage;
    return (ep_cl_launch){.device = &self->device,
                          .queue = storage->queue,
                          .plan = &filter->base.plan,
                          .tuning = &filter->tuning,
                          .kernels = filter->program->built.kernels,
                          .buffers = storage->device,
                          .work_per_sample = EP_MAX(2 * filter->base.plan.radius + 1, 5)};
}

/* Kernels that were queued before a failure must not go on writing the caller's dma-buf. */
static ep_status settle(const ep_opencl *self, const ep_job *job, ep_status status)
{
    if (status != EP_OK)
        EP_CL_TIDY(&self->device.api, clFinish, ((ep_cl_storage *)job->storage)->queue);
    return status;
}

static ep_status enqueue(ep_opencl *self, const ep_job *job, ep_error *error)
{
    ep_cl_lane *lane;
    EP_TRY(ep_opencl_lane(self, job->lane, &lane, error));
    EP_TRY(ep_cl_storage_send(self, job, lane, error));
    ep_cl_launch launch = ep_opencl_launch_of(self, job);
    launch.events = &((ep_cl_storage *)job->storage)->events;
    pthread_mutex_lock(&self->launching);
    const ep_status status = ep_cl_run_filter(&launch, job, error);
    pthread_mutex_unlock(&self->launching);
    EP_TRY(status);
    return ep_cl_storage_fetch(self, job, ep_traits_of(launch.plan)->finishes_on_host, error);
}

static ep_status start(const ep_job *job, ep_error *error)
{
    ep_opencl *self = (ep_opencl *)job->filter->backend;
    return settle(self, job, enqueue(self, job, error));
}

static ep_status wait_for(const ep_job *job, ep_error *error)
{
    const ep_opencl *self = (ep_opencl *)job->filter->backend;
    return settle(self, job, ep_cl_storage_wait(self, (ep_cl_storage *)job->storage, error));
}

static void complete(const ep_job *job)
{
    const ep_image *output =
        job->output_route == EP_ROUTE_COPIED ? job->callers_output : &job->output;
    ep_finish_on_host(job, ep_row_kernels_at(0), output);
}

static void close_opencl(ep_backend *backend)
{
    ep_opencl *self = (ep_opencl *)backend;
    const ep_cl_api *api = &self->device.api;
    close_queue(self, self->idle_queue);
    pthread_mutex_destroy(&self->launching);
    ep_cl_cache_destroy(&self->programs, api);
    EP_CL_TIDY(api, clReleaseContext, self->context);
    free(self);
}

static const ep_backend_calls CALLS = {
    .prepare = ep_cl_filter_prepare,
    .forget = ep_cl_filter_forget,
    .route = ep_cl_route,
    .scratch_bytes = ep_cl_storage_scratch_bytes,
    .cost = ep_cl_storage_cost,
    .create = ep_cl_storage_create,
    .destroy = ep_cl_storage_destroy,
    .start = start,
    .wait = wait_for,
    .complete = complete,
    .salvage = ep_cl_storage_salvage,
    .close = close_opencl,
};

ep_opencl *ep_opencl_of(ep_backend *backend)
{
    return backend->calls == &CALLS ? (ep_opencl *)backend : NULL;
}

/* Made on a guarded thread: the lock is held by now, and a wedged GPU can hang here. */
typedef struct connection {
    ep_opencl *self;
    ep_error failure;
} connection;

static void run_connection(void *data)
{
    connection *made = data;
    ep_opencl *self = made->self;
    const ep_cl_device *device = &self->device;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)device->platform, 0};
    if (EP_CL_NEW(self->context, &device->api, OPENING, &made->failure, clCreateContext, properties,
                  1, &device->id, NULL, NULL) == EP_OK)
        EP_CL_NEW(self->idle_queue, &device->api, OPENING, &made->failure, clCreateCommandQueue,
                  self->context, device->id, 0);
}

static void discard_connection(void *data)
{
    close_opencl(&((connection *)data)->self->base);
}

/* If it fails, `self` is closed: at once, or by a thread that was left behind. */
static ep_status connect_to_device(ep_opencl *self, const ep_hooks *hooks, ep_error *error)
{
    static const ep_guarded_work CONNECT = {OPENING, sizeof(connection), run_connection,
                                            discard_connection};
    connection made = {.self = self};
    const ep_allowance allowance = {self->build_timeout, self->build_timeout};
    EP_TRY(ep_run_guarded(&CONNECT, &made, allowance, hooks, error));
    if (made.failure.status != EP_OK)
        discard_connection(&made);
    return ep_pass_on(error, &made.failure);
}

static ep_cl_transport transport_for(const ep_cl_device *device)
{
    if (ep_cl_is_rusticl(device))
        return EP_CL_HEAP;
    return device->facts.has_unified_memory ? EP_CL_MAPPED : EP_CL_PINNED;
}

ep_status ep_opencl_find(const ep_params *params, ep_open_mode mode, ep_cl_setup *setup,
                         ep_error *error)
{
    EP_TRY(ep_cl_choose_device(params, &setup->device, error));
    ep_cl_store_init(&setup->store, params);
    setup->build_timeout = params->build_timeout;
    setup->mode = mode;
    setup->keeps_inputs = params->device == EP_DEVICE_AUTO;
    return EP_OK;
}

ep_status ep_opencl_open(const ep_cl_setup *setup, const ep_hooks *hooks, ep_backend **backend,
                         ep_error *error)
{
    ep_opencl *self = malloc(sizeof *self);
    if (!self)
        return ep_out_of_memory(error);
    *self = (ep_opencl){.base = {.calls = &CALLS,
                                 .name = self->device.facts.name,
                                 .kind = "opencl",
                                 .type = setup->device.facts.type},
                        .device = setup->device,
                        .store = setup->store,
                        .build_timeout = setup->build_timeout,
                        .mode = setup->mode,
                        .transport = transport_for(&setup->device),
                        .keeps_inputs = setup->keeps_inputs};
    pthread_mutex_init(&self->launching, NULL);
    ep_cl_cache_init(&self->programs);
    EP_TRY(connect_to_device(self, hooks, error));
    *backend = &self->base;
    return EP_OK;
}
