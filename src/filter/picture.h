/* Where pixels lie. Back ends get these views of memory, and never see a pixel format. */
#ifndef EP_FILTER_PICTURE_H
#define EP_FILTER_PICTURE_H

#include "base/common.h"
#include "edgepipe.h"

/* The library pads the rows of its own memory to this many pixels, which OpenCL kernels rely on. */
enum {
    EP_ROW_ALIGNMENT = 64
};

typedef struct ep_view {
    uint8_t *pixels;  /* the first row */
    ptrdiff_t stride; /* negative where rows run upward in memory */
    int width, height;
    int pixel_bytes;   /* an input has a channel for each */
    size_t offset;     /* of the first row within a packed picture's block, or within `memory` */
    ep_memory *memory; /* NULL unless the pixels lie in a dma-buf */
} ep_view;

typedef struct ep_picture {
    int plane_count;
    ep_view planes[EP_MAX_PLANES];
    size_t packed_bytes; /* of the one block that holds every plane; 0 in the caller's memory */
} ep_picture;

static inline uint8_t *ep_row(const ep_view *view, int y)
{
    return view->pixels + y * view->stride;
}

static inline size_t ep_row_bytes(const ep_view *view)
{
    return (size_t)view->width * (size_t)view->pixel_bytes;
}

static inline size_t ep_padded_row_bytes(const ep_view *view)
{
    return ep_round_up((size_t)view->width, EP_ROW_ALIGNMENT) * (size_t)view->pixel_bytes;
}

/* The planes of a format, with no memory. There are none if the format is unknown. */
ep_picture ep_picture_shape(ep_format format, int width, int height);

/* The same planes with aligned rows, in one block whose address ep_picture_place() sets. */
ep_picture ep_picture_packed(const ep_picture *shape);

/* Points a packed picture at its block. Any other picture stays where it is. */
void ep_picture_place(ep_picture *picture, uint8_t *block);

/* The two must have the same shape. */
void ep_picture_copy(const ep_picture *to, const ep_picture *from);

/* Whether two views may share a byte. It is exact for regions of one image. */
bool ep_views_overlap(const ep_view *a, const ep_view *b);
bool ep_pictures_overlap(const ep_picture *a, const ep_picture *b);

#endif
