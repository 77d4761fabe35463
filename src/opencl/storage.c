#include "opencl/storage.h"

#include "base/pages.h"
#include "cpu/hysteresis.h"

#include <stdlib.h>

static const char CREATING[] = "creating a frame";
static const char SENDING[] = "sending a frame to the device";
static const char FETCHING[] = "fetching a frame from the device";

typedef struct ep_cl_block_names {
    const char *map, *unmap;
} block_names;

static const block_names INPUT_NAMES = {"map input", "unmap input"},
                         OUTPUT_NAMES = {"map output", "unmap output"},
                         MARKS_NAMES = {"map marks", "unmap marks"};

ep_capacity ep_cl_storage_needs(const ep_job *job)
{
    const ep_cl_variant *variant = ((ep_cl_filter *)job->filter)->tuning.variant;
    return (ep_capacity){.input = job->input.packed_bytes,
                         .output = job->output.packed_bytes,
                         .marks = ep_marks_needed(job),
                         .scratch = ep_cl_between_bytes(variant, &job->input)};
}

uint64_t ep_cl_storage_cost(const ep_backend *backend, ep_capacity capacity)
{
    const uint64_t copies = ((const ep_opencl *)backend)->transport == EP_CL_MAPPED ? 1 : 2;
    return copies * ((uint64_t)capacity.input + capacity.output + capacity.marks) +
           capacity.scratch;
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

static ep_status map(const ep_opencl *self, ep_cl_storage *storage, ep_cl_block *block,
                     size_t bytes, cl_map_flags flags, ep_error *error)
{
    cl_event *event;
    cl_int code = CL_SUCCESS;
    EP_TRY(ep_cl_events_add(&storage->events, block->names->map, &event, error));
    block->address = self->device.api.clEnqueueMapBuffer(storage->queue, block->host, CL_FALSE,
                                                         flags, 0, bytes, 0, NULL, event, &code);
    return ep_cl_check_frame(code, "clEnqueueMapBuffer", "mapping a frame", error);
}

/* An input is about to be overwritten, so the driver need not bring its old pixels back. */
static cl_map_flags input_flags(const ep_opencl *self)
{
    return self->keeps_inputs ? CL_MAP_WRITE : CL_MAP_WRITE_INVALIDATE_REGION;
}

static ep_status unmap(const ep_opencl *self, const ep_cl_storage *storage, ep_cl_block *block,
                       ep_cl_events *events, ep_error *error)
{
    if (!block->address)
        return EP_OK;
    cl_event *event;
    EP_TRY(ep_cl_events_add(events, block->names->unmap, &event, error));
    EP_TRY(EP_CL(&self->device.api, "unmapping a frame", error, clEnqueueUnmapMemObject,
                 storage->queue, block->host, block->address, 0, NULL, event));
    block->address = NULL;
    return EP_OK;
}

static ep_status create_block(const ep_opencl *self, ep_cl_storage *storage, ep_cl_block *block,
                              ep_error *error)
{
    if (block->capacity == 0)
        return EP_OK;
    if (self->transport != EP_CL_MAPPED)
        EP_TRY(ep_cl_device_memory(self, block->capacity, &block->device, error));
    if (self->transport == EP_CL_HEAP) {
        block->address = ep_pages_alloc(EP_ROW_ALIGNMENT, block->capacity);
        return block->address ? EP_OK : ep_out_of_memory(error);
    }
    /* The only kind of storage that Mali's driver shares with the host without copying. */
    EP_TRY(allocate(self, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, block->capacity, &block->host,
                    error));
    /* Pinned memory stays mapped for good, and the driver's copies both read and write it. */
    if (self->transport == EP_CL_PINNED)
        return map(self, storage, block, block->capacity, CL_MAP_READ | CL_MAP_WRITE, error);
    block->device = block->host;
    return map(self, storage, block, block->capacity,
               block == &storage->input ? input_flags(self) : CL_MAP_READ, error);
}

static ep_status create_blocks(const ep_opencl *self, ep_cl_storage *storage, ep_error *error)
{
    const ep_capacity capacity = storage->base.capacity;
    const size_t largest = EP_MAX(EP_MAX(capacity.input, capacity.output), capacity.scratch);
    if (largest > self->device.max_buffer_bytes)
        return ep_fail(error, EP_ERROR_MEMORY,
                       "the frame needs a buffer of %.1f MiB, and the device allows %.1f MiB",
                       (double)largest / EP_MIB, (double)self->device.max_buffer_bytes / EP_MIB);
    if (capacity.scratch)
        EP_TRY(ep_cl_device_memory(self, capacity.scratch, &storage->between, error));
    storage->is_busy = true;
    EP_TRY(create_block(self, storage, &storage->input, error));
    EP_TRY(create_block(self, storage, &storage->output, error));
    EP_TRY(create_block(self, storage, &storage->marks, error));
    return ep_cl_storage_wait(self, storage, error);
}

ep_status ep_cl_storage_create(ep_backend *backend, ep_capacity capacity, ep_storage **created,
                               ep_error *error)
{
    const ep_opencl *self = (ep_opencl *)backend;
    ep_cl_storage *storage = malloc(sizeof *storage);
    if (!storage)
        return ep_out_of_memory(error);
    *storage = (ep_cl_storage){.base.capacity = capacity,
                               .input = {.names = &INPUT_NAMES, .capacity = capacity.input},
                               .output = {.names = &OUTPUT_NAMES, .capacity = capacity.output},
                               .marks = {.names = &MARKS_NAMES, .capacity = capacity.marks},
                               .queue = self->queues[0]};
    const ep_status status = create_blocks(self, storage, error);
    if (status == EP_OK)
        *created = &storage->base;
    else
        ep_cl_storage_destroy(backend, &storage->base);
    return status;
}

static void destroy_block(const ep_opencl *self, const ep_cl_storage *storage, ep_cl_block *block)
{
    if (self->transport == EP_CL_HEAP)
        ep_pages_free(block->address, block->capacity);
    else
        unmap(self, storage, block, NULL, NULL);
    if (block->device != block->host)
        EP_CL_TIDY(&self->device.api, clReleaseMemObject, block->device);
    EP_CL_TIDY(&self->device.api, clReleaseMemObject, block->host);
}

void ep_cl_storage_destroy(ep_backend *backend, ep_storage *base)
{
    const ep_opencl *self = (ep_opencl *)backend;
    const ep_cl_api *api = &self->device.api;
    ep_cl_storage *storage = (ep_cl_storage *)base;
    if (storage->is_busy)
        EP_CL_TIDY(api, clFinish, storage->queue);
    destroy_block(self, storage, &storage->input);
    destroy_block(self, storage, &storage->output);
    destroy_block(self, storage, &storage->marks);
    EP_CL_TIDY(api, clReleaseMemObject, storage->between);
    ep_cl_events_free(&storage->events, api);
    /* The memory is freed only once the unmapping has run. */
    EP_CL_TIDY(api, clFlush, storage->queue);
    free(storage);
}

ep_status ep_cl_storage_send(ep_opencl *self, const ep_job *job, ep_error *error)
{
    ep_cl_storage *storage = (ep_cl_storage *)job->storage;
    storage->is_busy = true;
    storage->queue = self->queues[self->next_queue];
    self->next_queue = (self->next_queue + 1) % self->queue_count;
    ep_cl_events_clear(&storage->events, &self->device.api);
    if (self->transport == EP_CL_MAPPED) {
        /* A side that is imported leaves its block as it is. */
        if (job->input.packed_bytes)
            EP_TRY(unmap(self, storage, &storage->input, &storage->events, error));
        if (job->output.packed_bytes)
            EP_TRY(unmap(self, storage, &storage->output, &storage->events, error));
        return unmap(self, storage, &storage->marks, &storage->events, error);
    }
    cl_event *event;
    EP_TRY(ep_cl_events_add(&storage->events, "upload", &event, error));
    return EP_CL_FRAME(&self->device.api, SENDING, error, clEnqueueWriteBuffer, storage->queue,
                       storage->input.device, CL_FALSE, 0, job->input.packed_bytes,
                       storage->input.address, 0, NULL, event);
}

static ep_status map_results(const ep_opencl *self, const ep_job *job, bool marks_only,
                             ep_error *error)
{
    ep_cl_storage *storage = (ep_cl_storage *)job->storage;
    /* The input comes back too, so that acquiring it again never waits behind the queue. */
    if (job->input.packed_bytes)
        EP_TRY(
            map(self, storage, &storage->input, storage->input.capacity, input_flags(self), error));
    if (marks_only)
        EP_TRY(map(self, storage, &storage->marks, ep_marks_needed(job), CL_MAP_READ | CL_MAP_WRITE,
                   error));
    if (!job->output.packed_bytes)
        return EP_OK;
    return map(self, storage, &storage->output, job->output.packed_bytes,
               marks_only ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ, error);
}

static ep_status download_results(const ep_opencl *self, const ep_job *job, bool marks_only,
                                  ep_error *error)
{
    ep_cl_storage *storage = (ep_cl_storage *)job->storage;
    const ep_view *plane = &job->input.planes[0];
    const ep_cl_block *block = marks_only ? &storage->marks : &storage->output;
    const size_t bytes = marks_only
                             ? ep_cl_result_bytes(&job->filter->plan, plane->width, plane->height)
                             : job->output.packed_bytes;
    cl_event *event;
    EP_TRY(ep_cl_events_add(&storage->events, "download", &event, error));
    return EP_CL_FRAME(&self->device.api, FETCHING, error, clEnqueueReadBuffer, storage->queue,
                       block->device, CL_FALSE, 0, bytes, block->address, 0, NULL, event);
}

ep_status ep_cl_storage_fetch(const ep_opencl *self, const ep_job *job, bool marks_only,
                              ep_error *error)
{
    EP_TRY((self->transport == EP_CL_MAPPED ? map_results : download_results)(self, job, marks_only,
                                                                              error));
    return EP_CL(&self->device.api, FETCHING, error, clFlush,
                 ((ep_cl_storage *)job->storage)->queue);
}

ep_status ep_cl_storage_wait(const ep_opencl *self, ep_cl_storage *storage, ep_error *error)
{
    if (storage->events.count > 0)
        EP_TRY(EP_CL(&self->device.api, "waiting for a frame", error, clWaitForEvents,
                     storage->events.count, storage->events.handles));
    storage->is_busy = false;
    storage->base.input = storage->input.address;
    storage->base.output = storage->output.address;
    storage->base.marks = storage->marks.address;
    return EP_OK;
}
