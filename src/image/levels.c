#include "image/levels.h"

#include <math.h>
#include <string.h>

enum {
    DIGIT_BITS = 16,
};

static uint64_t sign_of(sample_type type)
{
    return type.kind == UNSIGNED_SAMPLES ? 0 : 1ULL << (type.bits - 1);
}

/* What turns a sample into its key and back. Negative floats sort backwards. */
static uint64_t flips(sample_type type, bool is_negative)
{
    const uint64_t sign = sign_of(type);
    return type.kind == FLOAT_SAMPLES && is_negative ? sign | (sign - 1) : sign;
}

static double value_of_half_float(uint16_t bits)
{
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const double size = exponent == 31  ? (fraction ? NAN : INFINITY)
                        : exponent == 0 ? ldexp(fraction, -24)
                                        : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -size : size;
}

static double value_of(sample_type type, uint64_t sample)
{
    if (type.kind != FLOAT_SAMPLES) {
        const uint64_t sign = sign_of(type);
        return sign ? (double)(int64_t)((sample ^ sign) - sign) : (double)sample;
    }
    if (type.bits == 16)
        return value_of_half_float((uint16_t)sample);
    float single;
    double twice;
    memcpy(&single, &(uint32_t){(uint32_t)sample}, sizeof single);
    memcpy(&twice, &sample, sizeof twice);
    return type.bits == 32 ? single : twice;
}

static double value_of_key(sample_type type, uint64_t key)
{
    return value_of(type, key ^ flips(type, !(key & sign_of(type))));
}

static uint8_t byte_of(sample_type type, ep_window window, uint64_t sample)
{
    if (window.kind == EP_WINDOW_FIXED)
        return ep_through_window(window, value_of(type, sample));
    if (type.kind == FLOAT_SAMPLES)
        return ep_through_window((ep_window){.high = 1}, value_of(type, sample));
    const uint64_t key = sample ^ sign_of(type);
    if (type.white)
        return scale_to_byte((unsigned)key, type.white);
    return (uint8_t)(key >> (type.bits - 8));
}

static void put_in_force(levels *levels, ep_window window)
{
    levels->in_force = window;
    for (unsigned i = 0; !sample_is_wide(levels->type) && i < 1U << levels->type.bits; i++)
        levels->bytes[i] = byte_of(levels->type, window, i);
}

void levels_start(levels *levels, sample_type type, ep_window asked)
{
    memset(levels->ends, 0, sizeof levels->ends);
    levels->type = type;
    levels->asked = asked;
    levels->is_counting =
        asked.kind == EP_WINDOW_AUTO || (asked.kind == EP_WINDOW_NONE && !type.white);
    levels->unknown_bits = EP_MAX(type.bits, DIGIT_BITS);
    levels->least = INFINITY;
    levels->greatest = -INFINITY;
    put_in_force(levels, asked);
}

static ep_window alpha_window(const levels *levels)
{
    return ep_window_depth(levels->asked) ? levels->asked : (ep_window){0};
}

void levels_take_row(levels *levels, const uint16_t *from, int colours, bool has_alpha, uint8_t *to,
                     size_t count)
{
    const uint16_t sign = (uint16_t)sign_of(levels->type);
    const ep_window for_alpha = alpha_window(levels);
    const bool is_counting = levels->is_counting;
    /* Without alpha, the whole row is one run of colours. */
    const size_t run = (size_t)colours * (has_alpha ? 1 : count);
    for (size_t runs = has_alpha ? count : 1; runs > 0; runs--) {
        for (const uint16_t *end = from + run; from < end;) {
            const uint16_t sample = *from++;
            if (is_counting)
                levels->ends[0].counts[sample ^ sign]++;
            *to++ = levels->bytes[sample];
        }
        if (has_alpha)
            *to++ = byte_of(levels->type, for_alpha, *from++);
    }
}

