/* Finds the planes in a buffer, by its video meta and crop meta, and imports or maps them. */
#ifndef EP_GSTREAMER_BUFFER_H
#define EP_GSTREAMER_BUFFER_H

#include "gstreamer/imports.h"

#include <gst/video/video.h>

/* The caller sets the first group of fields, and zeroes the rest. */
typedef struct buffer_access {
    GstBuffer *buffer;
    const GstVideoInfo *info;
    GstMapFlags access;
    imports *imports; /* NULL maps every plane, for the element's own reading or writing */
    ep_context *context;
    bool is_for_grey; /* the chroma is not looked at */

    ep_plane planes[EP_MAX_PLANES];
    GstMapInfo maps[EP_MAX_PLANES];
} buffer_access;

/* Opens the planes from `first` to before `end`. Close it even if this fails. */
bool buffer_open(buffer_access *side, guint first, guint end, ep_error *error);
void buffer_close(buffer_access *side);

/* Opens the planes that the library needs, and describes them. */
bool buffer_open_image(buffer_access *side, ep_image *image, ep_error *error);

/* These two are for a mapped plane. */
uint8_t *buffer_row(const buffer_access *side, guint plane, int y);
size_t buffer_row_bytes(const buffer_access *side, guint plane);

/*
 * Whether the caps describe this rectangle, which is then all that gets filtered. A rectangle of
 * another size is advice to the display, and is passed on.
 */
bool buffer_is_cropped_to(const GstVideoInfo *info, const GstVideoCropMeta *crop);

/* Whether a row can start at any pixel. */
bool buffer_takes_any_crop(const GstVideoInfo *info);

#endif
