/* How uncompressed video lays out a frame, and which of it is filtered. */
#ifndef EP_IMAGE_VIDEO_H
#define EP_IMAGE_VIDEO_H

#include "image/levels.h"

typedef struct pixel_format {
    const char *name;
    ep_format in_color; /* what the library blurs it as; grey if it cannot, or there is no colour */
    int bits;           /* that a sample takes: 8, 16, or 10 with no gap between samples */
    int pixel_samples;  /* in the first plane: 1 is luma, 2 is packed 4:2:2, 3 is RGB, 4 RGBA */
    int offset;         /* of the luma, or of red, within a pixel */
    int chroma_planes;
    int chroma_samples;              /* side by side: 2 where U and V are interleaved */
    int chroma_columns, chroma_rows; /* the pixels to a sample each way */
    const char *other_names;         /* ffmpeg's, GStreamer's and V4L2's, between bars */
} pixel_format;

/* A plane that is filtered. */
typedef struct video_plane {
    uint64_t start, stride; /* in the input's frame */
    size_t row_bytes;       /* in the library and in the output */
    int height;
} video_plane;

typedef struct video_layout {
    const pixel_format *format;
    int width, height;
    uint64_t stride, rows, frame_bytes; /* 0 is given the value for a frame without padding */
    bool keeps_color;                   /* otherwise only the luma is filtered */
    bool is_blur_alone;                 /* the output's samples then have the input's range */
    bool is_limited; /* otherwise they run from 16 to 235, and not from 0 to 255 */
    window window;   /* for samples of more than 8 bits */
    int value_bits;  /* that a sample's values span; 0 is all that it takes */

    /* Set by video_layout_complete(): */
    ep_format filtered_as;
    int sample_bits;       /* that a sample takes */
    bool needs_conversion; /* rows must go through video_convert_row() */
    int plane_count;
    video_plane planes[EP_MAX_PLANES];
} video_layout;

/* NULL if there is none. */
const pixel_format *pixel_format_named(const char *name);

/* Fills in the zeros and the planes, and checks that the rest is possible. */
ep_status video_layout_complete(video_layout *layout, ep_error *error);

/* Makes `count` bytes of grey, or of chroma. Deep samples give their top eight bits. */
void video_convert_row(const video_layout *layout, const uint8_t *from, uint8_t *to, size_t count);

/* Gives `count` deep samples whole. */
void video_unpack_row(const video_layout *layout, const uint8_t *from, uint16_t *to, size_t count);

/* Whether --color can blur the format. */
bool pixel_format_keeps_color(const pixel_format *format);

#endif
