#include "support/samples.h"

#include "support/reference.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    GUARD = 0xa5,
    TRAIL_WIDTH = 12,
};

typedef struct layout {
    int planes, first_channels, other_channels, x_divisor, y_divisor;
} layout;

static const layout LAYOUTS[] = {
    [EP_FORMAT_GREY] = {1, 1, 0, 1, 1},       [EP_FORMAT_2_CHANNELS] = {1, 2, 0, 1, 1},
    [EP_FORMAT_3_CHANNELS] = {1, 3, 0, 1, 1}, [EP_FORMAT_4_CHANNELS] = {1, 4, 0, 1, 1},
    [EP_FORMAT_NV12] = {2, 1, 2, 2, 2},       [EP_FORMAT_NV16] = {2, 1, 2, 2, 1},
    [EP_FORMAT_NV24] = {2, 1, 2, 1, 1},       [EP_FORMAT_I420] = {3, 1, 1, 2, 2},
    [EP_FORMAT_I422] = {3, 1, 1, 2, 1},       [EP_FORMAT_I444] = {3, 1, 1, 1, 1},
    [EP_FORMAT_NV21] = {2, 1, 2, 2, 2},       [EP_FORMAT_RGB] = {1, 3, 0, 1, 1},
    [EP_FORMAT_BGR] = {1, 3, 0, 1, 1},        [EP_FORMAT_RGBA] = {1, 4, 0, 1, 1},
    [EP_FORMAT_BGRA] = {1, 4, 0, 1, 1},       [EP_FORMAT_YUYV] = {1, 2, 0, 2, 1},
    [EP_FORMAT_UYVY] = {1, 2, 0, 2, 1},
};

/* Where a channel's samples lie. */
typedef struct channel {
    size_t plane, first, step;
} channel;

/* Grey; or Y, U and V; or red, green, blue and perhaps alpha. */
static const channel CHANNELS[][4] = {
    [EP_FORMAT_GREY] = {{0, 0, 1}},
    [EP_FORMAT_NV12] = {{0, 0, 1}, {1, 0, 2}, {1, 1, 2}},
    [EP_FORMAT_NV16] = {{0, 0, 1}, {1, 0, 2}, {1, 1, 2}},
    [EP_FORMAT_NV24] = {{0, 0, 1}, {1, 0, 2}, {1, 1, 2}},
    [EP_FORMAT_NV21] = {{0, 0, 1}, {1, 1, 2}, {1, 0, 2}},
    [EP_FORMAT_I420] = {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}},
    [EP_FORMAT_I422] = {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}},
    [EP_FORMAT_I444] = {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}},
    [EP_FORMAT_RGB] = {{0, 0, 3}, {0, 1, 3}, {0, 2, 3}},
    [EP_FORMAT_BGR] = {{0, 2, 3}, {0, 1, 3}, {0, 0, 3}},
    [EP_FORMAT_RGBA] = {{0, 0, 4}, {0, 1, 4}, {0, 2, 4}, {0, 3, 4}},
    [EP_FORMAT_BGRA] = {{0, 2, 4}, {0, 1, 4}, {0, 0, 4}, {0, 3, 4}},
    [EP_FORMAT_YUYV] = {{0, 0, 2}, {0, 1, 4}, {0, 3, 4}},
    [EP_FORMAT_UYVY] = {{0, 1, 2}, {0, 0, 4}, {0, 2, 4}},
};

static uint8_t *allocate(size_t size)
{
    uint8_t *memory = malloc(size);
    if (!memory)
        abort();
    return memory;
}

/* Upright stripes, joined at the bottom and the top in turn. Brightness fades from the corner. */
static int trail_at(int x, int y, int height)
{
    const int stripe = x / TRAIL_WIDTH % 4, from_bottom = height - 1 - y;
    const bool is_within = y >= TRAIL_WIDTH && from_bottom >= TRAIL_WIDTH;
    const bool is_joint = (stripe == 2 ? from_bottom : y) < 2 * TRAIL_WIDTH && x >= TRAIL_WIDTH;
    const int fading = 120 - 2 * (x + y);
    return is_within && (stripe % 2 || is_joint) ? 100 + 20 + (fading > 0 ? fading : 0) : 100;
}

static int patch_at(const sample_plane *plane, int x, int y, uint64_t *seed)
{
    const int choice = random_below(seed, 8), width = (int)plane->row_bytes;
    if (choice < 3 && x > 0)
        return plane->bytes[y * width + x - 1];
    if (choice < 7 && y > 0)
        return plane->bytes[(y - 1) * width + x];
    return 255 * random_below(seed, 2);
}

