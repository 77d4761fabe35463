#include "opencl/opencl.h"

#include "opencl/buffers.h"
#include "opencl/guard.h"
#include "opencl/programs.h"

#include <stdlib.h>
#include <string.h>

static const char OPENING[] = "opening the device";

static ep_cl_launch launch_of(const ep_opencl *self, const ep_cl_buffer *buffer)
{
    return (ep_cl_launch){.device = &self->device,
                          .queue = buffer->queue,
                          .tuning = &self->tuning,
                          .frame = buffer->base.geometry,
                          .work_per_pixel = EP_MAX(2 * self->plan.radius + 1, 5)};
}

static ep_status launch_filter(const ep_opencl *self, const ep_cl_buffer *buffer,
                               ep_cl_events *events, ep_error *error)
{
    ep_cl_launch launch = launch_of(self, buffer);
    launch.events = events;
    return ep_cl_run_filter(&launch, self->program.kernels, buffer->input.device, buffer->between,
                            buffer->output.device, error);
}

static ep_status launch_copy(const ep_opencl *self, const ep_cl_buffer *buffer, cl_mem from,
                             ep_error *error)
{
    return EP_CL(&self->device.api, "copying a frame", error, clEnqueueCopyBuffer, buffer->queue,
                 from, buffer->output.device, 0, 0, ep_plane_bytes(buffer->base.geometry), 0, NULL,
                 NULL);
}

static ep_status launch_textbook(const ep_opencl *self, ep_cl_buffer *buffer, ep_error *error)
{
    const ep_cl_kernel *kernels = self->textbook.kernels;
    const size_t width = (size_t)buffer->base.geometry.width;
    ep_cl_launch launch = launch_of(self, buffer);
    launch.tuning = &(ep_cl_tuning){.group_width = 32, .group_height = 8};
    /* Strips would slow the baseline unfairly on a large GPU; a small one needs them. */
    if (self->device.unified_memory)
        launch.work_per_pixel *= launch.work_per_pixel;
    if (!buffer->between)
        EP_TRY(ep_cl_device_memory(self, buffer->capacity, &buffer->between, error));
    cl_mem blurred = buffer->output.device;
    EP_TRY(ep_cl_run_kernel(&launch, &kernels[0], width, buffer->input.device, blurred, error));
    EP_TRY(ep_cl_run_kernel(&launch, &kernels[1], width, blurred, buffer->between, error));
    return launch_copy(self, buffer, buffer->between, error);
}

static ep_status launch(ep_backend *backend, ep_buffer *planes, ep_task task, ep_error *error)
{
    const ep_opencl *self = (ep_opencl *)backend;
    ep_cl_buffer *buffer = (ep_cl_buffer *)planes;
    if (task == EP_TASK_COPY)
        return launch_copy(self, buffer, buffer->input.device, error);
    if (task == EP_TASK_TEXTBOOK)
        return launch_textbook(self, buffer, error);
    return launch_filter(self, buffer, task == EP_TASK_FRAME ? &buffer->events : NULL, error);
}

static ep_status settle(ep_backend *backend, ep_error *error)
{
    const ep_opencl *self = (ep_opencl *)backend;
    for (int i = 0; i < self->queue_count; i++)
        EP_TRY(
            EP_CL(&self->device.api, "waiting for the device", error, clFinish, self->queues[i]));
    return EP_OK;
}

static void close_opencl(ep_backend *backend)
{
    ep_opencl *self = (ep_opencl *)backend;
    const ep_cl_api *api = &self->device.api;
    for (int i = 0; i < self->queue_count; i++) {
        EP_CL_TIDY(api, clFinish, self->queues[i]);
        EP_CL_TIDY(api, clReleaseCommandQueue, self->queues[i]);
    }
    ep_cl_program_release(api, &self->program);
    ep_cl_program_release(api, &self->textbook);
    EP_CL_TIDY(api, clReleaseContext, self->context);
    free(self);
}

static const ep_backend_calls CALLS = {
    .cost = ep_cl_buffer_cost,
    .holds = ep_cl_buffer_holds,
    .create = ep_cl_buffer_create,
    .destroy = ep_cl_buffer_destroy,
    .send = ep_cl_buffer_send,
    .launch = launch,
    .fetch = ep_cl_buffer_fetch,
    .wait = ep_cl_buffer_wait,
    .settle = settle,
    .close = close_opencl,
};

/* Made on a guarded thread: the lock is held by now, and a wedged GPU can hang here. */
typedef struct connection {
    ep_cl_device device;
    cl_context context;
    cl_command_queue queues[EP_CL_MAX_QUEUES];
    int queue_count;
    ep_error failure;
} connection;

static void run_connection(void *data)
{
    connection *made = data;
    const ep_cl_device *device = &made->device;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)device->platform, 0};
    ep_status status = EP_CL_NEW(made->context, &device->api, OPENING, &made->failure,
                                 clCreateContext, properties, 1, &device->id, NULL, NULL);
    for (int i = 0; i < made->queue_count && status == EP_OK; i++)
        status = EP_CL_NEW(made->queues[i], &device->api, OPENING, &made->failure,
                           clCreateCommandQueue, made->context, device->id, 0);
}

static void discard_connection(void *data)
{
    const connection *made = data;
    for (int i = 0; i < made->queue_count; i++)
        EP_CL_TIDY(&made->device.api, clReleaseCommandQueue, made->queues[i]);
    EP_CL_TIDY(&made->device.api, clReleaseContext, made->context);
}

static ep_status connect_to_device(ep_opencl *self, ep_error *error)
{
    static const ep_guarded_work CONNECT = {OPENING, sizeof(connection), run_connection,
                                            discard_connection};
    connection made = {.device = self->device,
                       .queue_count = self->device.unified_memory ? 1 : EP_CL_MAX_QUEUES};
    const ep_allowance allowance = {self->build_timeout, self->build_timeout};
    EP_TRY(ep_run_guarded(&CONNECT, &made, allowance, &self->hooks, error));
    self->context = made.context;
    self->queue_count = made.queue_count;
    memcpy(self->queues, made.queues, sizeof self->queues);
    EP_TRY(ep_pass_on(error, &made.failure));
    return ep_opencl_load_kernels(self, error);
}

static ep_cl_transport transport_for(const ep_cl_device *device)
{
    if (ep_cl_is_rusticl(device))
        return EP_CL_HEAP;
    return device->unified_memory ? EP_CL_MAPPED : EP_CL_PINNED;
}

ep_status ep_opencl_open(const ep_cl_device *device, const ep_plan *plan, const ep_params *params,
                         ep_open_mode mode, ep_backend **backend, ep_error *error)
{
    ep_opencl *self = calloc(1, sizeof *self);
    if (!self)
        return ep_out_of_memory(error);
    self->base = (ep_backend){.calls = &CALLS,
                              .name = self->device.name,
                              .kind = "opencl",
                              .type = ep_cl_type_name(device),
                              .memory_bytes = device->memory_bytes};
    self->device = *device;
    self->plan = *plan;
    self->mode = mode;
    self->transport = transport_for(device);
    self->hooks = ep_hooks_of(params);
    self->build_timeout = params->build_timeout;
    ep_cl_store_init(&self->store, params);

    const ep_status status = connect_to_device(self, error);
    if (status == EP_OK)
        *backend = &self->base;
    else
        close_opencl(&self->base);
    return status;
}
