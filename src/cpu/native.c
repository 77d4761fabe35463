#include "cpu/native.h"

#include "base/pages.h"
#include "base/threads.h"
#include "base/wait.h"
#include "cpu/band.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

/*
 * Threads take bands one at a time from the oldest frame, so a big core simply takes more of them
 * than a little one. Each band blurs two rows twice, which sets how thin it is worth making them.
 */
enum {
    BAND_PIXELS = 1 << 17,
    MIN_BAND_ROWS = 64,
};

typedef struct native_buffer {
    ep_buffer base;
    size_t plane_bytes; /* as allocated */
    ep_task task;
    int next_row;  /* the first that no thread has taken */
    int rows_left; /* not yet finished */
    TAILQ_ENTRY(native_buffer) link;
} native_buffer;

typedef struct worker {
    ep_band_scratch scratch;
    struct native *owner;
    pthread_t thread;
} worker;

typedef struct native {
    ep_backend base;
    ep_plan plan;
    const ep_row_kernels *kernels;
    char name[64];
    worker *workers;
    int worker_count;

    ep_monitor monitor; /* guards the rest, and the progress of every buffer */
    pthread_cond_t frame_done;
    TAILQ_HEAD(, native_buffer) waiting;
    int frames_left;
    bool closing;
} native;

static void run_band(worker *worker, const native_buffer *buffer, int first_row, int end_row)
{
    const ep_buffer *planes = &buffer->base;
    const size_t stride = planes->geometry.stride, offset = (size_t)first_row * stride;
    if (buffer->task == EP_TASK_COPY)
        memcpy(planes->output + offset, planes->input + offset,
               (size_t)(end_row - first_row) * stride);
    else
        ep_filter_band(&worker->owner->plan, worker->owner->kernels, planes, first_row, end_row,
                       &worker->scratch);
}

/* Called inside the monitor, which it leaves for the work itself. */
static void take_band(worker *worker, native_buffer *buffer)
{
    native *self = worker->owner;
    const ep_geometry frame = buffer->base.geometry;
    const int first_row = buffer->next_row;
    const int rows = EP_MAX(MIN_BAND_ROWS, BAND_PIXELS / frame.width);
    const int end_row = EP_MIN(first_row + rows, frame.height);
    buffer->next_row = end_row;
    if (end_row == frame.height)
        TAILQ_REMOVE(&self->waiting, buffer, link);

    ep_monitor_leave(&self->monitor);
    run_band(worker, buffer, first_row, end_row);
    ep_monitor_enter(&self->monitor);

    buffer->rows_left -= end_row - first_row;
    if (buffer->rows_left == 0) {
        self->frames_left--;
        pthread_cond_broadcast(&self->frame_done);
    }
}

static void *work(void *argument)
{
    worker *worker = argument;
    native *self = worker->owner;
    ep_monitor_enter(&self->monitor);
    while (!self->closing) {
        if (TAILQ_EMPTY(&self->waiting))
            ep_monitor_wait(&self->monitor);
        else
            take_band(worker, TAILQ_FIRST(&self->waiting));
    }
    ep_monitor_leave(&self->monitor);
    return NULL;
}

static uint64_t buffer_cost(const ep_backend *backend, ep_geometry geometry)
{
    (void)backend;
    return 2 * (uint64_t)ep_plane_bytes(geometry);
}

static bool buffer_holds(const ep_backend *backend, ep_geometry made_for, ep_geometry wanted)
{
    return buffer_cost(backend, wanted) <= buffer_cost(backend, made_for);
}

static void destroy_buffer(ep_backend *backend, ep_buffer *buffer)
{
    (void)backend;
    const size_t bytes = ((native_buffer *)buffer)->plane_bytes;
    ep_pages_free(buffer->input, bytes);
    ep_pages_free(buffer->output, bytes);
    free(buffer);
}

static ep_status create_buffer(ep_backend *backend, ep_geometry geometry, ep_buffer **created,
                               ep_error *error)
{
    native_buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer)
        return ep_out_of_memory(error);
    buffer->plane_bytes = ep_plane_bytes(geometry);
    buffer->base.input = ep_pages_alloc(EP_ROW_ALIGNMENT, buffer->plane_bytes);
    buffer->base.output = ep_pages_alloc(EP_ROW_ALIGNMENT, buffer->plane_bytes);
    if (!buffer->base.input || !buffer->base.output) {
        destroy_buffer(backend, &buffer->base);
        return ep_out_of_memory(error);
    }
    *created = &buffer->base;
    return EP_OK;
}

