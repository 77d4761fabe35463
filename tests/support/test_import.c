#include "support/test_import.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <sys/stat.h>

enum {
    GUARD_BYTES = 1 << 16
};

typedef struct import {
    cl_mem buffer;
    char *mapping; /* with a guard on each side */
    size_t mapped_bytes;
    LIST_ENTRY(import) link;
} import;

static LIST_HEAD(, import) imports;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static cl_int check_request(cl_mem_flags flags, const cl_import_properties_arm *properties,
                            const int *descriptor, size_t size)
{
    const cl_mem_flags allowed = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY |
                                 CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY |
                                 CL_MEM_HOST_NO_ACCESS | CL_MEM_USE_HOST_PTR;
    struct stat status;
    if (!properties || properties[0] != CL_IMPORT_TYPE_ARM ||
        properties[1] != CL_IMPORT_TYPE_DMA_BUF_ARM || properties[2] != 0)
        return CL_INVALID_PROPERTY;
    if (flags & ~allowed || !descriptor || fstat(*descriptor, &status) != 0)
        return CL_INVALID_VALUE;
    return size == 0 || size > (size_t)status.st_size ? CL_INVALID_BUFFER_SIZE : CL_SUCCESS;
}

cl_mem import_dmabuf(const ep_cl_api *real, cl_context context, cl_mem_flags flags,
                     const cl_import_properties_arm *properties, const int *descriptor, size_t size,
                     cl_int *code)
{
    *code = check_request(flags, properties, descriptor, size);
    import *made = *code == CL_SUCCESS ? malloc(sizeof *made) : NULL;
    if (!made)
        return NULL;
    const bool is_writable =
        !(flags & CL_MEM_READ_ONLY) && (fcntl(*descriptor, F_GETFL) & O_ACCMODE) == O_RDWR;
    made->mapped_bytes = size + 2 * (size_t)GUARD_BYTES;
    made->mapping = mmap(NULL, made->mapped_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void *bytes = mmap(
        made->mapping + GUARD_BYTES, size, PROT_READ | (is_writable ? PROT_WRITE : 0),
        (getenv("DRIVER_STALE_IMPORTS") ? MAP_PRIVATE : MAP_SHARED) | MAP_FIXED, *descriptor, 0);
    if (bytes == MAP_FAILED)
        abort();
    made->buffer = real->clCreateBuffer(context, CL_MEM_USE_HOST_PTR, size, bytes, code);
    pthread_mutex_lock(&mutex);
    LIST_INSERT_HEAD(&imports, made, link);
    pthread_mutex_unlock(&mutex);
    return made->buffer;
}

static import *find(const void *object)
{
    import *found = LIST_FIRST(&imports);
    while (found && found->buffer != object)
        found = LIST_NEXT(found, link);
    return found;
}

bool is_import(cl_mem buffer)
{
    pthread_mutex_lock(&mutex);
    const bool is_found = find(buffer) != NULL;
    pthread_mutex_unlock(&mutex);
    return is_found;
}

void forget_import(const void *object)
{
    pthread_mutex_lock(&mutex);
    import *found = find(object);
    if (found) {
        LIST_REMOVE(found, link);
        munmap(found->mapping, found->mapped_bytes);
        free(found);
    }
    pthread_mutex_unlock(&mutex);
}
