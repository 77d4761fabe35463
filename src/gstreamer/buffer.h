/* Finds the planes in a buffer, by its video meta and crop meta, and imports or maps them. */
#ifndef EP_GSTREAMER_BUFFER_H
#define EP_GSTREAMER_BUFFER_H

#include "gstreamer/imports.h"

#include <gst/video/video.h>

/* The caller sets the first group of fields, and zeroes the rest. */
typedef struct picture {
    GstBuffer *buffer;
    const GstVideoInfo *info;
    GstMapFlags access;
    imports *imports; /* NULL maps every plane, for the element's own reading or writing */
    ep_context *context;

    ep_plane planes[EP_MAX_PLANES];
    GstMapInfo maps[EP_MAX_PLANES];
} picture;

/* Opens the planes from `first` to before `end`. Close the picture even if this fails. */
bool picture_open(picture *picture, guint first, guint end, ep_error *error);
void picture_close(picture *picture);

ep_image picture_image(const picture *picture, ep_format format);

/* These two are for a mapped plane. */
uint8_t *picture_row(const picture *picture, guint plane, int y);
size_t picture_row_bytes(const picture *picture, guint plane);

/*
 * Whether the caps describe this rectangle, which is then all that gets filtered. A rectangle of
 * another size is advice to the display, and is passed on.
 */
bool picture_is_cropped_to(const GstVideoInfo *info, const GstVideoCropMeta *crop);

#endif
