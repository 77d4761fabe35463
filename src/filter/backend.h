/* What the pipeline asks of anything that can run a plan. */
#ifndef EP_FILTER_BACKEND_H
#define EP_FILTER_BACKEND_H

#include "base/error.h"

/* Rows are padded to this, so vector code may run past a row's last pixel. */
enum {
    EP_ROW_ALIGNMENT = 64
};

typedef struct ep_geometry {
    int width, height;
    size_t stride;
} ep_geometry;

static inline size_t ep_plane_bytes(ep_geometry geometry)
{
    return geometry.stride * (size_t)geometry.height;
}

/* One frame's planes. A back end puts this first in a struct of its own. */
typedef struct ep_buffer {
    ep_geometry geometry;    /* of the frame now in it, which may be smaller than the buffer */
    uint8_t *input, *output; /* host addresses; they may change on every trip to the device */
} ep_buffer;

typedef enum ep_task {
    EP_TASK_FRAME, /* the filter, with each command's outcome checked by wait() */
    /* For benchmarks, which launch a buffer many times over and check its pixels themselves: */
    EP_TASK_FILTER,
    EP_TASK_COPY,     /* the floor */
    EP_TASK_TEXTBOOK, /* the baseline, on OpenCL */
} ep_task;

typedef struct ep_backend ep_backend;

/*
 * A frame's trip is send, launch, fetch, wait; only the last blocks. One thread at a time makes
 * the first three calls. The others may come from any thread.
 */
typedef struct ep_backend_calls {
    /* The memory that a buffer made for this geometry takes. */
    uint64_t (*cost)(const ep_backend *backend, ep_geometry geometry);
    /* Whether a buffer made for one geometry can hold another. */
    bool (*holds)(const ep_backend *backend, ep_geometry made_for, ep_geometry wanted);
    ep_status (*create)(ep_backend *backend, ep_geometry geometry, ep_buffer **buffer,
                        ep_error *error);
    void (*destroy)(ep_backend *backend, ep_buffer *buffer);

    ep_status (*send)(ep_backend *backend, ep_buffer *buffer, ep_error *error);
    ep_status (*launch)(ep_backend *backend, ep_buffer *buffer, ep_task task, ep_error *error);
    ep_status (*fetch)(ep_backend *backend, ep_buffer *buffer, ep_error *error);
    ep_status (*wait)(ep_backend *backend, ep_buffer *buffer, ep_error *error);

    /* For benchmarks: waits for everything that was sent or launched. */
    ep_status (*settle)(ep_backend *backend, ep_error *error);
    void (*close)(ep_backend *backend);
} ep_backend_calls;

/* A back end puts this first in a struct of its own. */
struct ep_backend {
    const ep_backend_calls *calls;
    const char *name, *kind, *type, *variant, *kernel_origin, *kernel_reason; /* as in ep_info */
    uint64_t memory_bytes; /* the most that the device can hold */
};

#endif
