#include "cli/measuring/frame_set.h"

#include "cli/signals.h"
#include "inspect/filter_facts.h"

#include <stdlib.h>
#include <string.h>

/* The temperature and signals are checked between rounds, and the queue drains at each. */
static const double ROUND_SECONDS = 0.1;

/* Ramps, hard edges and noise, so that results range from flat to saturated. */
static void draw_picture(uint8_t *pixels, size_t stride, int height, unsigned seed)
{
    uint32_t noise = 2463534242U + seed;
    for (size_t y = 0; y < (size_t)height; y++) {
        for (size_t x = 0; x < stride; x++) {
            noise = noise * 1664525 + 1013904223;
            const size_t ramp = (x + 2 * y) / 8 + 29 * (size_t)seed;
            const size_t square = ((x + seed) / 23 + y / 17) % 2 * 96;
            pixels[y * stride + x] = (uint8_t)(ramp + square + (noise >> 27));
        }
    }
}

static ep_status add_picture(frame_set *set, ep_frame *frame, ep_error *error)
{
    const int i = set->count++;
    set->frames[i] = frame;
    set->stride = frame->stride;
    set->plane_bytes = frame->stride * (size_t)frame->height;
    set->inputs[i] = malloc(set->plane_bytes);
    set->expected[i] = malloc(set->plane_bytes);
    if (!set->inputs[i] || !set->expected[i])
        return ep_out_of_memory(error);
    draw_picture(set->inputs[i], frame->stride, frame->height, (unsigned)i);
    memcpy(frame->input, set->inputs[i], set->plane_bytes);
    return ep_expected_output(frame, set->expected[i], error);
}

ep_image frame_set_image(const frame_set *set, const uint8_t *pixels)
{
    return ep_image_of(set->format, set->width, set->height, pixels, (ptrdiff_t)set->stride);
}

ep_status frame_set_take(const frame_set *set, ep_frame **frame, ep_error *error)
{
    const ep_image pooled = frame_set_image(set, NULL);
    return ep_acquire_image(set->context, &pooled, &pooled, 0, 0, frame, error);
}

ep_status frame_set_open(frame_set *set, ep_context *context, bool is_colour, int width, int height,
                         int most, ep_error *error)
{
    *set = (frame_set){.context = context,
                       .format = is_colour ? EP_FORMAT_3_CHANNELS : EP_FORMAT_GREY,
                       .width = width,
                       .height = height,
                       .row_bytes = (size_t)width * (is_colour ? 3 : 1)};
    ep_keep_inputs(context);
    while (set->count < most) {
        ep_frame *frame;
        const ep_status status = frame_set_take(set, &frame, error);
        if (status != EP_OK)
            return status == EP_TIMEOUT && set->count > 0 ? EP_OK : status;
        EP_TRY(add_picture(set, frame, error));
    }
    return EP_OK;
}

ep_status frame_set_open_sized(frame_set *set, ep_context *context, const options *options,
                               ep_error *error)
{
    const video_layout *size = &options->video;
    return frame_set_open(set, context, options->params.color, size->width ? size->width : 1920,
                          size->width ? size->height : 1080, MAX_SET, error);
}

void frame_set_release(frame_set *set)
{
    for (int i = 0; i < set->count; i++) {
        if (set->frames[i])
            ep_release(set->context, set->frames[i]);
        set->frames[i] = NULL;
    }
}

ep_status frame_set_acquire(frame_set *set, ep_error *error)
{
    for (int i = 0; i < set->count; i++) {
        const ep_status status = frame_set_take(set, &set->frames[i], error);
        /* Another variant's frames may be larger. */
        if (status == EP_TIMEOUT && i > 0) {
            set->count = i;
            break;
        }
        EP_TRY(status);
        memcpy(set->frames[i]->input, set->inputs[i], set->plane_bytes);
    }
    return EP_OK;
}

void frame_set_close(frame_set *set)
{
    frame_set_release(set);
    for (int i = 0; i < MAX_SET; i++) {
        free(set->inputs[i]);
        free(set->expected[i]);
    }
}

