#include "opencl/buffers.h"

#include "base/pages.h"

#include <stdlib.h>

static const char CREATING[] = "creating a frame";
static const char SENDING[] = "sending a frame to the device";
static const char FETCHING[] = "fetching a frame from the device";

static size_t between_bytes(const ep_opencl *self, ep_geometry geometry)
{
    return ep_cl_between_bytes(self->tuning.variant, geometry);
}

uint64_t ep_cl_buffer_cost(const ep_backend *backend, ep_geometry geometry)
{
    const ep_opencl *self = (const ep_opencl *)backend;
    const uint64_t planes = self->transport == EP_CL_MAPPED ? 2 : 4;
    return planes * ep_plane_bytes(geometry) + between_bytes(self, geometry);
}

bool ep_cl_buffer_holds(const ep_backend *backend, ep_geometry made_for, ep_geometry wanted)
{
    const ep_opencl *self = (const ep_opencl *)backend;
    return ep_plane_bytes(wanted) <= ep_plane_bytes(made_for) &&
           between_bytes(self, wanted) <= between_bytes(self, made_for);
}

static ep_status allocate(const ep_opencl *self, cl_mem_flags flags, size_t bytes, cl_mem *memory,
                          ep_error *error)
{
    cl_int code = CL_SUCCESS;
    *memory = self->device.api.clCreateBuffer(self->context, flags, bytes, NULL, &code);
    return ep_cl_check_frame(code, "clCreateBuffer", CREATING, error);
}

ep_status ep_cl_device_memory(const ep_opencl *self, size_t bytes, cl_mem *memory, ep_error *error)
{
    return allocate(self, CL_MEM_READ_WRITE, bytes, memory, error);
}

static cl_map_flags map_flags(const ep_opencl *self, bool is_input)
{
    /* Pinned memory stays mapped for good, and the driver's copies both read and write it. */
    if (self->transport == EP_CL_PINNED)
        return CL_MAP_READ | CL_MAP_WRITE;
    if (!is_input)
        return CL_MAP_READ;
    /* An input is about to be overwritten, so the driver need not bring its old pixels back. */
    return self->keeps_inputs ? CL_MAP_WRITE : CL_MAP_WRITE_INVALIDATE_REGION;
}

static ep_status map(const ep_opencl *self, ep_cl_buffer *buffer, ep_cl_plane *plane, size_t bytes,
                     ep_error *error)
{
    const bool is_input = plane == &buffer->input;
    cl_event *event;
    cl_int code = CL_SUCCESS;
    EP_TRY(ep_cl_events_add(&buffer->events, is_input ? "map input" : "map output", &event, error));
    plane->address = self->device.api.clEnqueueMapBuffer(buffer->queue, plane->host, CL_FALSE,
                                                         map_flags(self, is_input), 0, bytes, 0,
                                                         NULL, event, &code);
    return ep_cl_check_frame(code, "clEnqueueMapBuffer", "mapping a frame", error);
}

static ep_status unmap(const ep_opencl *self, const ep_cl_buffer *buffer, ep_cl_plane *plane,
                       ep_cl_events *events, ep_error *error)
{
    if (!plane->address)
        return EP_OK;
    cl_event *event;
    EP_TRY(ep_cl_events_add(events, plane == &buffer->input ? "unmap input" : "unmap output",
                            &event, error));
    EP_TRY(EP_CL(&self->device.api, "unmapping a frame", error, clEnqueueUnmapMemObject,
                 buffer->queue, plane->host, plane->address, 0, NULL, event));
    plane->address = NULL;
    return EP_OK;
}

static ep_status create_plane(const ep_opencl *self, ep_cl_buffer *buffer, ep_cl_plane *plane,
                              ep_error *error)
{
    if (self->transport != EP_CL_MAPPED)
        EP_TRY(ep_cl_device_memory(self, buffer->capacity, &plane->device, error));
    if (self->transport == EP_CL_HEAP) {
        plane->address = ep_pages_alloc(EP_ROW_ALIGNMENT, buffer->capacity);
        return plane->address ? EP_OK : ep_out_of_memory(error);
    }
    /* The only kind of buffer that Mali's driver shares with the host without copying. */
    EP_TRY(allocate(self, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, buffer->capacity, &plane->host,
                    error));
    if (self->transport == EP_CL_MAPPED)
        plane->device = plane->host;
    return map(self, buffer, plane, buffer->capacity, error);
}

static ep_status create_planes(ep_opencl *self, ep_cl_buffer *buffer, ep_geometry geometry,
                               ep_error *error)
{
    const size_t bytes = ep_plane_bytes(geometry), between = between_bytes(self, geometry);
    if (EP_MAX(bytes, between) > self->device.max_buffer_bytes)
        return ep_fail(error, EP_ERROR_MEMORY,
                       "a %dx%d frame needs a buffer of %.1f MiB, and the device allows %.1f MiB",
                       geometry.width, geometry.height, (double)EP_MAX(bytes, between) / EP_MIB,
                       (double)self->device.max_buffer_bytes / EP_MIB);
    if (between)
        EP_TRY(ep_cl_device_memory(self, between, &buffer->between, error));
    buffer->is_away = true;
    buffer->capacity = bytes;
    EP_TRY(create_plane(self, buffer, &buffer->input, error));
    EP_TRY(create_plane(self, buffer, &buffer->output, error));
    return ep_cl_buffer_wait(&self->base, &buffer->base, error);
}

