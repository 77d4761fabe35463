#include "support/samples.h"

#include "support/reference.h"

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

sample sample_draw(const ep_params *params, ep_format format, int width, int height,
                   pattern pattern, uint64_t *seed)
{
    const layout layout = LAYOUTS[format];
    const sample_image empty = {.format = format, .plane_count = layout.planes};
    sample sample = {width, height, pattern, empty, empty};
    for (int i = 0; i < layout.planes; i++) {
        const int channels = i ? layout.other_channels : layout.first_channels;
        const int columns = i ? (width + layout.x_divisor - 1) / layout.x_divisor : width;
        const int rows = i ? (height + layout.y_divisor - 1) / layout.y_divisor : height;
        const sample_plane input = sample.input.planes[i] =
            draw_plane(columns * channels, rows, pattern, seed);
        if (params->edges == EP_EDGES_GRADIENTS) {
            sample.expected = expect_gradients(params, &input);
            break;
        }
        uint8_t *expected = allocate(input.row_bytes * input.rows);
        reference_channels(params, columns, rows, channels, input.bytes, expected);
        sample.expected.planes[i] = (sample_plane){input.row_bytes, input.rows, expected};
    }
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

bool sample_passes(const sample *sample, ep_context *context, const char *label, uint64_t *seed)
{
    const ep_image input = lay_out(sample, &sample->input, true, seed);
    const ep_image output = lay_out(sample, &sample->expected, false, seed);
    ep_error error;
    bool passes = ep_process_image(context, &input, &output, &error) == EP_OK;
    if (!passes)
        printf("%s: ", error.message);
    for (int i = 0; passes && i < sample->expected.plane_count; i++)
        passes = plane_matches(&sample->expected.planes[i], &output.planes[i]);
    if (!passes)
        printf("%s, %dx%d, format %d, pattern %d\n", label, sample->width, sample->height,
               sample->input.format, sample->pattern);
    for (int i = 0; i < EP_MAX_PLANES; i++) {
        free(input.planes[i].data);
        free(output.planes[i].data);
    }
    return passes;
}