bool frame_set_is_on_opencl(const frame_set *set)
{
    ep_info info;
    ep_get_info(set->context, &info);
    return strcmp(info.backend, "opencl") == 0;
}

/* The textbook's floats round a few pixels the other way, and it knows only one border rule. */
static ep_status check_roughly(const frame_set *set, int index, const ep_frame *frame,
                               ep_error *error)
{
    const int margin = ep_frame_blur_radius(frame) + 1;
    size_t differing = 0, total = 0;
    for (int y = margin; y < frame->height - margin; y++) {
        for (int x = margin; x < frame->width - margin; x++, total++) {
            const size_t at = (size_t)y * frame->stride + (size_t)x;
            differing += frame->output[at] != set->expected[index][at];
        }
    }
    if (differing > 8 + total / 100)
        return ep_fail(error, EP_ERROR_DEVICE, "wrong pixels: %zu of the baseline's %zu", differing,
                       total);
    return EP_OK;
}

ep_status frame_set_compare(const frame_set *set, const uint8_t *output, const uint8_t *expected,
                            ep_error *error)
{
    for (int y = 0; y < set->height; y++) {
        const size_t row = (size_t)y * set->stride;
        if (memcmp(output + row, expected + row, set->row_bytes) != 0)
            return ep_fail(error, EP_ERROR_DEVICE, "wrong pixels in row %d of a %dx%d frame", y,
                           set->width, set->height);
    }
    return EP_OK;
}

ep_status frame_set_check(const frame_set *set, int index, const ep_frame *frame, ep_task task,
                          ep_error *error)
{
    if (task == EP_TASK_TEXTBOOK)
        return check_roughly(set, index, frame, error);
    const uint8_t *expected = task == EP_TASK_COPY ? set->inputs[index] : set->expected[index];
    return frame_set_compare(set, frame->output, expected, error);
}

static ep_status run_once_each(frame_set *set, ep_task task, ep_error *error)
{
    double seconds;
    return ep_time_resident(set->context, set->frames, set->count, task, set->count, &seconds,
                            error);
}

static ep_status check_all(const frame_set *set, ep_task task, ep_error *error)
{
    for (int i = 0; i < set->count; i++)
        EP_TRY(frame_set_check(set, i, set->frames[i], task, error));
    return EP_OK;
}

ep_status frame_set_verify(frame_set *set, ep_task task, ep_error *error)
{
    EP_TRY(run_once_each(set, task == EP_TASK_COPY ? EP_TASK_FILTER : EP_TASK_COPY, error));
    EP_TRY(run_once_each(set, task, error));
    return check_all(set, task, error);
}

ep_status frame_set_time(frame_set *set, ep_task task, int frames, double seconds, timing *timing,
                         ep_error *error)
{
    double took;
    EP_TRY(frame_set_verify(set, task, error));
    /* This round is not counted: it only says how many launches fill one. */
    int launches = set->count;
    EP_TRY(ep_time_resident(set->context, set->frames, set->count, task, launches, &took, error));
    const int most = frames ? (int)ep_divide_up((size_t)frames, (size_t)turns_for(frames)) : 0;
    stopwatch watch = {0};
    while (frames ? watch.frames < (uint64_t)frames : watch.seconds < seconds) {
        if (signals_caught())
            return ep_fail(error, EP_CANCELLED, "cancelled");
        const double fitting = EP_MIN(ROUND_SECONDS, seconds) / took * launches;
        launches = (int)EP_MAX(set->count, EP_MIN(fitting, 20000));
        if (frames)
            launches = EP_MIN(EP_MIN(launches, most), frames - (int)watch.frames);
        stopwatch_start(&watch);
        EP_TRY(
            ep_time_resident(set->context, set->frames, set->count, task, launches, &took, error));
        stopwatch_stop(&watch, (uint64_t)launches, took);
    }
    *timing = stopwatch_read(&watch);
    return check_all(set, task, error);
}
