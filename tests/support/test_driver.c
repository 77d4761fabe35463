/*
 * An OpenCL library for EDGEPIPE_OPENCL_LIBRARY. It forwards to PoCL, and poses,
 * fails or hangs as these variables say:
 *
 *   DRIVER_PLATFORMS  a list from POSES, such as "broken,cpu,mali", or "none" [mali]
 *   DRIVER_VERSION    the platform's version
 *   DRIVER_DEVICE     the device's version [PoCL's, which names the host's processor]
 *   DRIVER_RELEASE    the driver's version [3.0]
 *   DRIVER_BUSY       seconds for which listing the platforms computes, as Mesa's first start does
 *   DRIVER_FAIL       [call:]N fails the Nth call, of that name or of any; N+ fails from then on
 *   DRIVER_HANG       the same, for a call that never returns
 *   DRIVER_SPIN       such a call keeps a core busy
 *   DRIVER_CRASH      the same, for a call that aborts
 *   DRIVER_CODE       what a failing call that creates an object or a map gives [-5, -12]
 *   DRIVER_FAULT      N makes the Nth launch fault, which only its own event shows
 *   DRIVER_CORES      its compute units [3]
 *   DRIVER_MAX_GROUP  each kernel's limit, which launches must respect [256]
 *   DRIVER_SKIP_GROUP launches with groups this wide stop early, and so leave wrong pixels
 *   DRIVER_SKIP_AFTER the same for every launch after the Nth
 *   DRIVER_SLOW_MS    is added to the time that each command's event says it took
 *   DRIVER_BAD_SOURCE spoils the kernels' source
 *   DRIVER_STALE_IMPORTS  what kernels write to an import never reaches the dma-buf
 *   DRIVER_BANNER     prints on standard output, as libmali does
 *   DRIVER_COUNTERS   a file that holds a live driver_counters
 *
 * As a Mali it maps buffers at a new address each time, and the old one stops being memory. It also
 * imports dma-bufs then, within the limits in test_import.h.
 */
#include "support/test_driver.h"
#include "base/files.h"
#include "base/wait.h"
#include "opencl/api.h"
#include "support/test_import.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

typedef struct pose {
    const char *key, *platform, *device;
    cl_device_type type;
    cl_bool unified;
    cl_int listing_code;
} pose;

static const pose POSES[] = {
    {"mali", "ARM Platform", "Mali-G52 r1p0", CL_DEVICE_TYPE_GPU, CL_TRUE, 0},
    {"adreno", "QUALCOMM Snapdragon(TM)", "QUALCOMM Adreno(TM) 640", CL_DEVICE_TYPE_GPU, CL_TRUE,
     0},
    {"powervr", "PowerVR", "PowerVR B-Series BXE-4-32", CL_DEVICE_TYPE_GPU, CL_TRUE, 0},
    {"discrete", "Card Platform", "Discrete Card", CL_DEVICE_TYPE_GPU, CL_FALSE, 0},
    {"cpu", "Portable Computing Language", "posing-cpu", CL_DEVICE_TYPE_CPU, CL_TRUE, 0},
    {"broken", "ARM Platform", NULL, 0, 0, CL_OUT_OF_HOST_MEMORY},
    {"panfrost", "rusticl", "Mali-G52 r1 (Panfrost)", CL_DEVICE_TYPE_GPU, CL_TRUE, 0},
    {"rusticl", "rusticl", NULL, 0, 0, CL_DEVICE_NOT_FOUND},
};

static ep_cl_api real;
static cl_device_id real_device;
static const pose *posing;      /* of the latest context */
static cl_context real_context; /* the latest */
static _Atomic cl_event faulted, hold_for_next_launch;
static driver_counters unshared, *counters = &unshared;

static const char *setting(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value ? value : otherwise;
}

static size_t number_in(const char *variable, const char *otherwise)
{
    return strtoul(setting(variable, otherwise), NULL, 10);
}

