/* An image's planes one at a time: their sizes, and where their rows lie. */
#ifndef EP_FILTER_VIEW_H
#define EP_FILTER_VIEW_H

#include "base/common.h"
#include "edgepipe.h"

/* The library pads the rows of its own memory to this many pixels, which OpenCL kernels rely on. */
enum {
    EP_ROW_ALIGNMENT = 64
};

/* A plane's pixel is two of YUYV's, or four of NV15's. */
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

enum {
    EP_PACKED_TENS = 5 /* bytes, for four pixels */
};

/* Where the first plane has its grey. */
typedef struct ep_packing {
    int bytes;  /* of a pixel: 3 or 4 are colours to weigh; 0 where the format does not say */
    int offset; /* of red, or of the luma's top byte */
} ep_packing;

ep_packing ep_packing_of(ep_format format);

static inline bool ep_is_deep(ep_format format)
{
    return format >= EP_FORMAT_GREY16;
}

/* Whether a blur can treat each of its channels by itself. */
static inline bool ep_has_even_channels(ep_format format)
{
    return format < EP_FORMAT_YUYV;
}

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
