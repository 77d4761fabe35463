/* Reads video frames from a descriptor, unbuffered, so that luma lands straight in the pool. */
#ifndef EP_CLI_STREAM_SOURCE_H
#define EP_CLI_STREAM_SOURCE_H

#include "image/video.h"

#include <stdatomic.h>

enum {
    SOURCE_SPARE_BYTES = 1 << 20 /* at least the longest stride */
};

typedef struct source {
    int descriptor;
    atomic_bool is_stopped; /* any thread may set it to end a wait for input */
    bool is_y4m;
    video_layout layout;
    uint64_t frames, frame_progress; /* whole frames, and bytes of the next */
    uint8_t spare[SOURCE_SPARE_BYTES];
} source;

/* Sets the layout from a Y4M header, and gives the header for the output. */
ep_status source_read_y4m_header(source *source, char grey_header[Y4M_LINE_SIZE], ep_error *error);

/* Gives EP_END where the input ends between two frames. */
ep_status source_read_frame(source *source, const ep_frame *frame, ep_error *error);

#endif