static void start(void)
{
    const char *path = getenv("DRIVER_COUNTERS");
    const int file = path ? open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : -1;
    if (file >= 0 && ftruncate(file, sizeof *counters) == 0)
        counters = mmap(NULL, sizeof *counters, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (file >= 0)
        close(file);
    /* Tests point this variable at vendors for `doctor` to find; the real one is always PoCL. */
    setenv("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/pocl.icd", 1);
    setenv("OCL_ICD_FILENAMES", "libpocl.so.2", 1); /* the same, for Khronos's loader */
    cl_platform_id platform;
    if (ep_cl_load("libOpenCL.so.1", &real, NULL) != EP_OK ||
        real.clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        real.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &real_device, NULL) != CL_SUCCESS)
        abort();
    if (getenv("DRIVER_BANNER")) {
        puts("arm_release_ver of this libmali is 'g13p0-01eac0'");
        fflush(stdout);
    }
}

static bool is_due(const char *variable, const char *call, long long overall, long long of_call)
{
    const char *rule = setting(variable, ""), *colon = strchr(rule, ':');
    if (!*rule || (colon && strncmp(rule, call, (size_t)(colon - rule)) != 0))
        return false;
    char *end;
    const long long due = strtoll(colon ? colon + 1 : rule, &end, 10);
    const long long number = colon ? of_call : overall;
    return *end == '+' ? number >= due : number == due;
}

/* Counts a call, and tells whether it is to fail. */
static bool fails(const char *call, atomic_llong *count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    const long long overall = ++counters->calls, of_call = ++*count;
    if (is_due("DRIVER_CRASH", call, overall, of_call))
        abort();
    while (is_due("DRIVER_HANG", call, overall, of_call)) {
        counters->hanging = 1;
        if (!getenv("DRIVER_SPIN"))
            pause();
    }
    return is_due("DRIVER_FAIL", call, overall, of_call);
}

#define FAILS                                                                                      \
    __extension__({                                                                                \
        static atomic_llong count;                                                                 \
        fails(__func__, &count);                                                                   \
    })
#define OR_FAIL(call) (FAILS ? CL_OUT_OF_RESOURCES : (call))
#define NEW_OR_FAIL(call)                                                                          \
    (FAILS ? (*code = (cl_int)number_in("DRIVER_CODE", "-5"), NULL) : count_object(call))

static void *count_object(void *object)
{
    counters->objects += object != NULL;
    return object;
}

static cl_int count_event(cl_int code, const cl_event *event)
{
    counters->objects += code == CL_SUCCESS && event;
    return code;
}

static cl_int answer(const void *value, size_t size, size_t room, void *to, size_t *answered)
{
    if (to && size > room)
        return CL_INVALID_VALUE;
    if (to)
        memcpy(to, value, size);
    if (answered)
        *answered = size;
    return CL_SUCCESS;
}

#define TEXT(text) answer((text), strlen(text) + 1, room, to, size)
#define VALUE(type, ...)                                                                           \
    answer((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), room, to, size)

/* It leaves a file beside the counters, and is quick where that is, as with Mesa's cache. */
static void start_slowly(void)
{
    const double end = ep_deadline((double)number_in("DRIVER_BUSY", "0"));
    const ep_path cache = ep_path_of("%s.cache", setting("DRIVER_COUNTERS", "driver"));
    if (!getenv("DRIVER_BUSY") || access(cache.text, F_OK) == 0)
        return;
    /* A fifth of a core is enough, and leaves the rest to other tests. */
    for (double now; (now = ep_now()) < end; usleep(40000))
        while (ep_now() < now + 0.01)
            continue;
    close(creat(cache.text, 0644));
}

EXPORT cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    if (FAILS)
        return CL_OUT_OF_RESOURCES;
    start_slowly();
    char list[128], *rest = list;
    snprintf(list, sizeof list, "%s", setting("DRIVER_PLATFORMS", "mali"));
    *count = 0;
    for (const char *key; (key = strsep(&rest, ","));)
        for (size_t i = 0; i < EP_COUNT(POSES); i++)
            if (strcmp(POSES[i].key, key) == 0 && *count < room)
                platforms[(*count)++] = (cl_platform_id)&POSES[i];
    return *count ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

EXPORT cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info property, size_t room,
                                void *to, size_t *size)
{
    return OR_FAIL(property == CL_PLATFORM_NAME
                       ? TEXT(((const pose *)platform)->platform)
                       : TEXT(setting("DRIVER_VERSION", "OpenCL 3.0 v1.g13p0-01eac0")));
}

