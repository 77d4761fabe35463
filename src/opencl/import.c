#include "opencl/import.h"

#include <CL/cl_ext.h>
#include <stdlib.h>
#include <string.h>

enum {
    LOAD_BYTES = 16, /* the widest of the kernels' loads and stores, which must be aligned */
    TILE_BYTES = 8,  /* what they store at a time in a grey row, on a GPU */
};

static const char DOING[] = "importing a dma-buf";

/* The buffer keeps its context in being, so no later context can be mistaken for that one. */
typedef struct import {
    ep_import base;
    cl_context context;
    __typeof__(clReleaseMemObject) *release_buffer;
} import;

typedef struct importer {
    __typeof__(clImportMemoryARM) *clImportMemoryARM;
} importer;

static void release(ep_import *base)
{
    const import *self = (import *)base;
    self->release_buffer(base->buffer);
    free(base);
}

static bool offers_import(const ep_opencl *self)
{
    char extensions[EP_CL_LONGEST_TEXT];
    return self->device.type == CL_DEVICE_TYPE_GPU && self->transport == EP_CL_MAPPED &&
           ep_cl_device_text(&self->device, CL_DEVICE_EXTENSIONS, extensions, sizeof extensions,
                             NULL) == EP_OK &&
           strstr(extensions, "cl_arm_import_memory_dma_buf");
}

static ep_status find_importer(const ep_cl_device *device, importer *found, ep_error *error)
{
    void *address =
        device->api.clGetExtensionFunctionAddressForPlatform(device->platform, "clImportMemoryARM");
    if (!address)
        return ep_fail(error, EP_ERROR_DEVICE, "the driver lists clImportMemoryARM, but lacks it");
    memcpy(&found->clImportMemoryARM, &address, sizeof address);
    return EP_OK;
}

/*
 * It does not ask for consistency with the host: older drivers refuse that property, and whoever
 * uses a dma-buf from the CPU syncs it.
 */
static ep_status import_into(const ep_opencl *self, ep_memory *memory, ep_error *error)
{
    static const cl_import_properties_arm PROPERTIES[] = {CL_IMPORT_TYPE_ARM,
                                                          CL_IMPORT_TYPE_DMA_BUF_ARM, 0};
    if (memory->size > INT32_MAX)
        return ep_fail(error, EP_ERROR_MEMORY, "kernels reach only 2 GiB of a dma-buf");
    importer importer;
    EP_TRY(find_importer(&self->device, &importer, error));
    cl_mem buffer;
    EP_TRY(EP_CL_NEW(buffer, &importer, DOING, error, clImportMemoryARM, self->context,
                     memory->is_writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY, PROPERTIES,
                     &memory->file, memory->size));
    import *made = malloc(sizeof *made);
    if (!made) {
        EP_CL_TIDY(&self->device.api, clReleaseMemObject, buffer);
        return ep_out_of_memory(error);
    }
    *made = (import){{buffer, release}, self->context, self->device.api.clReleaseMemObject};
    memory->import = &made->base;
    return EP_OK;
}

void ep_cl_import(ep_backend *backend, ep_memory *memory, const ep_hooks *hooks)
{
    const ep_opencl *self = (ep_opencl *)backend;
    ep_error cause;
    if (!memory || atomic_exchange(&memory->is_offered, true))
        return;
    if (memory->is_coherent && offers_import(self) && import_into(self, memory, &cause) != EP_OK)
        ep_log(hooks, EP_LOG_WARNING, "frames in a dma-buf will be copied: %s", cause.message);
}

/*
 * Reading past a row's end stays within the stride and, for the last row, within the buffer's last
 * page. Writing there would change bytes that are not the frame's.
 */
static bool reaches_plane(const ep_opencl *self, const ep_view *plane, bool is_output)
{
    const import *imported = plane->memory ? (import *)plane->memory->import : NULL;
    const size_t store_bytes = plane->pixel_bytes == 1 ? TILE_BYTES : LOAD_BYTES;
    return imported && imported->context == self->context && plane->offset % LOAD_BYTES == 0 &&
           plane->stride > 0 && plane->stride <= INT32_MAX / plane->height &&
           plane->stride % LOAD_BYTES == 0 &&
           (!is_output || ep_row_bytes(plane) % store_bytes == 0);
}

static bool directly_follows(ep_view second, ep_view first)
{
    return second.memory == first.memory && second.stride == first.stride &&
           second.offset == first.offset + (size_t)first.stride * (size_t)first.height;
}

bool ep_cl_reaches(const ep_backend *backend, const ep_image *image, bool is_output)
{
    for (int i = 0; i < ep_plane_count(image); i++) {
        const ep_view plane = ep_view_of(image, i);
        if (!reaches_plane((const ep_opencl *)backend, &plane, is_output))
            return false;
    }
    return image->format != EP_FORMAT_GRADIENTS ||
           directly_follows(ep_view_of(image, 1), ep_view_of(image, 0));
}

/* Where the driver copies anyway, it may as well take the caller's rows, unless they run upward. */
static bool can_hand_over(const ep_opencl *self, const ep_image *image)
{
    for (int i = 0; i < ep_plane_count(image); i++)
        if (image->planes[i].stride < 0)
            return false;
    return self->transport != EP_CL_MAPPED;
}

ep_route ep_cl_route(const ep_job *job, bool is_output)
{
    const ep_backend *backend = job->filter->backend;
    const ep_image *image = is_output ? &job->output : &job->input;
    /* The kernels then leave a blurred frame in their output, and the host writes the caller's. */
    if (is_output && ep_traits_of(&job->filter->plan)->finishes_on_host)
        return EP_ROUTE_COPIED;
    /* The host has a window's table. Where it must copy anyway, it makes the grey on the way. */
    if (!is_output && ep_job_converts(job))
        return !job->needs[EP_BLOCK_LEVELS] &&
                       ep_cl_has_to_grey(((ep_cl_filter *)job->filter)->tuning.variant) &&
                       ep_cl_reaches(backend, image, false)
                   ? EP_ROUTE_IMPORT
                   : EP_ROUTE_COPIED;
    if (ep_cl_reaches(backend, image, is_output))
        return EP_ROUTE_IMPORT;
    return can_hand_over((const ep_opencl *)backend, image) ? EP_ROUTE_HANDED : EP_ROUTE_COPIED;
}