static ep_status stay_in_place(ep_backend *backend, ep_buffer *buffer, ep_error *error)
{
    (void)backend, (void)buffer, (void)error;
    return EP_OK;
}

static ep_status wait_for(ep_backend *backend, ep_buffer *buffer, ep_error *error)
{
    (void)error;
    native *self = (native *)backend;
    ep_monitor_enter(&self->monitor);
    while (((native_buffer *)buffer)->rows_left > 0)
        pthread_cond_wait(&self->frame_done, &self->monitor.mutex);
    ep_monitor_leave(&self->monitor);
    return EP_OK;
}

static ep_status launch(ep_backend *backend, ep_buffer *planes, ep_task task, ep_error *error)
{
    native *self = (native *)backend;
    native_buffer *buffer = (native_buffer *)planes;
    /* A benchmark launches a buffer again without waiting for it. */
    EP_TRY(wait_for(backend, planes, error));
    ep_monitor_enter(&self->monitor);
    buffer->task = task;
    buffer->next_row = 0;
    buffer->rows_left = planes->geometry.height;
    self->frames_left++;
    TAILQ_INSERT_TAIL(&self->waiting, buffer, link);
    ep_monitor_notify(&self->monitor);
    ep_monitor_leave(&self->monitor);
    return EP_OK;
}

static ep_status settle(ep_backend *backend, ep_error *error)
{
    (void)error;
    native *self = (native *)backend;
    ep_monitor_enter(&self->monitor);
    while (self->frames_left > 0)
        pthread_cond_wait(&self->frame_done, &self->monitor.mutex);
    ep_monitor_leave(&self->monitor);
    return EP_OK;
}

static void close_native(ep_backend *backend)
{
    native *self = (native *)backend;
    ep_monitor_enter(&self->monitor);
    self->closing = true;
    ep_monitor_notify(&self->monitor);
    ep_monitor_leave(&self->monitor);
    for (int i = 0; i < self->worker_count; i++)
        pthread_join(self->workers[i].thread, NULL);
    pthread_cond_destroy(&self->frame_done);
    ep_monitor_destroy(&self->monitor);
    free(self->workers);
    free(self);
}

static const ep_backend_calls CALLS = {
    .cost = buffer_cost,
    .holds = buffer_holds,
    .create = create_buffer,
    .destroy = destroy_buffer,
    .send = stay_in_place,
    .launch = launch,
    .fetch = stay_in_place,
    .wait = wait_for,
    .settle = settle,
    .close = close_native,
};

static ep_status start_workers(native *self, int count, ep_error *error)
{
    self->workers = aligned_alloc(_Alignof(worker), (size_t)count * sizeof(worker));
    if (!self->workers)
        return ep_out_of_memory(error);
    for (; self->worker_count < count; self->worker_count++) {
        worker *worker = &self->workers[self->worker_count];
        worker->owner = self;
        EP_TRY(ep_small_thread_start(&worker->thread, work, worker, error));
    }
    return EP_OK;
}

static ep_status open_team(const ep_plan *plan, int threads, int *started, ep_backend **backend,
                           ep_error *error)
{
    native *self = calloc(1, sizeof *self);
    if (!self)
        return ep_out_of_memory(error);
    const ep_row_kernels *kernels = ep_row_kernels_at(0);
    snprintf(self->name, sizeof self->name, "native CPU (%s, %d thread%s)", kernels->name, threads,
             threads == 1 ? "" : "s");
    self->base = (ep_backend){.calls = &CALLS,
                              .name = self->name,
                              .kind = "cpu",
                              .type = "cpu",
                              .variant = kernels->name,
                              .kernel_reason = "",
                              .memory_bytes = UINT64_MAX};
    self->plan = *plan;
    self->kernels = kernels;
    ep_monitor_init(&self->monitor);
    pthread_cond_init(&self->frame_done, NULL);
    TAILQ_INIT(&self->waiting);

    const ep_status status = start_workers(self, threads, error);
    *started = self->worker_count;
    if (status == EP_OK)
        *backend = &self->base;
    else
        close_native(&self->base);
    return status;
}

ep_status ep_native_open(const ep_plan *plan, int *threads, ep_backend **backend, ep_error *error)
{
    for (;;) {
        int started = 0;
        const ep_status status = open_team(plan, *threads, &started, backend, error);
        if (status == EP_OK || started == 0)
            return status;
        /* Taking every thread that there is would leave none for the rest of the process. */
        *threads = EP_MAX(started / 3, 1);
    }
}

void ep_native_use(ep_backend *backend, const ep_row_kernels *kernels)
{
    ((native *)backend)->kernels = kernels;
}
