#include "pipeline/images.h"

#include <stdlib.h>

static ep_status check_header(const ep_image *image, const char *role, ep_error *error)
{
    if (image->struct_size != sizeof *image)
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "the %s is not from ep_image_of(), or needs a newer library", role);
    const int width = image->width, height = image->height;
    if (width < 1 || height < 1 || width > EP_MAX_SIDE || height > EP_MAX_SIDE ||
        width * height > EP_MAX_PIXELS)
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "a frame cannot be %dx%d: the limits are 1 to %d a side, and %d pixels",
                       width, height, EP_MAX_SIDE, EP_MAX_PIXELS);
    return EP_OK;
}

static ep_status locate_in_memory(const ep_plane *plane, const char *role, ep_view *view,
                                  ep_error *error)
{
    const size_t size = plane->memory->size,
                 rise = (size_t)labs(plane->stride) * (size_t)(view->height - 1);
    const size_t above = plane->stride < 0 ? rise : 0,
                 from_offset = rise - above + ep_row_bytes(view);
    if (plane->offset < above)
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "the %s's last row lies before the start of its dma-buf", role);
    if (plane->offset > size || from_offset > size - plane->offset)
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "the %s's dma-buf is too small: it has %zu bytes, and a plane needs %zu "
                       "from offset %zu",
                       role, size, from_offset, plane->offset);
    view->memory = plane->memory;
    view->offset = plane->offset;
    view->pixels = plane->memory->bytes + plane->offset;
    return EP_OK;
}

static ep_status locate(const ep_plane *plane, const char *role, ep_view *view, ep_error *error)
{
    /* Beyond this, the distance to the last row would not fit in a pointer. */
    const ptrdiff_t longest = PTRDIFF_MAX / view->height;
    if (plane->data && plane->memory)
        return ep_fail(error, EP_ERROR_ARGUMENT, "a plane of the %s has both data and memory",
                       role);
    if (!plane->data && !plane->memory)
        return ep_fail(error, EP_ERROR_ARGUMENT, "a plane of the %s is NULL", role);
    if (plane->stride < -longest || plane->stride > longest)
        return ep_fail(error, EP_ERROR_ARGUMENT, "the %s's stride, %td, is too large", role,
                       plane->stride);
    if ((size_t)labs(plane->stride) < ep_row_bytes(view))
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "the %s's stride, %td, is less than the %zu bytes of a row", role,
                       plane->stride, ep_row_bytes(view));
    view->stride = plane->stride;
    if (plane->memory)
        return locate_in_memory(plane, role, view, error);
    view->pixels = (uint8_t *)plane->data + plane->offset;
    return EP_OK;
}

static ep_status read_image(const ep_image *image, const char *role, ep_frame_side *side,
                            ep_error *error)
{
    EP_TRY(check_header(image, role, error));
    *side = (ep_frame_side){.image = *image,
                            .picture = ep_picture_shape(image->format, image->width, image->height),
                            .is_pooled = !image->planes[0].data && !image->planes[0].memory};
    if (side->picture.plane_count == 0)
        return ep_fail(error, EP_ERROR_ARGUMENT, "the %s has an unknown format", role);
    for (int i = 0; !side->is_pooled && i < side->picture.plane_count; i++)
        EP_TRY(locate(&image->planes[i], role, &side->picture.planes[i], error));
    return EP_OK;
}

static ep_status find_output_format(const ep_plan *plan, ep_format input, ep_format *output,
                                    ep_error *error)
{
    if (input == EP_FORMAT_GRADIENTS)
        return ep_fail(error, EP_ERROR_ARGUMENT, "gradients cannot be an input");
    if (input != EP_FORMAT_GREY && !ep_traits_of(plan)->keeps_colour)
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "a colour image can only be blurred, with no edges, gain or threshold; "
                       "pass its Y plane or a grey copy for those");
    *output = input == EP_FORMAT_GREY ? ep_traits_of(plan)->output : input;
    return EP_OK;
}

static bool may_overlap(ep_view a, ep_view b)
{
    return ep_pictures_overlap(&(ep_picture){.plane_count = 1, .planes = {a}},
                               &(ep_picture){.plane_count = 1, .planes = {b}});
}

/* The quick answer is exact only for equal strides, and a lone row can be given any. */
static bool share_a_byte(const ep_view *a, const ep_view *b)
{
    if (!may_overlap(*a, *b))
        return false;
    ep_view row = *b;
    row.height = 1;
    row.stride = a->stride;
    for (int y = 0; y < b->height; y++) {
        row.pixels = ep_row(b, y);
        row.offset = b->offset + (size_t)(y * b->stride);
        if (may_overlap(*a, row))
            return true;
    }
    return false;
}

static bool planes_overlap(const ep_picture *picture)
{
    for (int i = 1; i < picture->plane_count; i++)
        for (int k = 0; k < i; k++)
            if (share_a_byte(&picture->planes[k], &picture->planes[i]))
                return true;
    return false;
}

static ep_status check_output(const ep_frame_side *side, const ep_image *expected, ep_error *error)
{
    const ep_image *output = &side->image;
    if (output->format != expected->format)
        return ep_fail(error, EP_ERROR_ARGUMENT, "%s",
                       expected->format == EP_FORMAT_GRADIENTS
                           ? "gradients need an output image in EP_FORMAT_GRADIENTS"
                           : "the output must have the input's format");
    if (output->width != expected->width || output->height != expected->height)
        return ep_fail(error, EP_ERROR_ARGUMENT, "the input is %dx%d, but the output is %dx%d",
                       expected->width, expected->height, output->width, output->height);
    for (int i = 0; i < side->picture.plane_count; i++)
        if (side->picture.planes[i].memory && !side->picture.planes[i].memory->is_writable)
            return ep_fail(error, EP_ERROR_ARGUMENT,
                           "the output's dma-buf is read-only; export it with O_RDWR");
    if (!side->is_pooled && planes_overlap(&side->picture))
        return ep_fail(error, EP_ERROR_ARGUMENT, "the output's planes overlap one another");
    return EP_OK;
}

ep_status ep_read_images(const ep_plan *plan, const ep_image *input, const ep_image *output,
                         ep_frame_side *input_side, ep_frame_side *output_side, ep_error *error)
{
    if (!input)
        return ep_fail(error, EP_ERROR_ARGUMENT, "the input is NULL");
    EP_TRY(read_image(input, "input", input_side, error));
    ep_image expected = ep_image_of(input->format, input->width, input->height, NULL, 0);
    EP_TRY(find_output_format(plan, input->format, &expected.format, error));
    EP_TRY(read_image(output ? output : &expected, "output", output_side, error));
    return check_output(output_side, &expected, error);
}

void ep_show_planes(ep_frame_side *side, const ep_picture *picture, bool has_data)
{
    for (int i = 0; side->is_pooled && i < picture->plane_count; i++)
        side->image.planes[i] = (ep_plane){.data = has_data ? picture->planes[i].pixels : NULL,
                                           .stride = picture->planes[i].stride};
}
