/* A frame's memory on an OpenCL device, and its way there and back. */
#ifndef EP_OPENCL_STORAGE_H
#define EP_OPENCL_STORAGE_H

#include "opencl/state.h"

/* Memory that both the host and the kernels use. */
typedef struct ep_cl_block {
    const struct ep_cl_block_names *names; /* of its commands, in a timeline */
    size_t capacity;
    cl_mem host;   /* what the host maps; NULL where `address` is on the heap */
    cl_mem device; /* what kernels use: `host` again where memory is shared */
    uint8_t *address;
} ep_cl_block;

typedef struct ep_cl_storage {
    ep_storage base;
    ep_cl_block input, output, marks;
    cl_mem between;         /* what a first pass leaves for the second */
    cl_command_queue queue; /* of its latest job */
    ep_cl_events events;    /* of that job */
    bool is_busy;           /* commands on it may be pending */
} ep_cl_storage;

ep_capacity ep_cl_storage_needs(const ep_job *job);
uint64_t ep_cl_storage_cost(const ep_backend *backend, ep_capacity capacity);
ep_status ep_cl_storage_create(ep_backend *backend, ep_capacity capacity, ep_storage **created,
                               ep_error *error);
void ep_cl_storage_destroy(ep_backend *backend, ep_storage *base);

/*
 * A job's kernels are enqueued between the first two. Only the last blocks. With `marks_only`, the
 * result is Canny's marks, and the output comes back empty for the host to write.
 */
ep_status ep_cl_storage_send(ep_opencl *self, const ep_job *job, ep_error *error);
ep_status ep_cl_storage_fetch(const ep_opencl *self, const ep_job *job, bool marks_only,
                              ep_error *error);
ep_status ep_cl_storage_wait(const ep_opencl *self, ep_cl_storage *storage, ep_error *error);

/* Memory that only kernels use. */
ep_status ep_cl_device_memory(const ep_opencl *self, size_t bytes, cl_mem *memory, ep_error *error);

#endif
