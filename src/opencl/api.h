/* OpenCL 1.2, loaded at run time, and its errors by name. */
#ifndef EP_OPENCL_API_H
#define EP_OPENCL_API_H

#include "base/hooks.h"

#include <CL/cl.h>

#define EP_CL_FUNCTIONS(X)                                                                         \
    X(clBuildProgram)                                                                              \
    X(clCreateBuffer)                                                                              \
    X(clCreateCommandQueue)                                                                        \
    X(clCreateContext)                                                                             \
    X(clCreateKernel)                                                                              \
    X(clCreateProgramWithBinary)                                                                   \
    X(clCreateProgramWithSource)                                                                   \
    X(clEnqueueCopyBuffer)                                                                         \
    X(clEnqueueMapBuffer)                                                                          \
    X(clEnqueueNDRangeKernel)                                                                      \
    X(clEnqueueReadBuffer)                                                                         \
    X(clEnqueueReadBufferRect)                                                                     \
    X(clEnqueueUnmapMemObject)                                                                     \
    X(clEnqueueWriteBuffer)                                                                        \
    X(clEnqueueWriteBufferRect)                                                                    \
    X(clFinish)                                                                                    \
    X(clFlush)                                                                                     \
    X(clGetDeviceIDs)                                                                              \
    X(clGetDeviceInfo)                                                                             \
    X(clGetEventProfilingInfo)                                                                     \
    X(clGetExtensionFunctionAddressForPlatform)                                                    \
    X(clGetKernelWorkGroupInfo)                                                                    \
    X(clGetPlatformIDs)                                                                            \
    X(clGetPlatformInfo)                                                                           \
    X(clGetProgramBuildInfo)                                                                       \
    X(clGetProgramInfo)                                                                            \
    X(clReleaseCommandQueue)                                                                       \
    X(clReleaseContext)                                                                            \
    X(clReleaseEvent)                                                                              \
    X(clReleaseKernel)                                                                             \
    X(clReleaseMemObject)                                                                          \
    X(clReleaseProgram)                                                                            \
    X(clRetainContext)                                                                             \
    X(clSetKernelArg)                                                                              \
    X(clWaitForEvents)

#define EP_CL_POINTER(name) __typeof__(name) *(name);
typedef struct ep_cl_api {
    EP_CL_FUNCTIONS(EP_CL_POINTER)
} ep_cl_api;

/* The library stays loaded for good: drivers leave threads and exit handlers behind. */
ep_status ep_cl_load(const char *library, ep_cl_api *api, ep_error *error);

/* On failure: "<call> gave <NAME> (<code>) while <doing>". */
ep_status ep_cl_check(cl_int code, const char *call, const char *doing, ep_error *error);

/* The same for a frame's call. A driver that lacks memory for one frame can still do others. */
ep_status ep_cl_check_frame(cl_int code, const char *call, const char *doing, ep_error *error);

/* Makes and checks a call that returns its code. */
#define EP_CL(api, doing, error, call, ...)                                                        \
    ep_cl_check((api)->call(__VA_ARGS__), #call, (doing), (error))

#define EP_CL_FRAME(api, doing, error, call, ...)                                                  \
    ep_cl_check_frame((api)->call(__VA_ARGS__), #call, (doing), (error))

/* The same for a call that returns an object, which goes to `object`, and takes the code last. */
#define EP_CL_NEW(object, api, doing, error, call, ...)                                            \
    __extension__({                                                                                \
        cl_int new_code = CL_SUCCESS;                                                              \
        (object) = (api)->call(__VA_ARGS__, &new_code);                                            \
        ep_cl_check(new_code, #call, (doing), (error));                                            \
    })

/* For clean-up, where nothing can be done about a failure. A NULL `object` needs no call. */
#define EP_CL_TIDY(api, call, object) ((void)((object) ? (api)->call(object) : CL_SUCCESS))

#endif
