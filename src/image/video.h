/* How uncompressed video lays out a frame, raw or in Y4M. Only the luma is ever used. */
#ifndef EP_IMAGE_VIDEO_H
#define EP_IMAGE_VIDEO_H

#include "base/error.h"

typedef struct pixel_format {
    const char *name;
    int pixel_bytes; /* in the first plane: 1 is luma, 2 is packed 4:2:2, 3 is RGB, 4 RGBA */
    int offset;      /* of the luma, or of red, within a pixel */
    int chroma_planes, chroma_columns, chroma_rows; /* and the pixels to a sample each way */
} pixel_format;

/* A field that is 0 is given the value for a frame without padding. */
typedef struct video_layout {
    const pixel_format *format;
    int width, height;
    uint64_t stride, rows, frame_bytes;
} video_layout;

/* NULL if there is none. */
const pixel_format *pixel_format_named(const char *name);

/* Fills in the zeros, and checks that the rest is possible. */
ep_status video_layout_complete(video_layout *layout, ep_error *error);

/* One row of a packed format, to grey. */
void video_row_to_grey(const pixel_format *format, const uint8_t *from, uint8_t *to, int width);

enum {
    Y4M_LINE_SIZE = 1024
};

#define Y4M_MAGIC "YUV4MPEG2"

/* Reads a stream's first line, and writes that of a grey stream of the same size and rate. */
ep_status y4m_parse_header(const char *line, video_layout *layout, char grey_header[Y4M_LINE_SIZE],
                           ep_error *error);

/* Whether a stream's first line, with its newline, says that edgepipe wrote it. */
bool y4m_has_own_tag(const char *line);

#endif
