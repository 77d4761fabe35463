/* Any blur. A step fills half of the registers with sums, to spread each tap's own cost. */
#include "cpu/neon/vectors.h"

#define EACH_VECTOR(i) _Pragma("GCC unroll 4") for (ptrdiff_t i = 0; (i) < 4; (i)++)

/* Keeps a pointer from becoming a base and an index, with which no load takes several vectors. */
#define KEEP_POINTER(pointer) __asm__("" : "+r"(pointer))

/* A frame is read a row at a time, between other work, which a little core foresees too late. */
INLINE void prefetch_after(const uint8_t *pixels)
{
    __builtin_prefetch(pixels + 512);
}

/* Keeps the compiler from starting later loads early, for which there are no registers left. */
INLINE void hold_loads_back(void)
{
    __asm__ volatile("");
}

/* The sums of four vectors, in 16 bits. */
typedef struct columns {
    wide sums[4];
} columns;

INLINE columns weigh_row(const uint8_t *row, uint8_t tap)
{
    const uint8x16x4_t pixels = vld1q_u8_x4(row);
    columns down;
    EACH_VECTOR (i)
        down.sums[i] = product(pixels.val[i], vdupq_n_u8(tap));
    return down;
}

INLINE void add_row(columns *down, const uint8_t *row, uint8_t tap)
{
    const uint8x16x4_t pixels = vld1q_u8_x4(row);
    EACH_VECTOR (i)
        down->sums[i] = add_weighed(down->sums[i], pixels.val[i], tap);
}

INLINE void store_columns(uint16_t *to, const columns *down)
{
    EACH_VECTOR (i)
        store(to + i * VECTOR, down->sums[i]);
}

/* Four vectors at x, and four that lie `apart` from them and may overlap them. */
INLINE void sum_down(const uint8_t *taps, ptrdiff_t radius, const uint8_t *const *rows, ptrdiff_t x,
                     ptrdiff_t apart, uint16_t *sums)
{
    const uint8_t *const *upper = rows, *const *lower = rows + 2 * radius;
    const uint8_t *centre = rows[radius] + x;
    prefetch_after(*lower + x);
    prefetch_after(*lower + x + apart);
    columns first = weigh_row(centre, taps[radius]),
            second = weigh_row(centre + apart, taps[radius]);
    do {
        const uint8_t tap = *taps++, *above = *upper++ + x, *below = *lower-- + x;
        KEEP_POINTER(above);
        KEEP_POINTER(below);
        add_row(&first, above, tap);
        add_row(&first, below, tap);
        hold_loads_back();
        add_row(&second, above + apart, tap);
        add_row(&second, below + apart, tap);
    } while (upper != lower);
    uint16_t *to = sums + x;
    KEEP_POINTER(to);
    store_columns(to, &first);
    store_columns(to + apart, &second);
}

void ep_neon_blur_down(const ep_plan *plan, const uint8_t *const *rows, uint16_t *sums, int samples)
{
    const ptrdiff_t radius = plan->radius, last = samples - WIDEST_STEP;
    /* The outermost tap is not zero, so even the centre's fits in a byte. */
    uint8_t taps[EP_MAX_RADIUS + 1];
    for (size_t k = 0; k < EP_COUNT(taps); k++)
        taps[k] = (uint8_t)plan->taps[k];
    ptrdiff_t x = 0;
    for (; x + WIDEST_STEP <= last; x += (ptrdiff_t)2 * WIDEST_STEP)
        sum_down(taps, radius, rows, x, WIDEST_STEP, sums);
    if (x < samples)
        sum_down(taps, radius, rows, last, EP_MIN(x - last, 0), sums);
}

/* The totals of two vectors, in 32 bits. */
typedef struct totals {
    uint32x4_t low[4], high[4];
} totals;

INLINE totals first_tap(const uint16_t *window, uint16_t tap)
{
    const uint16x8x4_t sums = vld1q_u16_x4(window);
    totals total;
    EACH_VECTOR (i) {
        total.low[i] = vmull_n_u16(vget_low_u16(sums.val[i]), tap);
        total.high[i] = vmull_high_n_u16(sums.val[i], tap);
    }
    return total;
}

INLINE void add_tap(totals *total, const uint16_t *window, uint16_t tap)
{
    const uint16x8x4_t sums = vld1q_u16_x4(window);
    EACH_VECTOR (i) {
        total->low[i] = vmlal_n_u16(total->low[i], vget_low_u16(sums.val[i]), tap);
        total->high[i] = vmlal_high_n_u16(total->high[i], sums.val[i], tap);
    }
}

/* The taps are 256 times too large, which leaves a pixel and its fraction in the upper half. */
INLINE void store_rounded(uint8_t *to, const totals *total)
{
    uint16x8_t upper[4];
    EACH_VECTOR (i)
        upper[i] =
            vuzp2q_u16(vreinterpretq_u16_u32(total->low[i]), vreinterpretq_u16_u32(total->high[i]));
    vst1q_u8(to, vrshrn_high_n_u16(vrshrn_n_u16(upper[0], 8), upper[1], 8));
    vst1q_u8(to + VECTOR, vrshrn_high_n_u16(vrshrn_n_u16(upper[2], 8), upper[3], 8));
}

INLINE void sum_across(const uint16_t *taps, ptrdiff_t radius, const uint16_t *sums, ptrdiff_t step,
                       uint8_t *blurred)
{
    const ptrdiff_t half = WIDEST_STEP / 2;
    const uint16_t *left = sums - radius * step, *right = sums + radius * step;
    totals first = first_tap(sums, taps[radius]), second = first_tap(sums + half, taps[radius]);
    do {
        const uint16_t tap = *taps++;
        add_tap(&first, left, tap);
        add_tap(&first, right, tap);
        left += half, right += half;
        KEEP_POINTER(left);
        KEEP_POINTER(right);
        hold_loads_back();
        add_tap(&second, left, tap);
        add_tap(&second, right, tap);
        left += step - half, right -= step + half;
        KEEP_POINTER(left);
        KEEP_POINTER(right);
    } while (left != right);
    store_rounded(blurred, &first);
    store_rounded(blurred + half, &second);
}

void ep_neon_blur_across(const ep_plan *plan, const uint16_t *sums, uint8_t *blurred, int samples,
                         int channels)
{
    const ptrdiff_t radius = plan->radius;
    uint16_t taps[EP_MAX_RADIUS + 1];
    for (size_t k = 0; k < EP_COUNT(taps); k++)
        taps[k] = (uint16_t)(256 * plan->taps[k]);
    EP_ALONG_ROW(x, samples, WIDEST_STEP,
                 sum_across(taps, radius, sums + x, channels, blurred + x));
}
