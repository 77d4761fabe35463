/* Real dma-bufs for the virtual board, from the kernel's vgem. */
#include "support/new_dmabuf.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* The kernel's drm_mode_create_dumb and drm_prime_handle, whose headers Debian keeps in libdrm. */
typedef struct dumb_buffer {
    uint32_t height, width, bits_per_pixel, flags, handle, pitch;
    uint64_t size;
} dumb_buffer;

typedef struct shared_handle {
    uint32_t handle, flags;
    int32_t descriptor;
} shared_handle;

#define CREATE_DUMB _IOWR('d', 0xb2, dumb_buffer)
#define HANDLE_TO_DESCRIPTOR _IOWR('d', 0x2d, shared_handle)

static int allocate(size_t size, uint32_t access)
{
    const int card = open("/dev/dri/card0", O_RDWR | O_CLOEXEC);
    dumb_buffer buffer = {.height = 1, .width = (uint32_t)size, .bits_per_pixel = 8};
    const int failure = ioctl(card, CREATE_DUMB, &buffer);
    shared_handle shared = {.handle = buffer.handle, .flags = access | O_CLOEXEC};
    if (failure || ioctl(card, HANDLE_TO_DESCRIPTOR, &shared) != 0) {
        perror("vgem");
        abort();
    }
    close(card);
    return shared.descriptor;
}

int new_dmabuf(size_t size)
{
    return allocate(size, O_RDWR);
}

int new_read_only_dmabuf(size_t size)
{
    return allocate(size, O_RDONLY);
}
