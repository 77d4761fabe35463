/* Reads video frames from a descriptor, unbuffered, so that planes land straight in the pool. */
#ifndef EP_CLI_STREAM_SOURCE_H
#define EP_CLI_STREAM_SOURCE_H

#include "image/y4m.h"

#include <stdatomic.h>

enum {
    SOURCE_SPARE_BYTES = 1 << 16
};

typedef struct source {
    int descriptor;
    bool is_y4m;
    video_layout layout;
    atomic_bool is_stopped; /* any thread may set it to end a wait for input */

    uint64_t frame;                    /* the number of the one being read, from 1 */
    uint64_t progress;                 /* bytes of the current line, or of the frame's pixels */
    ep_window window;                  /* the user's */
    uint8_t spare[SOURCE_SPARE_BYTES]; /* for padding */
} source;

/* Sets the layout from a Y4M header, and gives the header for the output. */
ep_status source_read_y4m_header(source *source, char output_header[Y4M_LINE_SIZE],
                                 ep_error *error);

/* What source_read_frame() will allocate. */
size_t source_scratch_bytes(const source *source);

/* EP_END if the input ends between frames. */
ep_status source_read_frame(source *source, const ep_frame *frame, ep_error *error);

#endif
