/* The header of a Y4M stream. */
#ifndef EP_IMAGE_Y4M_H
#define EP_IMAGE_Y4M_H

#include "image/video.h"

enum {
    Y4M_LINE_SIZE = 1024
};

#define Y4M_MAGIC "YUV4MPEG2"

/* Completes the layout from a stream's first line, and writes the output's. */
ep_status y4m_parse_header(const char *line, video_layout *layout,
                           char output_header[Y4M_LINE_SIZE], ep_error *error);

/* Whether a stream's first line says that edgepipe wrote it. */
bool y4m_has_own_tag(const char *start);

#endif