EXPORT cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                             cl_device_id *devices, cl_uint *count)
{
    (void)type, (void)room;
    devices[0] = (cl_device_id)platform;
    *count = 1;
    return OR_FAIL(((const pose *)platform)->listing_code);
}

EXPORT cl_int clGetDeviceInfo(cl_device_id device, cl_device_info property, size_t room, void *to,
                              size_t *size)
{
    const pose *pose = (const void *)device;
    if (FAILS)
        return CL_OUT_OF_RESOURCES;
    const char *version = getenv("DRIVER_DEVICE");
    if (property == CL_DEVICE_VERSION && version)
        return TEXT(version);
    switch (property) {
    case CL_DEVICE_NAME:
        return TEXT(pose->device);
    case CL_DRIVER_VERSION:
        return TEXT(setting("DRIVER_RELEASE", "3.0"));
    case CL_DEVICE_EXTENSIONS:
        return TEXT(pose == POSES ? "cl_khr_icd cl_khr_fp16 cl_arm_import_memory_dma_buf"
                                  : "cl_khr_icd cl_khr_fp16");
    case CL_DEVICE_TYPE:
        return VALUE(cl_device_type, pose->type);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return VALUE(cl_bool, pose->unified);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return VALUE(cl_uint, (cl_uint)number_in("DRIVER_CORES", "3"));
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return VALUE(size_t, 384);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return VALUE(size_t, 384, 384, 384);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return VALUE(cl_ulong, 306 << 20);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return VALUE(cl_ulong, 64 << 20);
    default:
        return real.clGetDeviceInfo(real_device, property, room, to, size);
    }
}

EXPORT cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                                  const cl_device_id *devices,
                                  void (*notify)(const char *, const void *, size_t, void *),
                                  void *user, cl_int *code)
{
    (void)properties;
    posing = (const void *)devices[0];
    return NEW_OR_FAIL(real_context =
                           real.clCreateContext(NULL, count, &real_device, notify, user, code));
}

EXPORT cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                             cl_command_queue_properties properties, cl_int *code)
{
    (void)device;
    return NEW_OR_FAIL(real.clCreateCommandQueue(context, real_device, properties, code));
}

EXPORT cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                             cl_int *code)
{
    return NEW_OR_FAIL(real.clCreateBuffer(context, flags, size, host, code));
}

cl_mem clImportMemoryARM(cl_context context, cl_mem_flags flags,
                         const cl_import_properties_arm *properties, void *memory, size_t size,
                         cl_int *code)
{
    return NEW_OR_FAIL(import_dmabuf(&real, context, flags, properties, memory, size, code));
}

/* As with an ICD loader, the import is not among the library's symbols. */
EXPORT void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
    const bool has_it = (const pose *)platform == POSES && strcmp(name, "clImportMemoryARM") == 0;
    return !FAILS && has_it ? __extension__(void *) clImportMemoryARM : NULL;
}

EXPORT cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **source,
                                            const size_t *lengths, cl_int *code)
{
    static const char *spoilt = "kernel void filter(void) { no_such_variable++; }";
    return NEW_OR_FAIL(real.clCreateProgramWithSource(
        context, count, getenv("DRIVER_BAD_SOURCE") ? &spoilt : source, lengths, code));
}

EXPORT cl_program clCreateProgramWithBinary(cl_context context, cl_uint count,
                                            const cl_device_id *devices, const size_t *sizes,
                                            const unsigned char **binaries, cl_int *codes,
                                            cl_int *code)
{
    (void)devices;
    counters->binaries_seen++;
    return NEW_OR_FAIL(
        real.clCreateProgramWithBinary(context, count, &real_device, sizes, binaries, codes, code));
}

EXPORT cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                             const char *options, void (*notify)(cl_program, void *), void *user)
{
    (void)devices;
    return OR_FAIL(real.clBuildProgram(program, count, &real_device, options, notify, user));
}

EXPORT cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device,
                                    cl_program_build_info property, size_t room, void *to,
                                    size_t *size)
{
    (void)device;
    return OR_FAIL(real.clGetProgramBuildInfo(program, real_device, property, room, to, size));
}

