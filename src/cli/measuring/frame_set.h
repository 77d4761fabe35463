/* Pooled frames that hold different pictures, with the output that each must give. */
#ifndef EP_CLI_MEASURING_FRAME_SET_H
#define EP_CLI_MEASURING_FRAME_SET_H

#include "cli/measuring/stopwatch.h"
#include "cli/options.h"
#include "inspect/measure.h"

enum {
    MAX_SET = 8
};

/* A usage error for the commands that time a set. */
#define FRAME_SET_HAS_NO_OVERLAY                                                                   \
    "an overlay cannot be timed on these grey frames; leave --overlay out, since Canny's kernels " \
    "and tuning are the same without it"

typedef struct frame_set {
    ep_context *context;
    ep_format format;
    int width, height, count;
    size_t row_bytes, stride, plane_bytes;
    ep_frame *frames[MAX_SET];
    uint8_t *inputs[MAX_SET], *expected[MAX_SET]; /* with the frames' stride */
} frame_set;

/* Acquires up to `most` grey or RGB frames, as the pool allows. Close the set even on failure. */
ep_status frame_set_open(frame_set *set, ep_context *context, bool is_colour, int width, int height,
                         int most, ep_error *error);

/* The same at the user's size, or at 1080p. */
ep_status frame_set_open_sized(frame_set *set, ep_context *context, const options *options,
                               ep_error *error);

void frame_set_close(frame_set *set);

bool frame_set_is_on_opencl(const frame_set *set);

/* Describes pixels that are laid out as the frames' are. With NULL, it asks for the pool's. */
ep_image frame_set_image(const frame_set *set, const uint8_t *pixels);

/* Another frame of the same kind, if the pool has room for it now. */
ep_status frame_set_take(const frame_set *set, ep_frame **frame, ep_error *error);

/* Between these two the frames are in the pool; the second fills them again. */
void frame_set_release(frame_set *set);
ep_status frame_set_acquire(frame_set *set, ep_error *error);

/* Compares two outputs that are laid out as the frames' are. */
ep_status frame_set_compare(const frame_set *set, const uint8_t *output, const uint8_t *expected,
                            ep_error *error);

/* Compares a frame's output with what picture `index` should give. */
ep_status frame_set_check(const frame_set *set, int index, const ep_frame *frame, ep_task task,
                          ep_error *error);

/* Spoils the outputs, runs a task once on each resident frame, and checks them all. */
ep_status frame_set_verify(frame_set *set, ep_task task, ep_error *error);

/*
 * Times a task on the resident frames: `frames` of them or, if that is 0, for `seconds`. The CPU
 * time also covers each turn's sending and fetching of them.
 */
ep_status frame_set_time(frame_set *set, ep_task task, int frames, double seconds, timing *timing,
                         ep_error *error);

#endif
