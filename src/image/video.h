/* How uncompressed video lays out a frame, and which of it is filtered. */
#ifndef EP_IMAGE_VIDEO_H
#define EP_IMAGE_VIDEO_H

#include "base/error.h"

typedef struct pixel_format {
    const char *name;
    ep_format taken_as; /* by the library; grey where that takes only its luma */
    int bits;           /* that a sample takes: 8, 16, or 10 with no gap between samples */
    int pixel_samples;  /* in the first plane: 1 is luma, 2 is packed 4:2:2, 3 is RGB, 4 RGBA */
    int chroma_planes;
    int chroma_samples;              /* side by side: 2 where U and V are interleaved */
    int chroma_columns, chroma_rows; /* the pixels to a sample each way */
    const char *other_names;         /* ffmpeg's, GStreamer's and V4L2's, between bars */
} pixel_format;

/* A plane that is read. */
typedef struct video_plane {
    uint64_t start, stride; /* in the input's frame */
    size_t row_bytes, samples;
    int height;
    int index; /* among the library's planes */
} video_plane;

typedef struct video_layout {
    const pixel_format *format;
    int width, height;
    uint64_t stride, rows, frame_bytes; /* 0 is given the value for a frame without padding */
    bool keeps_color;                   /* otherwise only the luma is read, and grey comes out */
    bool is_overlay;
    bool keeps_range; /* the output's samples have the input's range, */
    bool is_limited;  /* or else run from 16 to 235, or else from 0 to 255 */
    int value_bits;   /* that the values of deep Y4M span, in samples of 16 bits; otherwise 0 */

    /* Set by video_layout_complete(): */
    ep_format taken_as;
    bool is_narrowed; /* deep colour, which the library takes only once its planes have 8 bits */
    int plane_count;
    video_plane planes[EP_MAX_PLANES];
} video_layout;

/* NULL if there is none. */
const pixel_format *pixel_format_named(const char *name);

/* Fills in the zeros and the planes, and checks that the rest is possible. */
ep_status video_layout_complete(video_layout *layout, ep_error *error);

/* Whether the output can have the format's colours. */
bool pixel_format_keeps_color(const pixel_format *format, bool is_overlay);

/* The window that gives the top eight of a deep Y4M's bits; none if those are the high byte. */
ep_window video_top_bits(const video_layout *layout);

#endif