EXPORT cl_int clGetProgramInfo(cl_program program, cl_program_info property, size_t room, void *to,
                               size_t *size)
{
    /* Arm's driver has compiled nothing until the kernels exist. */
    if (counters->kernels == 0)
        abort();
    return OR_FAIL(real.clGetProgramInfo(program, property, room, to, size));
}

EXPORT cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *code)
{
    counters->kernels++;
    return NEW_OR_FAIL(real.clCreateKernel(program, name, code));
}

EXPORT cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                       cl_kernel_work_group_info property, size_t room, void *to,
                                       size_t *size)
{
    (void)kernel, (void)device, (void)property;
    return OR_FAIL(VALUE(size_t, number_in("DRIVER_MAX_GROUP", "256")));
}

EXPORT cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    return OR_FAIL(real.clSetKernelArg(kernel, index, size, value));
}

EXPORT cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                     const size_t *offset, const size_t *items, const size_t *group,
                                     cl_uint count, const cl_event *after, cl_event *event)
{
    if (FAILS)
        return CL_OUT_OF_RESOURCES;
    if (group[0] * group[1] > number_in("DRIVER_MAX_GROUP", "256") || items[0] % group[0] ||
        items[1] % group[1])
        return CL_INVALID_WORK_GROUP_SIZE;
    const bool faults = (size_t)++counters->launches == number_in("DRIVER_FAULT", "0");
    const bool stops_early = faults || group[0] == number_in("DRIVER_SKIP_GROUP", "0") ||
                             (size_t)counters->launches > number_in("DRIVER_SKIP_AFTER", "-1");
    counters->last_group_width = (long long)group[0];
    /* PoCL compiles again for each size of group, and these kernels do not depend on it. */
    const size_t one[] = {1, 1};
    cl_event hold = atomic_exchange(&hold_for_next_launch, NULL);
    const cl_int code =
        real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, stops_early ? one : items,
                                    one, hold ? 1 : count, hold ? &hold : after, event);
    if (faults && event)
        faulted = *event;
    return count_event(code, event);
}

/* Lies in the page before the address that a Mali hands out. */
typedef struct mapping {
    void *real;
    size_t size;
    bool writes;
} mapping;

enum {
    PAGE = 4096
};

EXPORT void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                cl_map_flags flags, size_t offset, size_t size, cl_uint count,
                                const cl_event *after, cl_event *event, cl_int *code)
{
    if (FAILS)
        return *code = (cl_int)number_in("DRIVER_CODE", "-12"), NULL;
    if (is_import(buffer))
        return *code = CL_INVALID_OPERATION, NULL;
    const bool moves = posing == POSES;
    void *address = real.clEnqueueMapBuffer(queue, buffer, blocks || moves, flags, offset, size,
                                            count, after, event, code);
    count_event(*code, event);
    counters->maps++;
    if (!moves || !address)
        return address;
    /* Asking for an address keeps the system from handing back the one that was just freed. */
    static char *_Atomic first;
    char *wanted = first ? first - (size_t)(counters->maps % 64) * (1 << 24) : NULL;
    mapping *header =
        mmap(wanted, PAGE + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    first = first ? first : (char *)header;
    *header = (mapping){address, size, flags != CL_MAP_READ};
    counters->inputs_read_back += (flags & CL_MAP_WRITE) != 0;
    if (flags & CL_MAP_WRITE_INVALIDATE_REGION)
        return memset((char *)header + PAGE, 0xee, size);
    return memcpy((char *)header + PAGE, address, size);
}

EXPORT cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void *address,
                                      cl_uint count, const cl_event *after, cl_event *event)
{
    if (FAILS)
        return CL_OUT_OF_RESOURCES;
    if (posing == POSES) {
        mapping *header = (mapping *)((char *)address - PAGE);
        if (header->writes)
            memcpy(header->real, address, header->size);
        address = header->real;
        munmap(header, PAGE + header->size);
    }
    return count_event(real.clEnqueueUnmapMemObject(queue, buffer, address, count, after, event),
                       event);
}

