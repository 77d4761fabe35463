#include "opencl/api.h"

#include "base/linkage.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <string.h>

#define SYMBOL(name) {#name, offsetof(ep_cl_api, name)},
#define NAMED(code)                                                                                \
    {                                                                                              \
        code, #code                                                                                \
    }

ep_status ep_cl_load(const char *library, ep_cl_api *api, ep_error *error)
{
    static const struct {
        const char *name;
        size_t offset;
    } SYMBOLS[] = {EP_CL_FUNCTIONS(SYMBOL)};

    /* glibc would load a second C library for it, in which loaders and drivers crash. */
    if (ep_is_static_program())
        return ep_fail(error, EP_ERROR_NO_DEVICE, "a fully static program cannot load a driver");
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        return ep_fail(error, EP_ERROR_NO_DEVICE, "%s", dlerror());
    for (size_t i = 0; i < EP_COUNT(SYMBOLS); i++) {
        void *address = dlsym(handle, SYMBOLS[i].name);
        if (!address)
            return ep_fail(error, EP_ERROR_NO_DEVICE, "%s lacks %s", library, SYMBOLS[i].name);
        memcpy((char *)api + SYMBOLS[i].offset, &address, sizeof address);
    }
    return EP_OK;
}

static const struct {
    cl_int code;
    const char *name;
} ERRORS[] = {
    NAMED(CL_DEVICE_NOT_FOUND),
    NAMED(CL_DEVICE_NOT_AVAILABLE),
    NAMED(CL_COMPILER_NOT_AVAILABLE),
    NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    NAMED(CL_OUT_OF_RESOURCES),
    NAMED(CL_OUT_OF_HOST_MEMORY),
    NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
    NAMED(CL_MEM_COPY_OVERLAP),
    NAMED(CL_IMAGE_FORMAT_MISMATCH),
    NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
    NAMED(CL_BUILD_PROGRAM_FAILURE),
    NAMED(CL_MAP_FAILURE),
    NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
    NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    NAMED(CL_COMPILE_PROGRAM_FAILURE),
    NAMED(CL_LINKER_NOT_AVAILABLE),
    NAMED(CL_LINK_PROGRAM_FAILURE),
    NAMED(CL_DEVICE_PARTITION_FAILED),
    NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
    NAMED(CL_INVALID_VALUE),
    NAMED(CL_INVALID_DEVICE_TYPE),
    NAMED(CL_INVALID_PLATFORM),
    NAMED(CL_INVALID_DEVICE),
    NAMED(CL_INVALID_CONTEXT),
    NAMED(CL_INVALID_QUEUE_PROPERTIES),
    NAMED(CL_INVALID_COMMAND_QUEUE),
    NAMED(CL_INVALID_HOST_PTR),
    NAMED(CL_INVALID_MEM_OBJECT),
    NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
    NAMED(CL_INVALID_IMAGE_SIZE),
    NAMED(CL_INVALID_SAMPLER),
    NAMED(CL_INVALID_BINARY),
    NAMED(CL_INVALID_BUILD_OPTIONS),
    NAMED(CL_INVALID_PROGRAM),
    NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
    NAMED(CL_INVALID_KERNEL_NAME),
    NAMED(CL_INVALID_KERNEL_DEFINITION),
    NAMED(CL_INVALID_KERNEL),
    NAMED(CL_INVALID_ARG_INDEX),
    NAMED(CL_INVALID_ARG_VALUE),
    NAMED(CL_INVALID_ARG_SIZE),
    NAMED(CL_INVALID_KERNEL_ARGS),
    NAMED(CL_INVALID_WORK_DIMENSION),
    NAMED(CL_INVALID_WORK_GROUP_SIZE),
    NAMED(CL_INVALID_WORK_ITEM_SIZE),
    NAMED(CL_INVALID_GLOBAL_OFFSET),
    NAMED(CL_INVALID_EVENT_WAIT_LIST),
    NAMED(CL_INVALID_EVENT),
    NAMED(CL_INVALID_OPERATION),
    NAMED(CL_INVALID_GL_OBJECT),
    NAMED(CL_INVALID_BUFFER_SIZE),
    NAMED(CL_INVALID_MIP_LEVEL),
    NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
    NAMED(CL_INVALID_PROPERTY),
    NAMED(CL_INVALID_IMAGE_DESCRIPTOR),
    NAMED(CL_INVALID_COMPILER_OPTIONS),
    NAMED(CL_INVALID_LINKER_OPTIONS),
    NAMED(CL_INVALID_DEVICE_PARTITION_COUNT),
    NAMED(CL_PLATFORM_NOT_FOUND_KHR),
};

static const char *error_name(cl_int code)
{
    for (size_t i = 0; i < EP_COUNT(ERRORS); i++)
        if (ERRORS[i].code == code)
            return ERRORS[i].name;
    return "an unknown error";
}

ep_status ep_cl_check(cl_int code, const char *call, const char *doing, ep_error *error)
{
    if (code == CL_SUCCESS)
        return EP_OK;
    return ep_fail(error, EP_ERROR_DEVICE, "%s gave %s (%d) while %s", call, error_name(code), code,
                   doing);
}

ep_status ep_cl_check_frame(cl_int code, const char *call, const char *doing, ep_error *error)
{
    if (code != CL_MEM_OBJECT_ALLOCATION_FAILURE && code != CL_OUT_OF_HOST_MEMORY)
        return ep_cl_check(code, call, doing, error);
    return ep_fail(error, EP_ERROR_MEMORY, "out of memory: %s gave %s (%d) while %s", call,
                   error_name(code), code, doing);
}
