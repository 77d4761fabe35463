#include "pipeline/images.h"

#include "filter/dmabuf.h"
#include "filter/view.h"

#include <stdlib.h>

static ep_status check_size(const ep_image *image, ep_error *error)
{
    const int width = image->width, height = image->height;
    if (width < 1 || height < 1 || width > EP_MAX_SIDE || height > EP_MAX_SIDE ||
        width * height > EP_MAX_PIXELS)
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "a frame cannot be %dx%d: the limits are 1 to %d a side, and %d pixels",
                       width, height, EP_MAX_SIDE, EP_MAX_PIXELS);
    return EP_OK;
}

static ep_status check_within_memory(const ep_plane *plane, const char *role, const ep_view *view,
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
    return EP_OK;
}

static ep_status check_plane(const ep_plane *plane, const char *role, const ep_view *view,
                             ep_error *error)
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
    return plane->memory ? check_within_memory(plane, role, view, error) : EP_OK;
}

static ep_status check_image(const ep_image *image, const char *role, ep_error *error)
{
    EP_TRY(check_size(image, error));
    if (ep_plane_count(image) == 0)
        return ep_fail(error, EP_ERROR_ARGUMENT, "the %s has an unknown format", role);
    /* The caller's own addresses cannot be computed until they have been checked. */
    const ep_image blank = ep_image_of(image->format, image->width, image->height, NULL, 0);
    for (int i = 0; !ep_is_pooled(image) && i < ep_plane_count(image); i++) {
        const ep_view shape = ep_view_of(&blank, i);
        EP_TRY(check_plane(&image->planes[i], role, &shape, error));
    }
    return EP_OK;
}

/* A blur alone gives grey if it is `asked` to, or must. */
static ep_status find_output_format(const ep_plan *plan, ep_format input, const ep_image *asked,
                                    ep_format *output, ep_error *error)
{
    const bool has_grey = ep_packing_of(input).bytes > 0;
    const bool wants_grey = asked && asked->format == EP_FORMAT_GREY && has_grey;
    *output = input;
    if (input == EP_FORMAT_GRADIENTS)
        return ep_fail(error, EP_ERROR_ARGUMENT, "gradients cannot be an input");
    if (plan->is_colour && !ep_has_even_channels(input) && input != EP_FORMAT_GREY16)
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "packed YUV, and YUV of more than 8 bits, cannot be blurred in colour");
    if (ep_traits_of(plan)->keeps_colour && ep_has_even_channels(input) &&
        (plan->is_colour || !wants_grey))
        return EP_OK;
    if (!has_grey)
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "channels in no known order can only be blurred, with no edges, gain or "
                       "threshold; name the format, such as EP_FORMAT_BGR");
    if (plan->has_overlay && ep_is_deep(input))
        return ep_fail(error, EP_ERROR_ARGUMENT, "an overlay needs a picture of 8 bits");
    if (!plan->has_overlay)
        *output = ep_traits_of(plan)->output;
    return EP_OK;
}

/* The quick answer is exact only for equal strides, and a lone row can be given any. */
static bool share_a_byte(ep_view a, ep_view b)
{
    if (!ep_views_overlap(a, b))
        return false;
    ep_view row = b;
    row.height = 1;
    row.stride = a.stride;
    for (int y = 0; y < b.height; y++) {
        row.pixels = ep_row(&b, y);
        row.offset = b.offset + (size_t)(y * b.stride);
        if (ep_views_overlap(a, row))
            return true;
    }
    return false;
}

static bool planes_overlap(const ep_image *image)
{
    for (int i = 1; i < ep_plane_count(image); i++)
        for (int k = 0; k < i; k++)
            if (share_a_byte(ep_view_of(image, k), ep_view_of(image, i)))
                return true;
    return false;
}

static ep_status match_output(const ep_image *output, const ep_image *expected, ep_error *error)
{
    if (output->format != expected->format)
        return ep_fail(error, EP_ERROR_ARGUMENT, "%s",
                       expected->format == EP_FORMAT_GRADIENTS
                           ? "gradients need an output image in EP_FORMAT_GRADIENTS"
                       : expected->format == EP_FORMAT_GREY
                           ? "this filter's output must be in EP_FORMAT_GREY"
                           : "the output must have the input's format");
    if (output->width != expected->width || output->height != expected->height)
        return ep_fail(error, EP_ERROR_ARGUMENT, "the input is %dx%d, but the output is %dx%d",
                       expected->width, expected->height, output->width, output->height);
    for (int i = 0; !ep_is_pooled(output) && i < ep_plane_count(output); i++)
        if (output->planes[i].memory && !output->planes[i].memory->is_writable)
            return ep_fail(error, EP_ERROR_ARGUMENT,
                           "the output's dma-buf is read-only; export it with O_RDWR");
    if (!ep_is_pooled(output) && planes_overlap(output))
        return ep_fail(error, EP_ERROR_ARGUMENT, "the output's planes overlap one another");
    return EP_OK;
}

/* The two have one format. */
static bool is_askew_on(const ep_image *output, const ep_image *input)
{
    for (int i = 0; !ep_is_pooled(output) && !ep_is_pooled(input) && i < ep_plane_count(input);
         i++) {
        const ep_view to = ep_view_of(output, i);
        for (int k = 0; k < ep_plane_count(input); k++) {
            const ep_view from = ep_view_of(input, k);
            const bool is_same = i == k && to.pixels == from.pixels && to.stride == from.stride;
            if (!is_same && share_a_byte(to, from))
                return true;
        }
    }
    return false;
}

ep_status ep_check_input(const ep_image *input, ep_error *error)
{
    return input ? check_image(input, "input", error)
                 : ep_fail(error, EP_ERROR_ARGUMENT, "the input is NULL");
}

ep_status ep_check_output(const ep_plan *plan, const ep_image *input, const ep_image *output,
                          ep_image *checked, ep_error *error)
{
    ep_image expected = ep_image_of(input->format, input->width, input->height, NULL, 0);
    EP_TRY(find_output_format(plan, input->format, output, &expected.format, error));
    *checked = expected;
    if (!output)
        return EP_OK;
    if (expected.format == EP_FORMAT_NONE)
        return ep_is_pooled(output) ? EP_OK
                                    : ep_fail(error, EP_ERROR_ARGUMENT, "a score gives no picture");
    if (output->format == EP_FORMAT_NONE)
        return ep_fail(error, EP_ERROR_ARGUMENT, "the filter gives a picture; set ep_params.score");
    *checked = *output;
    EP_TRY(check_image(checked, "output", error));
    EP_TRY(match_output(checked, &expected, error));
    if (plan->has_overlay && is_askew_on(checked, input))
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "an overlay's output must be its input, or lie apart from it");
    return EP_OK;
}
