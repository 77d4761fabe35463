#include "opencl/storage.h"

#include "base/pages.h"

#include <stdlib.h>
#include <string.h>

static const char CREATING[] = "creating a frame";
static const char SENDING[] = "sending a frame to the device";
static const char FETCHING[] = "fetching a frame from the device";

/* Of their commands, in a timeline. */
static const struct {
    const char *map, *unmap;
} NAMES[EP_BLOCK_SCRATCH] = {[EP_BLOCK_INPUT] = {"map input", "unmap input"},
                             [EP_BLOCK_OUTPUT] = {"map output", "unmap output"},
                             [EP_BLOCK_WORK] = {"map marks", "unmap marks"}};

size_t ep_cl_storage_scratch_bytes(const ep_job *job)
{
    return ep_cl_scratch_bytes(((ep_cl_filter *)job->filter)->tuning.variant, job);
}

uint64_t ep_cl_storage_cost(const ep_backend *backend, const size_t sizes[EP_BLOCK_COUNT])
{
    const uint64_t copies = ((const ep_opencl *)backend)->transport == EP_CL_MAPPED ? 1 : 2;
    uint64_t total = 0;
    for (ep_block block = 0; block < EP_BLOCK_COUNT; block++)
        total += (block < EP_BLOCK_SCRATCH ? copies : 1) * sizes[block];
    return total;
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

static ep_status map(const ep_opencl *self, ep_cl_storage *storage, ep_block block, size_t bytes,
                     cl_map_flags flags, ep_error *error)
{
    cl_event *event;
    cl_int code = CL_SUCCESS;
    EP_TRY(ep_cl_events_add(&storage->events, NAMES[block].map, &event, error));
    storage->base.blocks[block] = self->device.api.clEnqueueMapBuffer(
        storage->queue, storage->host[block], CL_FALSE, flags, 0, bytes, 0, NULL, event, &code);
    return ep_cl_check_frame(code, "clEnqueueMapBuffer", "mapping a frame", error);
}

/* Where the host is about to overwrite a block, the driver need not bring its old bytes back. */
static cl_map_flags map_flags(const ep_opencl *self, ep_block block, bool work_only)
{
    if (block == EP_BLOCK_INPUT)
        return self->keeps_inputs ? CL_MAP_WRITE : CL_MAP_WRITE_INVALIDATE_REGION;
    if (!work_only)
        return CL_MAP_READ;
    return block == EP_BLOCK_WORK ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_WRITE_INVALIDATE_REGION;
}

static ep_status unmap(const ep_opencl *self, ep_cl_storage *storage, ep_block block,
                       ep_cl_events *events, ep_error *error)
{
    if (!storage->base.blocks[block])
        return EP_OK;
    cl_event *event;
    EP_TRY(ep_cl_events_add(events, NAMES[block].unmap, &event, error));
    EP_TRY(EP_CL(&self->device.api, "unmapping a frame", error, clEnqueueUnmapMemObject,
                 storage->queue, storage->host[block], storage->base.blocks[block], 0, NULL,
                 event));
    storage->base.blocks[block] = NULL;
    return EP_OK;
}

static bool is_on_heap(const ep_opencl *self, ep_block block)
{
    return self->transport == EP_CL_HEAP || block > EP_BLOCK_SCRATCH;
}

static ep_status create_block(const ep_opencl *self, ep_cl_storage *storage, ep_block block,
                              ep_error *error)
{
    const size_t bytes = storage->base.capacity[block];
    if (block == EP_BLOCK_SCRATCH)
        return ep_cl_device_memory(self, bytes, &storage->device[block], error);
    if (self->transport != EP_CL_MAPPED && block < EP_BLOCK_SCRATCH)
        EP_TRY(ep_cl_device_memory(self, bytes, &storage->device[block], error));
    if (is_on_heap(self, block)) {
        storage->base.blocks[block] = ep_pages_alloc(EP_ROW_ALIGNMENT, bytes);
        return storage->base.blocks[block] ? EP_OK : ep_out_of_memory(error);
    }
    /* The only kind of storage that Mali's driver shares with the host without copying. */
    EP_TRY(allocate(self, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, &storage->host[block],
                    error));
    /* Pinned memory stays mapped for good, and the driver's copies both read and write it. */
    if (self->transport == EP_CL_PINNED)
        return map(self, storage, block, bytes, CL_MAP_READ | CL_MAP_WRITE, error);
    storage->device[block] = storage->host[block];
    return map(self, storage, block, bytes, map_flags(self, block, false), error);
}

static ep_status create_blocks(const ep_opencl *self, ep_cl_storage *storage, ep_error *error)
{
    size_t largest = 0;
    for (ep_block block = 0; block <= EP_BLOCK_SCRATCH; block++)
        largest = EP_MAX(largest, storage->base.capacity[block]);
    if (largest > self->device.facts.max_buffer_bytes)
        return ep_fail(error, EP_ERROR_MEMORY,
                       "the frame needs a buffer of %.1f MiB, and the device allows %.1f MiB",
                       (double)largest / EP_MIB,
                       (double)self->device.facts.max_buffer_bytes / EP_MIB);
    storage->is_busy = true;
    for (ep_block block = 0; block < EP_BLOCK_COUNT; block++)
        if (storage->base.capacity[block])
            EP_TRY(create_block(self, storage, block, error));
    return ep_cl_storage_wait(self, storage, error);
}

ep_status ep_cl_storage_create(ep_backend *backend, const size_t sizes[EP_BLOCK_COUNT],
                               ep_storage **created, ep_error *error)
{
    const ep_opencl *self = (ep_opencl *)backend;
    ep_cl_storage *storage = malloc(sizeof *storage);
    if (!storage)
        return ep_out_of_memory(error);
    *storage = (ep_cl_storage){.base.backend = backend, .queue = self->idle_queue};
    memcpy(storage->base.capacity, sizes, sizeof storage->base.capacity);
    const ep_status status = create_blocks(self, storage, error);
    if (status == EP_OK)
        *created = &storage->base;
    else
        ep_cl_storage_destroy(&storage->base);
    return status;
}

static void destroy_block(const ep_opencl *self, ep_cl_storage *storage, ep_block block)
{
    if (is_on_heap(self, block))
        ep_pages_free(storage->base.blocks[block], storage->base.capacity[block]);
    else
        unmap(self, storage, block, NULL, NULL);
    if (storage->device[block] != storage->host[block])
        EP_CL_TIDY(&self->device.api, clReleaseMemObject, storage->device[block]);
    EP_CL_TIDY(&self->device.api, clReleaseMemObject, storage->host[block]);
}

void ep_cl_storage_destroy(ep_storage *base)
{
    const ep_opencl *self = (ep_opencl *)base->backend;
    const ep_cl_api *api = &self->device.api;
    ep_cl_storage *storage = (ep_cl_storage *)base;
    if (storage->is_busy)
        EP_CL_TIDY(api, clFinish, storage->queue);
    for (ep_block block = 0; block < EP_BLOCK_COUNT; block++)
        destroy_block(self, storage, block);
    ep_cl_events_free(&storage->events, api);
    /* The memory is freed only once the unmapping has run. */
    EP_CL_TIDY(api, clFlush, storage->queue);
    free(storage);
}

/* Has the driver copy between a plane of the caller's and its stand-in on the device. */
static ep_status hand_plane(const ep_opencl *self, ep_cl_storage *storage, ep_block block,
                            ep_view stand_in, ep_view callers, ep_error *error)
{
    const size_t stride = (size_t)stand_in.stride;
    const size_t origin[] = {stand_in.offset % stride, stand_in.offset / stride, 0}, top[3] = {0};
    const size_t region[] = {ep_row_bytes(&callers), (size_t)callers.height, 1};
    const bool is_input = block == EP_BLOCK_INPUT;
    cl_event *event;
    EP_TRY(ep_cl_events_add(&storage->events, is_input ? "upload" : "download", &event, error));
    if (is_input)
        return EP_CL_FRAME(&self->device.api, SENDING, error, clEnqueueWriteBufferRect,
                           storage->queue, storage->device[block], CL_FALSE, origin, top, region,
                           stride, 0, (size_t)callers.stride, 0, callers.pixels, 0, NULL, event);
    return EP_CL_FRAME(&self->device.api, FETCHING, error, clEnqueueReadBufferRect, storage->queue,
                       storage->device[block], CL_FALSE, origin, top, region, stride, 0,
                       (size_t)callers.stride, 0, callers.pixels, 0, NULL, event);
}

static ep_status hand_image(const ep_opencl *self, ep_cl_storage *storage, ep_block block,
                            const ep_image *stand_in, const ep_image *callers, ep_error *error)
{
    for (int i = 0; i < ep_plane_count(stand_in); i++)
        EP_TRY(hand_plane(self, storage, block, ep_view_of(stand_in, i), ep_view_of(callers, i),
                          error));
    return EP_OK;
}

ep_status ep_cl_storage_send(const ep_opencl *self, const ep_job *job, ep_cl_lane *lane,
                             ep_error *error)
{
    ep_cl_storage *storage = (ep_cl_storage *)job->storage;
    storage->is_busy = true;
    storage->queue = lane->queues[lane->next];
    lane->next = (lane->next + 1) % lane->count;
    ep_cl_events_clear(&storage->events, &self->device.api);
    if (self->transport == EP_CL_MAPPED) {
        for (ep_block block = 0; block < EP_BLOCK_SCRATCH; block++)
            if (job->needs[block])
                EP_TRY(unmap(self, storage, block, &storage->events, error));
        return EP_OK;
    }
    if (job->input_route == EP_ROUTE_HANDED)
        return hand_image(self, storage, EP_BLOCK_INPUT, &job->input, &job->picture, error);
    cl_event *event;
    EP_TRY(ep_cl_events_add(&storage->events, "upload", &event, error));
    return EP_CL_FRAME(&self->device.api, SENDING, error, clEnqueueWriteBuffer, storage->queue,
                       storage->device[EP_BLOCK_INPUT], CL_FALSE, 0, job->needs[EP_BLOCK_INPUT],
                       storage->base.blocks[EP_BLOCK_INPUT], 0, NULL, event);
}

/* The whole input comes back too, so that acquiring it again never waits behind the queue. */
static ep_status map_results(const ep_opencl *self, const ep_job *job, bool work_only,
                             ep_error *error)
{
    ep_cl_storage *storage = (ep_cl_storage *)job->storage;
    for (ep_block block = 0; block < EP_BLOCK_SCRATCH; block++) {
        const size_t *sizes = block == EP_BLOCK_INPUT ? storage->base.capacity : job->needs;
        if (job->needs[block])
            EP_TRY(
                map(self, storage, block, sizes[block], map_flags(self, block, work_only), error));
    }
    return EP_OK;
}

static ep_status download_results(const ep_opencl *self, const ep_job *job, bool work_only,
                                  ep_error *error)
{
    ep_cl_storage *storage = (ep_cl_storage *)job->storage;
    if (job->output_route == EP_ROUTE_HANDED)
        return hand_image(self, storage, EP_BLOCK_OUTPUT, &job->output, job->callers_output, error);
    const ep_block block = work_only ? EP_BLOCK_WORK : EP_BLOCK_OUTPUT;
    const size_t bytes = work_only ? ep_cl_result_bytes(job) : job->needs[block];
    cl_event *event;
    EP_TRY(ep_cl_events_add(&storage->events, "download", &event, error));
    return EP_CL_FRAME(&self->device.api, FETCHING, error, clEnqueueReadBuffer, storage->queue,
                       storage->device[block], CL_FALSE, 0, bytes, storage->base.blocks[block], 0,
                       NULL, event);
}

ep_status ep_cl_storage_fetch(const ep_opencl *self, const ep_job *job, bool work_only,
                              ep_error *error)
{
    EP_TRY((self->transport == EP_CL_MAPPED ? map_results : download_results)(self, job, work_only,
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
    storage->queue = self->idle_queue;
    return EP_OK;
}

/* A map that was queued behind a failed kernel may never have happened. */
ep_status ep_cl_storage_salvage(const ep_job *job, uint8_t *block)
{
    const ep_opencl *self = (ep_opencl *)job->filter->backend;
    ep_cl_storage *storage = (ep_cl_storage *)job->storage;
    const size_t bytes = job->needs[EP_BLOCK_INPUT];
    if (self->transport != EP_CL_MAPPED || !storage->is_busy) {
        memcpy(block, storage->base.blocks[EP_BLOCK_INPUT], bytes);
        return EP_OK;
    }
    storage->queue = self->idle_queue;
    unmap(self, storage, EP_BLOCK_INPUT, NULL, NULL);
    return EP_CL(&self->device.api, FETCHING, NULL, clEnqueueReadBuffer, storage->queue,
                 storage->device[EP_BLOCK_INPUT], CL_TRUE, 0, bytes, block, 0, NULL, NULL);
}
