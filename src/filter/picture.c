#include "filter/picture.h"

#include "filter/dmabuf.h"

#include <stdlib.h>
#include <string.h>

typedef struct layout {
    int pixel_bytes[EP_MAX_PLANES];   /* 0 past the last plane */
    bool halves_width, halves_height; /* in every plane but the first */
} layout;

static const layout LAYOUTS[] = {
    [EP_FORMAT_GREY] = {{1}, false, false},         [EP_FORMAT_2_CHANNELS] = {{2}, false, false},
    [EP_FORMAT_3_CHANNELS] = {{3}, false, false},   [EP_FORMAT_4_CHANNELS] = {{4}, false, false},
    [EP_FORMAT_NV12] = {{1, 2}, true, true},        [EP_FORMAT_NV16] = {{1, 2}, true, false},
    [EP_FORMAT_NV24] = {{1, 2}, false, false},      [EP_FORMAT_I420] = {{1, 1, 1}, true, true},
    [EP_FORMAT_I422] = {{1, 1, 1}, true, false},    [EP_FORMAT_I444] = {{1, 1, 1}, false, false},
    [EP_FORMAT_GRADIENTS] = {{2, 2}, false, false},
};

ep_picture ep_picture_shape(ep_format format, int width, int height)
{
    ep_picture shape = {0};
    if ((unsigned)format >= EP_COUNT(LAYOUTS))
        return shape;
    const layout *layout = &LAYOUTS[format];
    for (int i = 0; i < EP_MAX_PLANES && layout->pixel_bytes[i]; i++)
        shape.planes[shape.plane_count++] =
            (ep_view){.width = i > 0 && layout->halves_width ? (width + 1) / 2 : width,
                      .height = i > 0 && layout->halves_height ? (height + 1) / 2 : height,
                      .pixel_bytes = layout->pixel_bytes[i]};
    return shape;
}

ep_picture ep_picture_packed(const ep_picture *shape)
{
    ep_picture packed = *shape;
    packed.packed_bytes = 0;
    for (int i = 0; i < packed.plane_count; i++) {
        ep_view *plane = &packed.planes[i];
        const size_t stride = ep_padded_row_bytes(plane);
        plane->pixels = NULL;
        plane->memory = NULL;
        plane->stride = (ptrdiff_t)stride;
        plane->offset = packed.packed_bytes;
        packed.packed_bytes += stride * (size_t)plane->height;
    }
    return packed;
}

void ep_picture_place(ep_picture *picture, uint8_t *block)
{
    for (int i = 0; picture->packed_bytes && i < picture->plane_count; i++)
        picture->planes[i].pixels = block + picture->planes[i].offset;
}

void ep_picture_copy(const ep_picture *to, const ep_picture *from)
{
    for (int i = 0; i < from->plane_count; i++) {
        const ep_view *plane = &from->planes[i];
        for (int y = 0; y < plane->height; y++)
            memcpy(ep_row(&to->planes[i], y), ep_row(plane, y), ep_row_bytes(plane));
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

bool ep_views_overlap(const ep_view *a, const ep_view *b)
{
    const bool is_ordered = lowest_address(a) <= lowest_address(b);
    const ep_view *low = is_ordered ? a : b, *high = is_ordered ? b : a;
    if (end_address(low) <= lowest_address(high))
        return false;
    const size_t pitch = (size_t)labs(low->stride);
    if (pitch != (size_t)labs(high->stride))
        return true;
    /* Regions side by side: the rows of one fit into the gaps between those of the other. */
    const size_t column = (lowest_address(high) - lowest_address(low)) % pitch;
    return column < ep_row_bytes(low) || column + ep_row_bytes(high) > pitch;
}

/* A dma-buf that was imported twice has two addresses. */
static ep_view in_mapping_of(const ep_view *other, ep_view view)
{
    if (view.memory && other->memory && view.memory->inode == other->memory->inode &&
        view.memory->size == other->memory->size)
        view.pixels = other->memory->bytes + view.offset;
    return view;
}

bool ep_pictures_overlap(const ep_picture *a, const ep_picture *b)
{
    for (int i = 0; i < a->plane_count; i++)
        for (int k = 0; k < b->plane_count; k++) {
            const ep_view beside = in_mapping_of(&a->planes[i], b->planes[k]);
            if (ep_views_overlap(&a->planes[i], &beside))
                return true;
        }
    return false;
}
