/*
 * From samples of more than 8 bits to bytes. A picture's rows pass through once, or several times
 * where the window has to be found first. No pass keeps the samples.
 */
#ifndef EP_IMAGE_LEVELS_H
#define EP_IMAGE_LEVELS_H

#include "base/window.h"

typedef struct sample_type {
    enum {
        UNSIGNED_SAMPLES,
        SIGNED_SAMPLES,
        FLOAT_SAMPLES,
    } kind;
    int bits;
    unsigned white; /* where the format declares it, and otherwise 0 */
} sample_type;

static inline bool sample_is_wide(sample_type type)
{
    return type.bits > 16 || type.kind == FLOAT_SAMPLES;
}

/* The sample at some place in a picture's sorted samples, found 16 bits in each pass. */
typedef struct ranked_sample {
    uint64_t key;  /* the bits that are known; keys sort as the values do */
    uint64_t rank; /* among the samples that start with those bits */
    uint32_t counts[EP_LEVELS];
} ranked_sample;

typedef struct levels {
    sample_type type;
    ep_window asked, in_force;
    bool is_counting;
    int unknown_bits;
    double least, greatest;
    ranked_sample ends[2];
    uint8_t bytes[EP_LEVELS]; /* for each sample that is not wide */
} levels;

/* Call it before each picture's first pass. */
void levels_start(levels *levels, sample_type type, ep_window asked);

/* Converts `count` pixels of `colours` samples, and then alpha if any. `to` may be `from`. */
void levels_take_row(levels *levels, const uint16_t *from, int colours, bool has_alpha, uint8_t *to,
                     size_t count);
void levels_take_wide_row(levels *levels, const uint64_t *from, int colours, bool has_alpha,
                          uint8_t *to, size_t count);

/* Call it after each pass. True if the bytes are not yet right, and the rows must come again. */
bool levels_need_another_pass(levels *levels);

/* After the last pass: fails if no window was asked for, and the samples' meaning is in doubt. */
ep_status levels_judge(const levels *levels, ep_error *error);

/* Scales 0..highest to 0..255, rounded. A larger value gives 255. */
static inline uint8_t scale_to_byte(unsigned value, unsigned highest)
{
    return (uint8_t)((EP_MIN(value, highest) * 255 + highest / 2) / highest);
}

#endif
