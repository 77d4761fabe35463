/*
 * The filter as steps on rows, implemented once per instruction set. A frame's rows may be
 * the caller's memory, so no step touches a byte outside them. The working rows between the steps
 * have EP_ROW_SLACK elements to spare on each side.
 */
#ifndef EP_CPU_ROWS_H
#define EP_CPU_ROWS_H

#include "base/grey.h"
#include "filter/plan.h"
#include "filter/sums.h"
#include "filter/view.h"

#include <string.h>

enum {
    EP_ROW_SLACK = 192 /* the widest blur reaches 124 samples of four channels, and then a vector */
};

/* What Canny's thinning of one row works on. */
typedef struct ep_thinning {
    const uint8_t *blurred[3]; /* above, at and below the row */
    const void *magnitudes[3]; /* the same; all bits zero outside the frame */
    uint64_t *weak, *strong;   /* a bit for each pixel, the first in the lowest */
} ep_thinning;

enum {
    EP_MAX_BLOCK_ROWS = 14,
    EP_MIN_BLOCK_WIDTH = 64,
};

/* Neighbouring rows of a binomial blur, which share most of their input. */
typedef struct ep_row_block {
    int count; /* even */
    /* From `radius` rows above the first. Those past its own are the next block's, to prefetch. */
    const uint8_t *input[2 * EP_MAX_BLOCK_ROWS + 4];
    uint8_t *blurred[EP_MAX_BLOCK_ROWS]; /* working rows, for blur_block() */
    /* Added to a total before it is cut to its high byte: 0x80, or 0x8080 for signed pixels. */
    int offset;
} ep_row_block;

enum {
    EP_END_SAMPLES = 16
};

/* The blur 1 2 1 or 1 4 6 4 1, on rows of at least EP_MIN_BLOCK_WIDTH samples. */
typedef struct ep_binomial {
    int radius, channels, samples;
    uint8_t picks[3 * EP_END_SAMPLES];
} ep_binomial;

/*
 * Indices that move a row's first or last EP_END_SAMPLES along by `shift`, with the border's
 * samples coming in from beyond that end.
 */
static inline const uint8_t *ep_end_picks(const ep_binomial *blur, ptrdiff_t shift)
{
    return blur->picks + EP_END_SAMPLES + shift;
}

enum {
    EP_MAX_BRUSH_BYTES = 4 * 64
};

/* How a word of edges paints the bytes that its 64 pixels have in one plane. */
typedef struct ep_brush {
    size_t bytes; /* a multiple of 32 */
    /* For each: it takes the paint if that byte of the word has any of these bits. */
    uint8_t byte_of_word[EP_MAX_BRUSH_BYTES], bits[EP_MAX_BRUSH_BYTES], paint[EP_MAX_BRUSH_BYTES];
} ep_brush;

/* A row to paint. */
typedef struct ep_stroke {
    const uint64_t *upper, *lower; /* the edges; they differ where two rows share their chroma */
    const uint8_t *from;
    uint8_t *to; /* may be `from` */
} ep_stroke;

/* Blurred rows have one valid pixel on each side. */
typedef struct ep_row_kernels {
    const char *name;
    int min_width; /* the most that a kernel takes in one step */

    /* From pixels of more than one byte. Deep samples give their top eight bits. */
    void (*to_grey)(ep_packing packing, const uint8_t *from, uint8_t *to, int width);

    /* Blurs down the columns of 2 radius + 1 rows. Only blur_across() need understand the sums. */
    void (*blur_down)(const ep_plan *plan, const uint8_t *const *rows, uint16_t *sums, int samples);
    /* Blurs each channel along the sums, which have `radius` valid pixels on each side. */
    void (*blur_across)(const ep_plan *plan, const uint16_t *sums, uint8_t *blurred, int samples,
                        int channels);

    /* Sobel, gain, threshold and range. */
    void (*find_edges)(const ep_plan *plan, const uint8_t *const rows[3], uint8_t *out, int width);
    /* Sobel alone, to two rows of int16_t that need not be aligned. */
    void (*find_gradients)(const uint8_t *const rows[3], uint8_t *gx, uint8_t *gy, int width);

    /* Canny's magnitudes, into a working row of up to 32 bits each that only thin() understands. */
    void (*measure)(const ep_plan *plan, const uint8_t *const rows[3], void *magnitudes, int width);
    /* Marks the peaks: as strong above the plan's `high`, or else as weak above its `low`. */
    void (*thin)(const ep_plan *plan, const ep_thinning *row, int width);
    /* Turns bits into the black and white of the plan's range. */
    void (*expand)(const ep_plan *plan, const uint64_t *bits, uint8_t *out, int width);
    /* Copies the pixels of whole words, with their edges painted. */
    void (*paint)(const ep_brush *brush, ep_stroke stroke, size_t words);

    ep_sums (*sum_laplacian)(const uint8_t *const rows[3], int width);

    /* The kernels that follow are all there, or all NULL. A block has up to this many rows. */
    int block_rows;
    /* Whole rows, which may be a frame's. It has no use for the block's offset. */
    void (*blur_binomial)(const ep_binomial *blur, const ep_row_block *block);
    /* The same for 5x5 of grey, and faster, but for two pixels at each end. */
    void (*blur_block)(const ep_row_block *block, int width);
    bool spoils_margin; /* blur_block writes before each row, so it cannot be given a frame's */
    /* Two rows of edges from four of signed pixels, where ep_fits_in_bytes() allows it. */
    void (*find_edges_in_bytes)(const ep_plan *plan, const uint8_t *const rows[4],
                                uint8_t *const out[2], int width);
} ep_row_kernels;

