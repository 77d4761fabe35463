#include "filter/view.h"

#include "filter/dmabuf.h"

#include <stdlib.h>
#include <string.h>

typedef struct layout {
    int pixel_bytes[EP_MAX_PLANES];   /* 0 past the last plane */
    bool halves_width, halves_height; /* in every plane but the first */
    int group;                        /* the image's pixels to one of the first plane's */
    ep_packing packing;
} layout;

/* clang-format off */
static const layout LAYOUTS[] = {
    [EP_FORMAT_GREY] =       {{1},       false, false, 1, {1, 0}},
    [EP_FORMAT_2_CHANNELS] = {{2},       false, false, 1, {0, 0}},
    [EP_FORMAT_3_CHANNELS] = {{3},       false, false, 1, {0, 0}},
    [EP_FORMAT_4_CHANNELS] = {{4},       false, false, 1, {0, 0}},
    [EP_FORMAT_NV12] =       {{1, 2},    true,  true,  1, {1, 0}},
    [EP_FORMAT_NV16] =       {{1, 2},    true,  false, 1, {1, 0}},
    [EP_FORMAT_NV24] =       {{1, 2},    false, false, 1, {1, 0}},
    [EP_FORMAT_I420] =       {{1, 1, 1}, true,  true,  1, {1, 0}},
    [EP_FORMAT_I422] =       {{1, 1, 1}, true,  false, 1, {1, 0}},
    [EP_FORMAT_I444] =       {{1, 1, 1}, false, false, 1, {1, 0}},
    [EP_FORMAT_GRADIENTS] =  {{2, 2},    false, false, 1, {0, 0}},
    [EP_FORMAT_NONE] =       {{0},       false, false, 1, {0, 0}},
    [EP_FORMAT_NV21] =       {{1, 2},    true,  true,  1, {1, 0}},
    [EP_FORMAT_RGB] =        {{3},       false, false, 1, {3, 0}},
    [EP_FORMAT_BGR] =        {{3},       false, false, 1, {3, 2}},
    [EP_FORMAT_RGBA] =       {{4},       false, false, 1, {4, 0}},
    [EP_FORMAT_BGRA] =       {{4},       false, false, 1, {4, 2}},
    [EP_FORMAT_YUYV] =       {{4},       false, false, 2, {2, 0}},
    [EP_FORMAT_UYVY] =       {{4},       false, false, 2, {2, 1}},
    [EP_FORMAT_GREY16] =     {{2},       false, false, 1, {2, 1}},
    [EP_FORMAT_P010] =       {{2},       false, false, 1, {2, 1}},
    [EP_FORMAT_NV15] =       {{5},       false, false, 4, {EP_PACKED_TENS, 0}},
};
/* clang-format on */

ep_packing ep_packing_of(ep_format format)
{
    return LAYOUTS[format].packing;
}

int ep_plane_count(const ep_image *image)
{
    if ((unsigned)image->format >= EP_COUNT(LAYOUTS))
        return 0;
    int count = 0;
    while (count < EP_MAX_PLANES && LAYOUTS[image->format].pixel_bytes[count])
        count++;
    return count;
}

ep_view ep_view_of(const ep_image *image, int plane)
{
    const layout *layout = &LAYOUTS[image->format];
    const ep_plane *where = &image->planes[plane];
    uint8_t *start = where->memory ? where->memory->bytes : where->data;
    const int width = (image->width + layout->group - 1) / layout->group, height = image->height;
    return (ep_view){.pixels = start ? start + where->offset : NULL,
                     .stride = where->stride,
                     .width = plane > 0 && layout->halves_width ? (width + 1) / 2 : width,
                     .height = plane > 0 && layout->halves_height ? (height + 1) / 2 : height,
                     .pixel_bytes = layout->pixel_bytes[plane],
                     .offset = where->offset,
                     .memory = where->memory};
}

size_t ep_image_pack(ep_image *image)
{
    size_t bytes = 0;
    for (int i = 0; i < ep_plane_count(image); i++) {
        image->planes[i] = (ep_plane){.offset = bytes};
        const ep_view plane = ep_view_of(image, i);
        image->planes[i].stride = (ptrdiff_t)ep_padded_row_bytes(&plane);
        bytes += ep_padded_row_bytes(&plane) * (size_t)plane.height;
    }
    return bytes;
}

void ep_image_place(ep_image *image, uint8_t *block)
{
    for (int i = 0; i < ep_plane_count(image); i++)
        image->planes[i].data = block;
}

void ep_image_copy(const ep_image *to, const ep_image *from)
{
    for (int i = 0; i < ep_plane_count(from); i++) {
        const ep_view target = ep_view_of(to, i), source = ep_view_of(from, i);
        for (int y = 0; y < source.height; y++)
            memcpy(ep_row(&target, y), ep_row(&source, y), ep_row_bytes(&source));
    }
}

static uintptr_t lowest_address(const ep_view *view)
{
    return (uintptr_t)ep_row(view, view->stride < 0 ? view->height - 1 : 0);
}

static uintptr_t end_address(const ep_view *view)
{
    return (uintptr_t)ep_row(view, view->stride < 0 ? 0 : view->height - 1) + ep_row_bytes(view);
}

bool ep_views_overlap(ep_view a, ep_view b)
{
    /* A dma-buf that was imported twice has two addresses. */
    if (a.memory && b.memory && a.memory->inode == b.memory->inode &&
        a.memory->size == b.memory->size)
        b.pixels = a.memory->bytes + b.offset;
    const bool is_ordered = lowest_address(&a) <= lowest_address(&b);
    const ep_view *low = is_ordered ? &a : &b, *high = is_ordered ? &b : &a;
    if (end_address(low) <= lowest_address(high))
        return false;
    const size_t pitch = (size_t)labs(low->stride);
    if (pitch != (size_t)labs(high->stride))
        return true;
    /* Regions side by side: the rows of one fit into the gaps between those of the other. */
    const size_t column = (lowest_address(high) - lowest_address(low)) % pitch;
    return column < ep_row_bytes(low) || column + ep_row_bytes(high) > pitch;
}

bool ep_images_overlap(const ep_image *a, const ep_image *b)
{
    for (int i = 0; i < ep_plane_count(a); i++)
        for (int k = 0; k < ep_plane_count(b); k++)
            if (ep_views_overlap(ep_view_of(a, i), ep_view_of(b, k)))
                return true;
    return false;
}