static int value_at(const sample_plane *plane, pattern pattern, int x, int y, uint64_t *seed)
{
    switch (pattern) {
    case WHITE:
        return 255;
    case CHECKERBOARD:
        return (x + y) % 2 * 255;
    case BLOCKS:
        return (x / 5 + y / 7) % 2 * 255;
    case PATCHES:
        return patch_at(plane, x, y, seed);
    case FAINT_TRAIL:
        return trail_at(x, y, (int)plane->rows);
    default:
        return random_below(seed, 256);
    }
}

static sample_plane draw_plane(int row_bytes, int rows, pattern pattern, uint64_t *seed)
{
    const sample_plane plane = {(size_t)row_bytes, (size_t)rows,
                                allocate((size_t)row_bytes * (size_t)rows)};
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < row_bytes; x++)
            plane.bytes[y * row_bytes + x] = (uint8_t)value_at(&plane, pattern, x, y, seed);
    return plane;
}

static sample_image expect_gradients(const ep_params *params, const sample_plane *input)
{
    const size_t row_bytes = 2 * input->row_bytes, size = row_bytes * input->rows;
    uint8_t *both = allocate(2 * size);
    reference_filter(params, (int)input->row_bytes, (int)input->rows, input->bytes, both);
    uint8_t *gy = memcpy(allocate(size), both + size, size);
    return (sample_image){
        EP_FORMAT_GRADIENTS, 2, {{row_bytes, input->rows, both}, {row_bytes, input->rows, gy}}};
}

static uint8_t *sample_at(const sample_image *image, int index, int x, int y)
{
    const channel at = CHANNELS[image->format][index];
    const layout layout = LAYOUTS[image->format];
    const size_t column = (size_t)(index ? x / layout.x_divisor : x),
                 row = (size_t)(index ? y / layout.y_divisor : y);
    const sample_plane *plane = &image->planes[at.plane];
    return &plane->bytes[row * plane->row_bytes + at.first + column * at.step];
}

static bool is_rgb(ep_format format)
{
    return LAYOUTS[format].first_channels > 2;
}

static uint8_t weigh_colours(int red, int green, int blue)
{
    return (uint8_t)((9798 * red + 19235 * green + 3735 * blue + 16384) >> 15);
}

static uint8_t *grey_of(const sample *sample)
{
    const sample_image *image = &sample->input;
    uint8_t *grey = allocate((size_t)sample->width * (size_t)sample->height);
    for (int i = 0; i < sample->width * sample->height; i++) {
        const int x = i % sample->width, y = i / sample->width;
        grey[i] = *sample_at(image, 0, x, y);
        if (is_rgb(image->format))
            grey[i] =
                weigh_colours(grey[i], *sample_at(image, 1, x, y), *sample_at(image, 2, x, y));
    }
    return grey;
}

static uint8_t paint_for(int colour, ep_format format, int index)
{
    const int red = colour >> 16, green = colour >> 8 & 255, blue = colour & 255;
    const double luma = 0.299 * red + 0.587 * green + 0.114 * blue;
    const double yuv[] = {16 + luma * 219 / 255, 128 + (blue - luma) / 1.772 * 224 / 255,
                          128 + (red - luma) / 1.402 * 224 / 255, 0};
    const int rgba[] = {red, green, blue, 255};
    if (format == EP_FORMAT_GREY)
        return weigh_colours(red, green, blue);
    return (uint8_t)(is_rgb(format) ? rgba[index] : lround(yuv[index]));
}

static void expect_overlay(const ep_params *params, sample *sample)
{
    const ep_format format = sample->input.format;
    for (int i = 0; i < sample->input.plane_count; i++) {
        sample_plane plane = sample->input.planes[i];
        const size_t size = plane.row_bytes * plane.rows;
        plane.bytes = memcpy(allocate(size), plane.bytes, size);
        sample->expected.planes[i] = plane;
    }
    uint8_t *edges = grey_of(sample);
    reference_filter(params, sample->width, sample->height, edges, edges);
    for (int index = 0; index < 4 && CHANNELS[format][index].step; index++) {
        const uint8_t paint = paint_for(params->overlay, format, index);
        for (int i = 0; i < sample->width * sample->height; i++)
            if (edges[i])
                *sample_at(&sample->expected, index, i % sample->width, i / sample->width) = paint;
    }
    free(edges);
}

static void expect_score(const ep_params *params, sample *sample)
{
    uint8_t *grey = grey_of(sample);
    sample->sharpness = reference_sharpness(params, sample->width, sample->height, grey);
    sample->expected.format = EP_FORMAT_NONE;
    sample->expected.plane_count = 0;
    free(grey);
}