/*
 * A gradient counts as horizontal where |gy| <= t, and as vertical where |gy| > t + 2 |gx|, with t
 * the product of |gx| and this, which is tan 22.5 degrees, shifted down by 15 bits.
 */
enum {
    EP_TAN_22_5 = 13573
};

/* 219 / 255 in 15 bits. Its rounded product with any byte v is (219 v + 127) / 255. */
enum {
    EP_LIMITED_SCALE = 28142
};

/* Zeroes the magnitude before a row, and those after it as far as a vector of bits can reach. */
static inline void ep_clear_sides(void *magnitudes, size_t bytes_each, int width)
{
    memset((char *)magnitudes - bytes_each, 0, bytes_each);
    memset((char *)magnitudes + (size_t)width * bytes_each, 0, 65 * bytes_each);
}

/* The bits of 32 pixels from x on. It may read into the word that follows the row. */
static inline uint32_t ep_bits_from(const uint64_t *bits, ptrdiff_t x)
{
    uint64_t word;
    memcpy(&word, (const uint8_t *)bits + (size_t)x / 8, sizeof word);
    return (uint32_t)(word >> (size_t)x % 8);
}

/*
 * Runs the statements for each vector of a row, with `x` at its first pixel. The last vector ends
 * with the row and overlaps the one before, so running twice over a pixel must do no harm.
 */
#define EP_ALONG_ROW(x, width, vector, ...)                                                        \
    do {                                                                                           \
        const ptrdiff_t last_x = (width) - (vector);                                               \
        for (ptrdiff_t x = 0; x < last_x; x += (vector)) {                                         \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        const ptrdiff_t x = last_x;                                                                \
        __VA_ARGS__;                                                                               \
    } while (0)

/* Plain C, for what is left of a row after its whole words or vectors. */
void ep_paint_bytes(const ep_brush *brush, uint64_t edges, const uint8_t *from, uint8_t *to,
                    size_t bytes);
/* It counts the whole row's pixels. */
ep_sums ep_sum_laplacian_from(const uint8_t *const rows[3], int first_x, int width);

/* The kernels that this processor can run, fastest first; NULL past the last. */
const ep_row_kernels *ep_row_kernels_at(int index);

/* 1 4 6 4 1, the default, needs no multiplication and stays within 16 bits. */
static inline bool ep_is_binomial(const ep_plan *plan)
{
    return plan->radius == 2 && plan->taps[0] == 16 && plan->taps[1] == 64;
}

/*
 * Whether a magnitude can stay in saturating signed bytes. With neighbours a b c / d e f / g h i,
 * and with X = f - d and Y = h - b,
 *
 *     |gx| + |gy| = 2 max(|X + Y - (a - i)|, |X - Y - (g - c)|).
 *
 * The binomial blur bounds how fast pixels change, so that wherever a term of this saturates, the
 * true sum is 255 or more, and so is the saturated one. A reflected border is the blur of a
 * reflected picture, which keeps the bound. A replicated one is not.
 */
static inline bool ep_fits_in_bytes(const ep_plan *plan)
{
    return ep_is_binomial(plan) && plan->edges == EP_EDGES_L1 &&
           plan->border == EP_BORDER_REFLECT101 &&
           (plan->levels == EP_LEVELS_PLAIN ||
            (plan->levels == EP_LEVELS_THRESHOLD && plan->cutoff < 255));
}

extern const ep_row_kernels ep_rows_avx2, ep_rows_neon, ep_rows_portable;
/* AVX2's, but for the default filter. Only a processor with AVX-512 BW may call it. */
const ep_row_kernels *ep_rows_avx512(void);

static inline const ep_row_kernels *ep_kernels_for_width(const ep_row_kernels *kernels, int width)
{
    return width < kernels->min_width ? &ep_rows_portable : kernels;
}

#endif