#define TRANSFER(name, pointer)                                                                    \
    EXPORT cl_int name(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,       \
                       size_t size, pointer host, cl_uint count, const cl_event *after,            \
                       cl_event *event)                                                            \
    {                                                                                              \
        if (is_import(buffer))                                                                     \
            return CL_INVALID_OPERATION;                                                           \
        counters->transfers++;                                                                     \
        return OR_FAIL(count_event(                                                                \
            real.name(queue, buffer, blocks, offset, size, host, count, after, event), event));    \
    }
TRANSFER(clEnqueueReadBuffer, void *)
TRANSFER(clEnqueueWriteBuffer, const void *)

#define TRANSFER_ROWS(name, pointer)                                                               \
    EXPORT cl_int name(cl_command_queue queue, cl_mem buffer, cl_bool blocks,                      \
                       const size_t *origin, const size_t *host_origin, const size_t *region,      \
                       size_t stride, size_t slice, size_t host_stride, size_t host_slice,         \
                       pointer host, cl_uint count, const cl_event *after, cl_event *event)        \
    {                                                                                              \
        counters->row_transfers++;                                                                 \
        return OR_FAIL(                                                                            \
            count_event(real.name(queue, buffer, blocks, origin, host_origin, region, stride,      \
                                  slice, host_stride, host_slice, host, count, after, event),      \
                        event));                                                                   \
    }
TRANSFER_ROWS(clEnqueueReadBufferRect, void *)
TRANSFER_ROWS(clEnqueueWriteBufferRect, const void *)

EXPORT cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t start,
                                  size_t offset, size_t size, cl_uint count, const cl_event *after,
                                  cl_event *event)
{
    if (is_import(from) || is_import(to))
        return CL_INVALID_OPERATION;
    return OR_FAIL(count_event(
        real.clEnqueueCopyBuffer(queue, from, to, start, offset, size, count, after, event),
        event));
}

EXPORT cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    for (cl_uint i = 0; i < count; i++)
        if (events[i] == faulted)
            return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    return OR_FAIL(real.clWaitForEvents(count, events));
}

EXPORT cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info property, size_t room,
                                      void *to, size_t *size)
{
    const cl_int code = OR_FAIL(real.clGetEventProfilingInfo(event, property, room, to, size));
    if (code == CL_SUCCESS && property == CL_PROFILING_COMMAND_END)
        *(cl_ulong *)to += 1000000 * number_in("DRIVER_SLOW_MS", "0");
    return code;
}

/* These do their work even when they fail, so that counts and PoCL's threads stay in order. */
#define ON_OBJECT(name, type, change)                                                              \
    EXPORT cl_int name(type object)                                                                \
    {                                                                                              \
        const bool is_failing = FAILS;                                                             \
        if (is_failing && (change) > 0)                                                            \
            return CL_OUT_OF_RESOURCES;                                                            \
        counters->objects += (change);                                                             \
        if ((change) < 0)                                                                          \
            forget_import(object);                                                                 \
        const cl_int code = real.name(object);                                                     \
        return is_failing ? CL_OUT_OF_RESOURCES : code;                                            \
    }
ON_OBJECT(clFlush, cl_command_queue, 0)
ON_OBJECT(clFinish, cl_command_queue, 0)
ON_OBJECT(clRetainContext, cl_context, 1)
ON_OBJECT(clReleaseCommandQueue, cl_command_queue, -1)
ON_OBJECT(clReleaseContext, cl_context, -1)
ON_OBJECT(clReleaseEvent, cl_event, -1)
ON_OBJECT(clReleaseKernel, cl_kernel, -1)
ON_OBJECT(clReleaseMemObject, cl_mem, -1)
ON_OBJECT(clReleaseProgram, cl_program, -1)

EXPORT const driver_counters *test_driver_counters(void)
{
    return counters;
}

#define FROM_LOADER(name)                                                                          \
    (__extension__(__typeof__(name) *) dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))

EXPORT void test_driver_hold(bool holds)
{
    static cl_event hold;
    if (holds) {
        hold_for_next_launch = hold = FROM_LOADER(clCreateUserEvent)(real_context, NULL);
    } else {
        FROM_LOADER(clSetUserEventStatus)(hold, CL_COMPLETE);
        real.clReleaseEvent(hold);
    }
}
