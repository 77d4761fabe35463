/*
 * Rounded lengths up to 255, in integers: a float's root would take half of a Cortex-A72's time.
 * A guess is refined until it is right or one short, and then corrected. Tests try every input.
 */
#ifndef EP_CPU_NEON_HYPOTENUSE_H
#define EP_CPU_NEON_HYPOTENUSE_H

#include "cpu/neon/vectors.h"

/* The longer side, and half of what the shorter has above 9/32 of that. It may be 5% short. */
INLINE uint8x16_t guessed(uint8x16_t longer, uint8x16_t shorter)
{
    const uint8x16_t excess = vqsubq_u8(shorter, vrsraq_n_u8(vrshrq_n_u8(longer, 2), longer, 5));
    return vqaddq_u8(longer, vshrq_n_u8(excess, 1));
}

INLINE uint8x16_t high_bytes(wide values)
{
    return vuzp2q_u8(vreinterpretq_u8_u16(values.low), vreinterpretq_u8_u16(values.high));
}

/* Newton's step: what the root's square lacks, over twice the root. */
INLINE uint8x16_t refined(uint8x16_t root, wide square)
{
    /* About 4096 over the largest of each 16 roots, so that no step goes too far. */
    const uint8x16_t inverses = {255, 128, 86, 64, 52, 43, 37, 32, 29, 26, 24, 22, 20, 19, 17, 16};
    const wide lack = subtract(square, product(root, root));
    const uint8x16_t lack_over_32 = vqshrun_high_n_s16(
        vqshrun_n_s16(vreinterpretq_s16_u16(lack.low), 5), vreinterpretq_s16_u16(lack.high), 5);
    const uint8x16_t inverse = vqtbl1q_u8(inverses, vshrq_n_u8(root, 4));
    return vqaddq_u8(root, high_bytes(product(lack_over_32, inverse)));
}

/* A root rounds up from r where its square exceeds r (r + 1). */
INLINE uint8x16_t corrected(uint8x16_t root, wide square)
{
    const uint8x16_t next = vqaddq_u8(root, vdupq_n_u8(1));
    const wide middle = product(root, next);
    const wide is_short = {vcgtq_u16(square.low, middle.low), vcgtq_u16(square.high, middle.high)};
    return vbslq_u8(high_bytes(is_short), next, root);
}

/* The square may wrap around, but then the root has saturated before it is compared. */
INLINE uint8x16_t hypotenuse(uint8x16_t longer, uint8x16_t shorter)
{
    const wide square = add_product(product(longer, longer), shorter, shorter);
    return corrected(refined(guessed(longer, shorter), square), square);
}

#endif
