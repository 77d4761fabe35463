/* Reads video frames from a descriptor, unbuffered, so that planes land straight in the pool. */
#ifndef EP_CLI_STREAM_SOURCE_H
#define EP_CLI_STREAM_SOURCE_H

#include "image/video.h"

#include <stdatomic.h>
#include <sys/types.h>

enum {
    SOURCE_SPARE_BYTES = 1 << 20 /* at least the longest stride */
};

typedef struct source {
    int descriptor;
    bool is_file; /* so that it can be read in several places at once */
    bool is_y4m;
    video_layout layout;
    atomic_bool is_stopped; /* any thread may set it to end a wait for input */
    off_t unclaimed;        /* where the rest of a file starts */
} source;

/* One thread's place in the input. */
typedef struct cursor {
    uint64_t frame; /* from 1; the caller counts */
    off_t start;    /* of the line or the pixels that it reads */
    uint64_t progress;
    uint8_t *spare; /* SOURCE_SPARE_BYTES, for padding and for rows that are not grey yet */
} cursor;

/* Reads from the descriptor's current position. */
void source_attach(source *source, int descriptor);

/* Sets the layout from a Y4M header, and gives the header for the output. */
ep_status source_read_y4m_header(source *source, char output_header[Y4M_LINE_SIZE],
                                 ep_error *error);

/*
 * One thread at a time claims the next frame, and then reads it. In a regular file, another thread
 * may claim while the first still reads. Either call gives EP_END if the input ends between frames.
 */
ep_status source_claim_frame(source *source, cursor *cursor, ep_error *error);
ep_status source_read_frame(const source *source, cursor *cursor, const ep_frame *frame,
                            ep_error *error);

#endif