sample sample_draw(const ep_params *params, ep_format format, int width, int height,
                   pattern pattern, uint64_t *seed)
{
    const layout layout = LAYOUTS[format];
    const sample_image empty = {.format = format, .plane_count = layout.planes};
    sample sample = {width, height, pattern, params->overlay >= 0, empty, empty, 0};
    for (int i = 0; i < layout.planes; i++) {
        const int channels = i ? layout.other_channels : layout.first_channels;
        const int groups = (width + layout.x_divisor - 1) / layout.x_divisor;
        const int columns = i ? groups : layout.planes == 1 ? groups * layout.x_divisor : width;
        const int rows = i ? (height + layout.y_divisor - 1) / layout.y_divisor : height;
        const sample_plane input = sample.input.planes[i] =
            draw_plane(columns * channels, rows, pattern, seed);
        if (sample.has_overlay || params->score)
            continue;
        if (params->edges == EP_EDGES_GRADIENTS) {
            sample.expected = expect_gradients(params, &input);
            break;
        }
        uint8_t *expected = allocate(input.row_bytes * input.rows);
        reference_channels(params, columns, rows, channels, input.bytes, expected);
        sample.expected.planes[i] = (sample_plane){input.row_bytes, input.rows, expected};
    }
    if (sample.has_overlay)
        expect_overlay(params, &sample);
    else if (params->score)
        expect_score(params, &sample);
    return sample;
}

void sample_free(sample *sample)
{
    for (int i = 0; i < EP_MAX_PLANES; i++) {
        free(sample->input.planes[i].bytes);
        free(sample->expected.planes[i].bytes);
    }
}

static ep_image lay_out(const sample *sample, const sample_image *source, bool is_filled,
                        uint64_t *seed)
{
    ep_image image = ep_image_of(source->format, sample->width, sample->height, NULL, 0);
    for (int i = 0; i < source->plane_count; i++) {
        const sample_plane *plane = &source->planes[i];
        const size_t stride = plane->row_bytes + (size_t)random_below(seed, 9);
        uint8_t *bytes = memset(allocate(stride * plane->rows), GUARD, stride * plane->rows);
        for (size_t y = 0; is_filled && y < plane->rows; y++)
            memcpy(bytes + y * stride, plane->bytes + y * plane->row_bytes, plane->row_bytes);
        image.planes[i] = (ep_plane){.data = bytes, .stride = (ptrdiff_t)stride};
    }
    return image;
}

/* The padding must be untouched too. */
static bool plane_matches(const sample_plane *expected, const ep_plane *output)
{
    const size_t stride = (size_t)output->stride;
    for (size_t y = 0; y < expected->rows; y++) {
        const uint8_t *row = (uint8_t *)output->data + y * stride;
        for (size_t x = 0; x < stride; x++) {
            if (row[x] !=
                (x < expected->row_bytes ? expected->bytes[y * expected->row_bytes + x] : GUARD)) {
                printf("wrong at byte %zu of row %zu: ", x, y);
                return false;
            }
        }
    }
    return true;
}

/* The reference rounds at other steps, so it may differ in its last digits. */
static bool score_matches(double expected, double sharpness)
{
    const bool matches = fabs(sharpness - expected) <= 1e-14 * expected;
    if (!matches)
        printf("a sharpness of %.17g for %.17g: ", sharpness, expected);
    return matches;
}

bool sample_passes(const sample *sample, ep_context *context, const char *label, uint64_t *seed)
{
    const ep_image input = lay_out(sample, &sample->input, true, seed);
    const bool is_score = sample->expected.format == EP_FORMAT_NONE,
               is_in_place = sample->has_overlay && random_below(seed, 2);
    const ep_image output = is_in_place ? input : lay_out(sample, &sample->expected, false, seed);
    ep_error error;
    double sharpness = -1;
    bool passes = (is_score ? ep_score_image(context, &input, &sharpness, &error)
                            : ep_process_image(context, &input, &output, &error)) == EP_OK;
    if (!passes)
        printf("%s: ", error.message);
    else if (is_score)
        passes = score_matches(sample->sharpness, sharpness);
    for (int i = 0; passes && i < sample->expected.plane_count; i++)
        passes = plane_matches(&sample->expected.planes[i], &output.planes[i]);
    if (!passes)
        printf("%s, %dx%d, format %d, pattern %d\n", label, sample->width, sample->height,
               sample->input.format, sample->pattern);
    for (int i = 0; i < EP_MAX_PLANES; i++) {
        free(input.planes[i].data);
        if (!is_in_place)
            free(output.planes[i].data);
    }
    return passes;
}
