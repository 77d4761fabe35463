/* A frame's memory on an OpenCL device, and its way there and back. */
#ifndef EP_OPENCL_STORAGE_H
#define EP_OPENCL_STORAGE_H

#include "opencl/state.h"

typedef struct ep_cl_storage {
    ep_storage base;
    cl_mem host[EP_BLOCK_COUNT];   /* what the host maps; NULL where the block is on the heap */
    cl_mem device[EP_BLOCK_COUNT]; /* what kernels use: `host` again where memory is shared */
    cl_command_queue queue;        /* of the job under way; otherwise the idle one */
    ep_cl_events events;           /* of its latest job */
    bool is_busy;                  /* commands on it may be pending */
} ep_cl_storage;

size_t ep_cl_storage_scratch_bytes(const ep_job *job);
uint64_t ep_cl_storage_cost(const ep_backend *backend, const size_t sizes[EP_BLOCK_COUNT]);
ep_status ep_cl_storage_create(ep_backend *backend, const size_t sizes[EP_BLOCK_COUNT],
                               ep_storage **created, ep_error *error);
void ep_cl_storage_destroy(ep_storage *base);

/*
 * A job's kernels are enqueued between the first two. Only the last blocks. With `work_only`, the
 * result is in the work memory, and the output comes back empty for the host to write.
 */
ep_status ep_cl_storage_send(const ep_opencl *self, const ep_job *job, ep_cl_lane *lane,
                             ep_error *error);
ep_status ep_cl_storage_fetch(const ep_opencl *self, const ep_job *job, bool work_only,
                              ep_error *error);
ep_status ep_cl_storage_wait(const ep_opencl *self, ep_cl_storage *storage, ep_error *error);

ep_status ep_cl_storage_salvage(const ep_job *job, uint8_t *block);

/* Memory that only kernels use. */
ep_status ep_cl_device_memory(const ep_opencl *self, size_t bytes, cl_mem *memory, ep_error *error);

#endif
