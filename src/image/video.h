/* How uncompressed video lays out a frame, raw or in Y4M, and which of it is filtered. */
#ifndef EP_IMAGE_VIDEO_H
#define EP_IMAGE_VIDEO_H

#include "base/error.h"

typedef struct pixel_format {
    const char *name;
    ep_format in_color; /* what the library blurs it as; grey if it cannot, or there is no colour */
    int pixel_bytes;    /* in the first plane: 1 is luma, 2 is packed 4:2:2, 3 is RGB, 4 RGBA */
    int offset;         /* of the luma, or of red, within a pixel */
    int chroma_planes;
    int chroma_bytes;                /* in a sample: 2 where U and V are interleaved */
    int chroma_columns, chroma_rows; /* the pixels to a sample each way */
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

    /* Set by video_layout_complete(): */
    ep_format filtered_as;
    bool needs_grey_rows; /* the first plane must go through video_row_to_grey() */
    int plane_count;
    video_plane planes[EP_MAX_PLANES];
} video_layout;

/* NULL if there is none. */
const pixel_format *pixel_format_named(const char *name);

/* Fills in the zeros and the planes, and checks that the rest is possible. */
ep_status video_layout_complete(video_layout *layout, ep_error *error);

/* One row of a packed format, to grey. */
void video_row_to_grey(const pixel_format *format, const uint8_t *from, uint8_t *to, int width);

enum {
    Y4M_LINE_SIZE = 1024
};

#define Y4M_MAGIC "YUV4MPEG2"

/* Completes the layout from a stream's first line and `keeps_color`, and writes the output's. */
ep_status y4m_parse_header(const char *line, video_layout *layout,
                           char output_header[Y4M_LINE_SIZE], ep_error *error);

/* Whether a stream's first line, with its newline, says that edgepipe wrote it. */
bool y4m_has_own_tag(const char *line);

#endif