static void count_wide(levels *levels, uint64_t sample)
{
    const double value = value_of(levels->type, sample);
    if (!isfinite(value))
        return;
    levels->least = EP_MIN(levels->least, value);
    levels->greatest = EP_MAX(levels->greatest, value);
    const uint64_t key = sample ^ flips(levels->type, sample & sign_of(levels->type));
    const uint64_t head = key >> (levels->unknown_bits - DIGIT_BITS);
    for (int i = 0; levels->asked.kind == EP_WINDOW_AUTO && i < 2; i++)
        if (head / EP_LEVELS == levels->ends[i].key)
            levels->ends[i].counts[head % EP_LEVELS]++;
}

void levels_take_wide_row(levels *levels, const uint64_t *from, int colours, bool has_alpha,
                          uint8_t *to, size_t count)
{
    const ep_window for_alpha = alpha_window(levels);
    for (; count > 0; count--) {
        for (int i = 0; i < colours; i++) {
            if (levels->is_counting)
                count_wide(levels, *from);
            *to++ = byte_of(levels->type, levels->in_force, *from++);
        }
        if (has_alpha)
            *to++ = byte_of(levels->type, for_alpha, *from++);
    }
}

static void end_first_pass(levels *levels)
{
    ranked_sample *low = &levels->ends[0], *high = &levels->ends[1];
    const uint64_t last = EP_MAX(ep_count_below(low->counts, EP_LEVELS), 1) - 1;
    low->rank = (last + 1) / EP_ONE_OUTLIER_IN;
    high->rank = last - low->rank;
    if (sample_is_wide(levels->type))
        return;
    memcpy(high->counts, low->counts, sizeof high->counts);
    levels->least = value_of_key(levels->type, ep_value_at(low->counts, &(uint64_t){0}));
    levels->greatest = value_of_key(levels->type, ep_value_at(low->counts, &(uint64_t){last}));
}

static ep_window automatic_window(const levels *levels)
{
    const double low = value_of_key(levels->type, levels->ends[0].key);
    const double high = value_of_key(levels->type, levels->ends[1].key);
    return low < high ? (ep_window){EP_WINDOW_FIXED, low, high}
                      : (ep_window){EP_WINDOW_FIXED, levels->least, levels->greatest};
}

bool levels_need_another_pass(levels *levels)
{
    if (!levels->is_counting)
        return false;
    if (levels->unknown_bits >= levels->type.bits)
        end_first_pass(levels);
    const bool is_automatic = levels->asked.kind == EP_WINDOW_AUTO;
    for (ranked_sample *end = levels->ends; end < levels->ends + 2; end++) {
        end->key = end->key * EP_LEVELS + ep_value_at(end->counts, &end->rank);
        if (is_automatic)
            memset(end->counts, 0, sizeof end->counts);
    }
    levels->unknown_bits -= DIGIT_BITS;
    levels->is_counting = is_automatic && levels->unknown_bits > 0;
    if (is_automatic && !levels->is_counting)
        put_in_force(levels, automatic_window(levels));
    return is_automatic;
}

ep_status levels_judge(const levels *levels, ep_error *error)
{
    const sample_type type = levels->type;
    if (levels->asked.kind != EP_WINDOW_NONE || type.white)
        return EP_OK;
    const bool is_in_doubt = type.kind == FLOAT_SAMPLES ? levels->least < 0 || levels->greatest > 1
                             : type.bits > 16           ? true
                                              : ep_high_byte_is_in_doubt(levels->ends[0].counts);
    if (!is_in_doubt)
        return EP_OK;
    return ep_fail(error, EP_ERROR_IO,
                   "its %d-bit samples run from %.10g to %.10g, and which of them is white is not "
                   "known; give --window auto or --window LOW,HIGH%s",
                   type.bits, levels->least, levels->greatest,
                   sample_is_wide(type) ? "" : ", or --depth N for a camera of N bits");
}
