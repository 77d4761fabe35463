/* An image's planes one at a time: their sizes, and where their rows lie. */
#ifndef EP_FILTER_VIEW_H
#define EP_FILTER_VIEW_H

#include "base/common.h"
#include "edgepipe.h"

/* The library pads the rows of its own memory to this many pixels, which OpenCL kernels rely on. */
enum {
    EP_ROW_ALIGNMENT = 64
};

typedef struct ep_view {
    uint8_t *pixels;  /* the first row; NULL if the plane has no memory yet */
    ptrdiff_t stride; /* negative where rows run upward in memory */
    int width, height;
    int pixel_bytes;   /* an input has a channel for each */
    size_t offset;     /* of the first row within a packed image's block, or within `memory` */
    ep_memory *memory; /* NULL unless the pixels lie in a dma-buf */
} ep_view;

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

/* Whether the caller leaves it to the pool to provide the image's memory. */
static inline bool ep_is_pooled(const ep_image *image)
{
    return !image->planes[0].data && !image->planes[0].memory;
}

/* 0 if its format is unknown. */
int ep_plane_count(const ep_image *image);

ep_view ep_view_of(const ep_image *image, int plane);

/* Lays the planes out anew in one block, with aligned rows, and gives the size of that block. */
size_t ep_image_pack(ep_image *image);

/* Points a packed image at its block. */
void ep_image_place(ep_image *image, uint8_t *block);

/* The two must have the same format and size. */
void ep_image_copy(const ep_image *to, const ep_image *from);

/* Whether the two may share a byte. It is exact for regions of one image. */
bool ep_views_overlap(ep_view a, ep_view b);
bool ep_images_overlap(const ep_image *a, const ep_image *b);

#endif
