#include "image/png_unfilter.h"

#include "base/common.h"

#include <stdbool.h>
#include <string.h>

#if defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__ARM_NEON)
#include <arm_neon.h>
#endif

#define INLINE static inline __attribute__((always_inline))

enum {
    LANES = 1 + PNG_STRIP_ROWS, /* the first holds the finished row above the strip */
    MOST_PIXEL_BYTES = 4,
    CACHE_LINE_BYTES = 64,
};

enum {
    NONE,
    SUB,
    UP,
    AVERAGE,
    PAETH,
};

typedef uint8_t lanes __attribute__((vector_size(LANES)));

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (lanes){__VA_ARGS__})
#endif

/* a - b, or 0 if b is larger. Compilers do not find the one instruction by themselves. */
INLINE lanes excess(lanes a, lanes b)
{
#if defined(__SSE2__)
    return (lanes)_mm_subs_epu8((__m128i)a, (__m128i)b);
#elif defined(__ARM_NEON)
    return (lanes)vqsubq_u8((uint8x16_t)a, (uint8x16_t)b);
#else
    return (a - b) & (lanes)(a > b);
#endif
}

INLINE lanes is_at_most_half(lanes part, lanes whole)
{
    return (lanes)(excess(part, excess(whole, part)) == 0);
}

/*
 * The one of the three that is nearest to left + up - corner. That is the corner, unless it lies
 * at least twice as far from one of the others as from the second; then it is the far one.
 */
INLINE lanes paeth(lanes left, lanes up, lanes corner)
{
    const lanes gap = excess(left, up), low = left - gap, high = up + gap;
    const lanes fall = excess(corner, low), rise = excess(high, corner);
    return corner + (rise & is_at_most_half(fall, rise)) - (fall & is_at_most_half(rise, fall));
}

/* Masks of the rows that use each. Paeth's rule gives NONE, SUB and UP if it sees zeros. */
typedef struct filters {
    lanes left, up, corner, average;
} filters;

INLINE lanes predict(const filters *uses, lanes left, lanes up, lanes corner)
{
    const lanes average = (left & up) + ((left ^ up) >> 1);
    return paeth(left & uses->left, up & uses->up, corner & uses->corner) +
           (average & uses->average);
}

INLINE lanes from_lane_above(lanes bytes)
{
    return SHUFFLE(bytes, (lanes){0}, 16, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14);
}

