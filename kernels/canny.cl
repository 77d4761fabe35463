/*
 * Canny's thinning, on the blurred frame. It marks the peaks of the gradient's magnitude as weak or
 * strong in two bitmaps, laid out as in hysteresis.h, and the host joins them into edges.
 *
 * Sobel takes two pixels to a lane. Squared magnitudes need 32 bits, so from there on each of the
 * tile's two spans has lanes of its own.
 */
#ifdef CANNY

#define TAN_22_5 13573 /* in 15 bits */

/* Which of its neighbours a pixel must exceed. NO_PEAK has lost already. */
#define NO_PEAK ((signed_lanes)(0))
#define HORIZONTAL ((signed_lanes)(1))
#define VERTICAL ((signed_lanes)(2))
#define FALLING ((signed_lanes)(3))
#define RISING ((signed_lanes)(4))

/* A span's magnitudes run from column -1 to column 4. */
#define MAGNITUDE(row, span, k) row[(span)*COLUMNS + (k) + 1]

INLINE signed_lanes of_span(lanes both, int span)
{
    return as_signed(span ? both >> 16 : both & 0xffffu);
}

/* Takes in the next blurred row, and gives the biased gradients of the row before it. */
INLINE void slide_sobel(const lanes words[NEIGHBOURHOOD], lanes pairs[COLUMNS + 1],
                        lanes boxes[COLUMNS + 1], lanes gx[COLUMNS], lanes gy[COLUMNS])
{
    lanes below[COLUMNS + 1];
    UNROLL_8(i, COLUMNS + 1, {
        const lanes pair = column_at(words, i - 2) + column_at(words, i - 1);
        below[i] = pairs[i] + pair;
        pairs[i] = pair;
    });
    UNROLL(i, COLUMNS, sobel(boxes[i], boxes[i + 1], below[i], below[i + 1], &gx[i], &gy[i]));
    UNROLL_8(i, COLUMNS + 1, boxes[i] = below[i]);
}

INLINE signed_lanes norm(lanes gx, lanes gy, int span)
{
    if (CANNY == 1)
        return of_span(absolute(gx) + absolute(gy), span);
    const signed_lanes x = of_span(absolute(gx), span), y = of_span(absolute(gy), span);
    return x * x + y * y;
}

/* Outside the frame, magnitudes are 0. */
INLINE void clear_outside(signed_lanes m[2 * COLUMNS], int x, int y, int width, int height)
{
    const int inside = y >= 0 && y < height ? width : 0;
    if (x > 0 && x + TILE < inside)
        return;
    UNROLL(span, 2, UNROLL(i, COLUMNS, {
               const signed_lanes at = x + span * SPAN + 4 * WORD_NUMBERS + i - 1;
               MAGNITUDE(m, span, i - 1) =
                   at >= 0 && at < inside ? MAGNITUDE(m, span, i - 1) : (signed_lanes)(0);
           }));
}

INLINE signed_lanes direction_of(lanes gx, lanes gy, int span)
{
    const signed_lanes x = of_span(absolute(gx), span), y = of_span(absolute(gy), span);
    const signed_lanes t = x * TAN_22_5 >> 15;
    const signed_lanes diagonal = of_span((gx ^ gy) & BOTH(0x8000), span) != 0 ? RISING : FALLING;
    return y <= t ? HORIZONTAL : y > t + 2 * x ? VERTICAL : diagonal;
}

/* The first half of the test for a peak: against the pixel's own row, or the one above. */
INLINE signed_lanes contend(signed_lanes direction, const signed_lanes above[2 * COLUMNS],
                            const signed_lanes m[2 * COLUMNS], int span, int k, int low)
{
    const signed_lanes beside = max(MAGNITUDE(m, span, k - 1), MAGNITUDE(m, span, k + 1) - 1);
    const signed_lanes rival = direction == HORIZONTAL ? beside
                               : direction == VERTICAL ? MAGNITUDE(above, span, k)
                               : direction == FALLING  ? MAGNITUDE(above, span, k - 1)
                                                       : MAGNITUDE(above, span, k + 1);
    return MAGNITUDE(m, span, k) > max(rival, (signed_lanes)(low)) ? direction : NO_PEAK;
}