ep_status ep_cl_buffer_create(ep_backend *backend, ep_geometry geometry, ep_buffer **created,
                              ep_error *error)
{
    ep_opencl *self = (ep_opencl *)backend;
    ep_cl_buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer)
        return ep_out_of_memory(error);
    buffer->queue = self->queues[0];
    const ep_status status = create_planes(self, buffer, geometry, error);
    if (status == EP_OK)
        *created = &buffer->base;
    else
        ep_cl_buffer_destroy(backend, &buffer->base);
    return status;
}

static void destroy_plane(const ep_opencl *self, const ep_cl_buffer *buffer, ep_cl_plane *plane)
{
    if (self->transport == EP_CL_HEAP)
        ep_pages_free(plane->address, buffer->capacity);
    else
        unmap(self, buffer, plane, NULL, NULL);
    if (plane->device != plane->host)
        EP_CL_TIDY(&self->device.api, clReleaseMemObject, plane->device);
    EP_CL_TIDY(&self->device.api, clReleaseMemObject, plane->host);
}

void ep_cl_buffer_destroy(ep_backend *backend, ep_buffer *planes)
{
    const ep_opencl *self = (ep_opencl *)backend;
    const ep_cl_api *api = &self->device.api;
    ep_cl_buffer *buffer = (ep_cl_buffer *)planes;
    if (buffer->is_away)
        EP_CL_TIDY(api, clFinish, buffer->queue);
    destroy_plane(self, buffer, &buffer->input);
    destroy_plane(self, buffer, &buffer->output);
    EP_CL_TIDY(api, clReleaseMemObject, buffer->between);
    ep_cl_events_free(&buffer->events, api);
    /* The memory is freed only once the unmapping has run. */
    EP_CL_TIDY(api, clFlush, buffer->queue);
    free(buffer);
}

ep_status ep_cl_buffer_send(ep_backend *backend, ep_buffer *planes, ep_error *error)
{
    ep_opencl *self = (ep_opencl *)backend;
    ep_cl_buffer *buffer = (ep_cl_buffer *)planes;
    buffer->is_away = true;
    buffer->queue = self->queues[self->next_queue];
    self->next_queue = (self->next_queue + 1) % self->queue_count;
    ep_cl_events_clear(&buffer->events, &self->device.api);
    if (self->transport == EP_CL_MAPPED) {
        EP_TRY(unmap(self, buffer, &buffer->input, &buffer->events, error));
        return unmap(self, buffer, &buffer->output, &buffer->events, error);
    }
    cl_event *event;
    EP_TRY(ep_cl_events_add(&buffer->events, "upload", &event, error));
    return EP_CL_FRAME(&self->device.api, SENDING, error, clEnqueueWriteBuffer, buffer->queue,
                       buffer->input.device, CL_FALSE, 0, ep_plane_bytes(planes->geometry),
                       buffer->input.address, 0, NULL, event);
}

ep_status ep_cl_buffer_fetch(ep_backend *backend, ep_buffer *planes, ep_error *error)
{
    const ep_opencl *self = (ep_opencl *)backend;
    const ep_cl_api *api = &self->device.api;
    const size_t bytes = ep_plane_bytes(planes->geometry);
    ep_cl_buffer *buffer = (ep_cl_buffer *)planes;
    if (self->transport == EP_CL_MAPPED) {
        /* The input comes back too, so that acquiring it again never waits behind the queue. */
        EP_TRY(map(self, buffer, &buffer->input, buffer->capacity, error));
        EP_TRY(map(self, buffer, &buffer->output, bytes, error));
    } else {
        cl_event *event;
        EP_TRY(ep_cl_events_add(&buffer->events, "download", &event, error));
        EP_TRY(EP_CL_FRAME(api, FETCHING, error, clEnqueueReadBuffer, buffer->queue,
                           buffer->output.device, CL_FALSE, 0, bytes, buffer->output.address, 0,
                           NULL, event));
    }
    return EP_CL(api, FETCHING, error, clFlush, buffer->queue);
}

ep_status ep_cl_buffer_wait(ep_backend *backend, ep_buffer *planes, ep_error *error)
{
    const ep_opencl *self = (ep_opencl *)backend;
    ep_cl_buffer *buffer = (ep_cl_buffer *)planes;
    if (buffer->events.count > 0)
        EP_TRY(EP_CL(&self->device.api, "waiting for a frame", error, clWaitForEvents,
                     buffer->events.count, buffer->events.handles));
    buffer->is_away = false;
    planes->input = buffer->input.address;
    planes->output = buffer->output.address;
    return EP_OK;
}