/* Four perfect shuffles turn rows into columns. */
INLINE void transpose(lanes block[LANES])
{
#pragma GCC unroll 16
    for (int round = 0; round < 4; round++) {
        lanes next[LANES];
#pragma GCC unroll 16
        for (int i = 0; i < LANES / 2; i++) {
            const lanes a = block[i], b = block[i + LANES / 2];
            next[2 * i] = SHUFFLE(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
            next[2 * i + 1] =
                SHUFFLE(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
        }
#pragma GCC unroll 16
        for (int i = 0; i < LANES; i++)
            block[i] = next[i];
    }
}

/* An odd number of cache lines, so that the lanes do not crowd into one set of the cache. */
static size_t stride_for(size_t row_bytes)
{
    const size_t lines = ep_divide_up(row_bytes + (MOST_PIXEL_BYTES + 1) * LANES, CACHE_LINE_BYTES);
    return (lines | 1) * CACHE_LINE_BYTES;
}

size_t png_strip_bytes(size_t row_bytes)
{
    return LANES * stride_for(row_bytes);
}

/* The zeros before a row are what PNG puts to the left of the picture, and they stay zeros. */
static uint8_t *row_in_lane(const png_strip *strip, int lane)
{
    return strip->memory + (size_t)lane * (stride_for(strip->row_bytes) + strip->pixel_bytes);
}

const uint8_t *png_strip_row(const png_strip *strip, int y)
{
    return row_in_lane(strip, 1 + y);
}

INLINE void sweep(const png_strip *strip, filters uses, int pixel_bytes)
{
    const size_t stride = stride_for(strip->row_bytes);
    uint8_t *const start = strip->memory;
    const uint8_t *const end = start + strip->row_bytes + PNG_STRIP_ROWS * pixel_bytes;
    /* The last two pixels of one block come before the columns of the next. */
    lanes window[2 * MOST_PIXEL_BYTES + LANES] = {0}, *columns = window + 2 * pixel_bytes;
    for (uint8_t *block = start; block < end; block += LANES) {
#pragma GCC unroll 16
        for (int i = 0; i < LANES; i++)
            memcpy(&columns[i], block + (size_t)i * stride, LANES);
        transpose(columns);
#pragma GCC unroll 16
        for (int x = 0; x < LANES; x++) {
            const lanes left = columns[x - pixel_bytes];
            columns[x] += predict(&uses, left, from_lane_above(left),
                                  from_lane_above(columns[x - 2 * pixel_bytes]));
        }
#pragma GCC unroll 16
        for (int x = 0; x < 2 * pixel_bytes; x++)
            window[x] = window[LANES + x];
        transpose(columns);
#pragma GCC unroll 16
        for (int i = 0; i < LANES; i++)
            memcpy(block + (size_t)i * stride, &columns[i], LANES);
    }
}

static void undo_any(const png_strip *strip, lanes kinds)
{
    const lanes is_paeth = (lanes)(kinds == PAETH);
    const filters uses = {.left = is_paeth | (lanes)(kinds == SUB),
                          .up = is_paeth | (lanes)(kinds == UP),
                          .corner = is_paeth,
                          .average = (lanes)(kinds == AVERAGE)};
    /* A constant size keeps the neighbours in registers. */
    if (strip->pixel_bytes == 1)
        sweep(strip, uses, 1);
    else if (strip->pixel_bytes == 2)
        sweep(strip, uses, 2);
    else if (strip->pixel_bytes == 3)
        sweep(strip, uses, 3);
    else
        sweep(strip, uses, 4);
}

INLINE lanes load(const uint8_t *at)
{
    lanes bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

INLINE void store(uint8_t *at, lanes bytes)
{
    memcpy(at, &bytes, sizeof bytes);
}

INLINE lanes sum_of_four(const uint8_t *last, size_t apart)
{
    return load(last) + load(last - apart) + load(last - 2 * apart) + load(last - 3 * apart);
}

/* A pixel is the one 16 to its left plus the 16 steps since, which are summed in fours. */
static void undo_sub(const uint8_t *steps, uint8_t *fours, uint8_t *row, size_t size, size_t pixel)
{
    const uint8_t *left = row - pixel;
    for (size_t x = 0; x < EP_MIN(16 * pixel, size); x++)
        row[x] = (uint8_t)(left[x] + steps[x]);
    for (size_t x = 4 * pixel; x < size; x += LANES)
        store(fours + x, sum_of_four(steps + x, pixel));
    for (size_t start = 0; start < 16 * pixel; start += LANES) {
        lanes sum = load(row + start);
        for (size_t x = start + 16 * pixel; x < size; x += 16 * pixel) {
            __builtin_prefetch(steps + size + x); /* the next row */
            sum += sum_of_four(fours + x, 4 * pixel);
            store(row + x, sum);
        }
    }
}

void png_strip_unfilter(const png_strip *strip, const uint8_t *filtered, int rows)
{
    const size_t size = strip->row_bytes;
    lanes kinds = {NONE};
    bool is_all_sub = true; /* as OpenCV writes them; then the first lane is free */
    for (int y = 0; y < rows; y++) {
        kinds[1 + y] = filtered[(size_t)y * (1 + size)];
        is_all_sub &= kinds[1 + y] == SUB;
    }
    memcpy(row_in_lane(strip, 0), row_in_lane(strip, LANES - 1), size);
    for (int lane = 1; lane <= rows; lane++, filtered += 1 + size)
        if (is_all_sub)
            undo_sub(filtered + 1, row_in_lane(strip, 0), row_in_lane(strip, lane), size,
                     strip->pixel_bytes);
        else
            memcpy(row_in_lane(strip, lane), filtered + 1, size);
    if (!is_all_sub)
        undo_any(strip, kinds);
}
