/*
 * The test driver's cl_arm_import_memory, held to revision 5 of Arm's specification: no property
 * but the type, no more than the allocation, and the descriptor's access mode before the flags. The
 * driver refuses maps, reads, writes and copies of an import, and has no sub-buffers at all.
 */
#ifndef EP_TESTS_TEST_IMPORT_H
#define EP_TESTS_TEST_IMPORT_H

#include "opencl/api.h"

#include <CL/cl_ext.h>

/* A kernel that leaves the buffer, writes to a read-only one or outlasts its release crashes. */
cl_mem import_dmabuf(const ep_cl_api *real, cl_context context, cl_mem_flags flags,
                     const cl_import_properties_arm *properties, const int *descriptor, size_t size,
                     cl_int *code);

bool is_import(cl_mem buffer);

/* Any other object is ignored. */
void forget_import(const void *object);

#endif
