/* Inputs and outputs that a caller would bring: plain memory, or dma-bufs from a heap. */
#ifndef EP_CLI_MEASURING_OWN_FRAMES_H
#define EP_CLI_MEASURING_OWN_FRAMES_H

#include "cli/measuring/frame_set.h"

enum {
    NO_HEAP = -1
};

typedef struct own_buffer {
    ep_image image;
    uint8_t *bytes;
    int descriptor; /* -1 for plain memory */
} own_buffer;

typedef struct own_frames {
    const frame_set *set;
    int count;
    own_buffer inputs[MAX_SET], outputs[MAX_SET];
} own_frames;

/* Opens the system heap, or leaves NO_HEAP. The caller closes it. */
ep_status open_heap(const char *sysfs_root, int *heap, ep_error *error);

/* A pair for each of the set's pictures, imported by its context. Close them even on failure. */
ep_status own_frames_open(own_frames *frames, const frame_set *set, int heap, ep_error *error);
void own_frames_close(own_frames *frames);

/* Puts a picture into a pair's input, and wrong pixels into its output. */
ep_status own_frames_fill(const own_frames *frames, int pair, int picture, ep_error *error);
ep_status own_frames_check(const own_frames *frames, int pair, int picture, ep_error *error);

#endif
