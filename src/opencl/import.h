/*
 * dma-bufs that kernels use directly, through cl_arm_import_memory. Older versions of it allow no
 * sub-buffers, maps, reads, writes or copies, so an import is only ever a kernel's argument.
 */
#ifndef EP_OPENCL_IMPORT_H
#define EP_OPENCL_IMPORT_H

#include "opencl/state.h"

/* It does nothing for NULL, or for memory that a device has been offered before. */
void ep_cl_import(ep_backend *backend, ep_memory *memory, const ep_hooks *hooks);

/* Whether kernels can use an image of the caller's where it lies. */
bool ep_cl_reaches(const ep_backend *backend, const ep_image *image, bool is_output);

ep_route ep_cl_route(const ep_job *job, bool is_output);

#endif