/* The second half, once the row below is known. It gives the pixel's bit within its word. */
INLINE lanes peak_bit(signed_lanes direction, const signed_lanes m[2 * COLUMNS],
                      const signed_lanes below[2 * COLUMNS], int span, int k)
{
    const signed_lanes rival = direction == NO_PEAK      ? (signed_lanes)(INT_MAX)
                               : direction == HORIZONTAL ? (signed_lanes)(0)
                               : direction == VERTICAL   ? MAGNITUDE(below, span, k) - 1
                               : direction == FALLING    ? MAGNITUDE(below, span, k + 1)
                                                         : MAGNITUDE(below, span, k - 1);
    return MAGNITUDE(m, span, k) > rival ? (lanes)(1 << (4 * span + k)) : (lanes)(0);
}

/* Each lane has four bits of the first span, and above them four of the second. */
INLINE void store_bits(global uchar *to, lanes bits)
{
#if WORDS == 1
    *to = bits;
#else
    const lanes place = convert_lanes(4 * WORD_NUMBERS);
    const uint16 placed = interleave((bits & 15) << place, (bits >> 4) << place);
    const uint8 eight = placed.lo | placed.hi;
    const uint4 four = eight.lo | eight.hi;
    *(global uint2 *)to = four.lo | four.hi;
#endif
}

INLINE void store_marks(global uchar *marks, lanes peaks, lanes strong, int x, int y, int stride,
                        int height)
{
    const uint pitch = stride / 8 + 8, bitmap_bytes = pitch * (height + 2) + 8;
    const uint at = (y + 1) * pitch + 8 + (uint)x / 8;
    store_bits(marks + at, peaks & ~strong);
    store_bits(marks + (at + bitmap_bytes), peaks & strong);
}

kernel void thin(global const uchar *blurred, global uchar *marks, int width, int height,
                 int stride, uint origin, int first_row, int end_row, int rows_per_item, int low,
                 int high)
{
    const int x = get_global_id(0) * TILE;
    const int top = first_row + get_global_id(1) * rows_per_item;
    const int bottom = min(top + rows_per_item, end_row);
    if (x >= width || top >= bottom)
        return;

    lanes pairs[COLUMNS + 1], boxes[COLUMNS + 1];
    signed_lanes m[2 * COLUMNS], directions[8]; /* of row y */
    UNROLL_8(i, COLUMNS + 1, pairs[i] = boxes[i] = 0);
    UNROLL(i, COLUMNS, m[i] = m[COLUMNS + i] = 0);
    UNROLL_8(i, 8, directions[i] = NO_PEAK);
    /* The steps before `top` only fill the rows above. */
    for (int y = top - 4; y < bottom; y++) {
        lanes words[NEIGHBOURHOOD], gx[COLUMNS], gy[COLUMNS], peaks = 0, strong = 0;
        signed_lanes below[2 * COLUMNS];
        load_neighbourhood(blurred, clamp(y + 2, 0, height - 1) * stride, x, width, stride, true,
                           words);
        slide_sobel(words, pairs, boxes, gx, gy);
        UNROLL(span, 2,
               UNROLL(i, COLUMNS, MAGNITUDE(below, span, i - 1) = norm(gx[i], gy[i], span)));
        clear_outside(below, x, y + 1, width, height);
        UNROLL_8(i, 8, {
            const int span = i / 4;
            const int k = i % 4;
            peaks |= peak_bit(directions[i], m, below, span, k);
            strong |= MAGNITUDE(m, span, k) > high ? (lanes)(1 << i) : (lanes)(0);
            directions[i] =
                contend(direction_of(gx[k + 1], gy[k + 1], span), m, below, span, k, low);
        });
        if (y >= top)
            store_marks(marks, peaks, strong, x, y, stride, height);
        UNROLL(i, COLUMNS, (m[i] = below[i], m[COLUMNS + i] = below[COLUMNS + i]));
    }
}

#endif
