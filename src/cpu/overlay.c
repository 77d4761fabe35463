#include "cpu/overlay.h"

enum {
    FETCHED_WORDS = 32
};

/* The bytes that two neighbouring pixels have in each plane. They share what is named only once. */
static const char *const PAIRS[][EP_MAX_PLANES] = {
    [EP_FORMAT_GREY] = {"LL"},           [EP_FORMAT_RGB] = {"RGBRGB"},
    [EP_FORMAT_BGR] = {"BGRBGR"},        [EP_FORMAT_RGBA] = {"RGBARGBA"},
    [EP_FORMAT_BGRA] = {"BGRABGRA"},     [EP_FORMAT_NV12] = {"YY", "UV"},
    [EP_FORMAT_NV21] = {"YY", "VU"},     [EP_FORMAT_NV16] = {"YY", "UV"},
    [EP_FORMAT_NV24] = {"YY", "UVUV"},   [EP_FORMAT_I420] = {"YY", "U", "V"},
    [EP_FORMAT_I422] = {"YY", "U", "V"}, [EP_FORMAT_I444] = {"YY", "UU", "VV"},
    [EP_FORMAT_YUYV] = {"YUYV"},         [EP_FORMAT_UYVY] = {"UYVY"},
};

/* The weights are thousandths of a level, for a colour at its fullest. */
static uint8_t weigh(const uint8_t rgb[3], int base, int red, int green, int blue)
{
    const int unit = 255 * 1000;
    return (uint8_t)((base * unit + red * rgb[0] + green * rgb[1] + blue * rgb[2] + unit / 2) /
                     unit);
}

/* YUV is BT.601 in limited range. */
static uint8_t channel_of(const uint8_t rgb[3], char name)
{
    switch (name) {
    case 'R':
        return rgb[0];
    case 'G':
        return rgb[1];
    case 'B':
        return rgb[2];
    case 'L':
        return grey_from_rgb(rgb[0], rgb[1], rgb[2]);
    case 'Y':
        return weigh(rgb, EP_LIMITED_BLACK, 65481, 128553, 24966);
    case 'U':
        return weigh(rgb, 128, -37797, -74203, 112000);
    case 'V':
        return weigh(rgb, 128, 112000, -93786, -18214);
    default:
        return 255;
    }
}

static void make_brush(const uint8_t rgb[3], const char *pair, ep_brush *brush)
{
    const size_t pair_bytes = strlen(pair);
    brush->bytes = 32 * pair_bytes;
    for (size_t k = 0; k < pair_bytes; k++) {
        const bool is_first = strchr(pair, pair[k]) == pair + k,
                   is_last = strrchr(pair, pair[k]) == pair + k;
        const uint8_t paint = channel_of(rgb, pair[k]);
        for (size_t x = 0, at = k; x < 64; x += 2, at += pair_bytes) {
            brush->byte_of_word[at] = (uint8_t)(x / 8);
            brush->bits[at] = (uint8_t)((is_first | is_last << 1) << x % 8);
            brush->paint[at] = paint;
        }
    }
}

/* It has so many whole words of pixels, and so many bytes in all. */
static void paint_stretch(const ep_row_kernels *kernels, const ep_brush *brush, ep_stroke stroke,
                          size_t words, size_t bytes)
{
    const size_t whole = words * brush->bytes;
    kernels->paint(brush, stroke, words);
    if (whole < bytes)
        ep_paint_bytes(brush, stroke.upper[words] | stroke.lower[words], stroke.from + whole,
                       stroke.to + whole, bytes - whole);
}

/* A dma-buf may be uncached, so it is read with long copies. */
static void paint_fetched(const ep_row_kernels *kernels, const ep_brush *brush, ep_stroke row,
                          size_t words, size_t bytes)
{
    uint8_t fetched[FETCHED_WORDS * EP_MAX_BRUSH_BYTES];
    const size_t most = FETCHED_WORDS * brush->bytes;
    for (size_t at = 0, word = 0; at < bytes; at += most, word += FETCHED_WORDS) {
        const size_t count = EP_MIN(most, bytes - at);
        memcpy(fetched, row.from + at, count);
        paint_stretch(kernels, brush,
                      (ep_stroke){row.upper + word, row.lower + word, fetched, row.to + at},
                      EP_MIN(FETCHED_WORDS, words - word), count);
    }
}

void ep_paint_edges(const ep_plan *plan, const ep_row_kernels *kernels, ep_bitmap edges,
                    const ep_image *picture, const ep_image *output, int first_row, int end_row)
{
    const size_t words = (size_t)picture->width / 64;
    for (int i = 0; i < ep_plane_count(picture); i++) {
        const ep_view from = ep_view_of(picture, i), to = ep_view_of(output, i);
        const bool is_fetched = from.memory && from.pixels != to.pixels;
        const int rows_each = from.height < picture->height ? 2 : 1;
        ep_brush brush;
        make_brush(plan->paint, PAIRS[picture->format][i], &brush);
        for (int upper = first_row; upper < end_row; upper += rows_each) {
            const int y = upper / rows_each, lower = EP_MIN(upper + rows_each, end_row) - 1;
            const ep_stroke row = {ep_bitmap_row(edges, upper), ep_bitmap_row(edges, lower),
                                   ep_row(&from, y), ep_row(&to, y)};
            (is_fetched ? paint_fetched : paint_stretch)(kernels, &brush, row, words,
                                                         ep_row_bytes(&from));
        }
    }
}
