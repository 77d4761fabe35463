/* A frame's planes on an OpenCL device, and their way there and back. */
#ifndef EP_OPENCL_BUFFERS_H
#define EP_OPENCL_BUFFERS_H

#include "opencl/opencl.h"

typedef struct ep_cl_plane {
    cl_mem host;   /* what the host maps; NULL where `address` is on the heap */
    cl_mem device; /* what kernels use: `host` again where memory is shared */
    uint8_t *address;
} ep_cl_plane;

typedef struct ep_cl_buffer {
    ep_buffer base;
    ep_cl_plane input, output;
    size_t capacity;        /* of each plane, in bytes */
    cl_mem between;         /* what a first pass leaves for the second */
    cl_command_queue queue; /* of its latest trip */
    ep_cl_events events;    /* of that trip */
    bool is_away;           /* commands on it may be pending */
} ep_cl_buffer;

uint64_t ep_cl_buffer_cost(const ep_backend *backend, ep_geometry geometry);
bool ep_cl_buffer_holds(const ep_backend *backend, ep_geometry made_for, ep_geometry wanted);
ep_status ep_cl_buffer_create(ep_backend *backend, ep_geometry geometry, ep_buffer **created,
                              ep_error *error);
void ep_cl_buffer_destroy(ep_backend *backend, ep_buffer *planes);
ep_status ep_cl_buffer_send(ep_backend *backend, ep_buffer *planes, ep_error *error);
ep_status ep_cl_buffer_fetch(ep_backend *backend, ep_buffer *planes, ep_error *error);
ep_status ep_cl_buffer_wait(ep_backend *backend, ep_buffer *planes, ep_error *error);

/* Memory that only kernels use. */
ep_status ep_cl_device_memory(const ep_opencl *self, size_t bytes, cl_mem *memory, ep_error *error);

#endif
