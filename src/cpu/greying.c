#include "cpu/greying.h"

#include <stdlib.h>

/* Both kinds of deep sample are little-endian, and lie within two bytes. */
static inline unsigned deep_sample(const uint8_t *row, size_t bits, size_t x)
{
    const uint8_t *pair = row + x * bits / 8;
    return (pair[0] + pair[1] * 256U) >> (x * bits % 8) & ((1U << bits) - 1);
}

/* Runs the statement for each sample of a row. A constant size leaves no choice in the loop. */
#define FOR_EACH_SAMPLE(image, y, ...)                                                             \
    do {                                                                                           \
        const ep_view plane = ep_view_of(image, 0);                                                \
        const uint8_t *from = ep_row(&plane, y);                                                   \
        const size_t width = (size_t)(image)->width;                                               \
        const bool is_packed = (image)->format == EP_FORMAT_NV15;                                  \
        for (size_t x = 0; is_packed && x < width; x++) {                                          \
            const unsigned sample = deep_sample(from, 10, x);                                      \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        for (size_t x = 0; !is_packed && x < width; x++) {                                         \
            const unsigned sample = deep_sample(from, 16, x);                                      \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    } while (0)

void ep_grey_row(const ep_row_kernels *kernels, const ep_image *image, const uint8_t *levels, int y,
                 uint8_t *row)
{
    if (levels) {
        FOR_EACH_SAMPLE(image, y, row[x] = levels[sample]);
        return;
    }
    const ep_view plane = ep_view_of(image, 0);
    const ep_packing packing = ep_packing_of(image->format);
    if (packing.bytes == 1)
        memcpy(row, ep_row(&plane, y), (size_t)image->width);
    else
        ep_kernels_for_width(kernels, image->width)
            ->to_grey(packing, ep_row(&plane, y), row, image->width);
}

void ep_grey_plane(const ep_image *image, const uint8_t *levels, ep_view to)
{
    const ep_row_kernels *kernels = ep_row_kernels_at(0);
    for (int y = 0; y < image->height; y++)
        ep_grey_row(kernels, image, levels, y, ep_row(&to, y));
}

/* NULL if memory is short. */
static uint32_t *count_samples(const ep_image *image)
{
    uint32_t *counts = calloc(EP_LEVELS, sizeof *counts);
    for (int y = 0; counts && y < image->height; y++)
        FOR_EACH_SAMPLE(image, y, counts[sample]++);
    return counts;
}

ep_status ep_find_levels(const ep_image *image, ep_window window, uint8_t levels[EP_LEVELS],
                         ep_error *error)
{
    if (window.kind == EP_WINDOW_AUTO) {
        uint32_t *counts = count_samples(image);
        if (!counts)
            return ep_out_of_memory(error);
        window = ep_automatic_window(counts);
        free(counts);
    }
    ep_window_table(window, levels);
    return EP_OK;
}

ep_status ep_judge_depth(const ep_image *image, bool *is_clear, ep_error *error)
{
    uint32_t *counts = count_samples(image);
    if (!counts)
        return ep_out_of_memory(error);
    const ep_window all = ep_window_within(counts, 0);
    const bool is_in_doubt = ep_high_byte_is_in_doubt(counts);
    free(counts);
    *is_clear = all.low < all.high && !is_in_doubt;
    if (!is_in_doubt)
        return EP_OK;
    return ep_fail(error, EP_ERROR_ARGUMENT,
                   "its 16-bit samples run from %.0f to %.0f, and which of them is white is not "
                   "known; give window auto or window LOW,HIGH, or depth N for a camera of N bits",
                   all.low, all.high);
}
