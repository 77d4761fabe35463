#include "image/tiff_pixels.h"

#include "image/channels.h"

#include <string.h>

enum {
    MOST_USED_SAMPLES = INKS + 1
};

int tiff_pixel_channels(const tiff_layout *layout)
{
    return (layout->palette[0] || layout->colours > 1 ? RGB_CHANNELS : 1) + layout->has_alpha;
}

size_t tiff_pixels_room(const tiff_layout *layout)
{
    const size_t sample_bytes = sample_is_wide(layout->type) ? sizeof(uint64_t) : sizeof(uint16_t);
    return EP_MAX(sample_bytes * MOST_USED_SAMPLES * layout->block_width, layout->row_bytes);
}

/* Whole bytes are in this machine's order, and other sizes are packed from the highest bit down. */
static inline uint64_t sample_at(const uint8_t *row, size_t bits, size_t index)
{
    const void *samples = row;
    if (bits % 8 == 0)
        return bits == 8    ? row[index]
               : bits == 16 ? ((const uint16_t *)samples)[index]
               : bits == 32 ? ((const uint32_t *)samples)[index]
                            : ((const uint64_t *)samples)[index];
    const size_t end = (index + 1) * bits;
    unsigned gathered = 0;
    for (size_t byte = index * bits / 8; 8 * byte < end; byte++)
        gathered = gathered << 8 | row[byte];
    return gathered >> (-end % 8) & ((1U << bits) - 1);
}

/* Puts the samples that are used side by side in `room`, at 16 or at 64 bits. */
static void unpack(const tiff_layout *layout, const uint8_t *row, size_t count, void *room)
{
    const size_t used = (size_t)tiff_used_samples(layout), bits = layout->bits;
    const size_t step = layout->is_planar ? 1 : layout->samples;
    const bool is_wide = sample_is_wide(layout->type);
    for (size_t i = 0; i < used; i++) {
        const uint8_t *from = layout->is_planar ? row + i * layout->block_bytes : row;
        const size_t first = layout->is_planar ? 0 : layout->used[i];
        for (size_t x = 0; x < count; x++)
            if (is_wide)
                ((uint64_t *)room)[x * used + i] = sample_at(from, bits, first + x * step);
            else
                ((uint16_t *)room)[x * used + i] =
                    (uint16_t)sample_at(from, bits, first + x * step);
    }
}

/* From the right, since a colour takes more room than the index that it replaces. */
static void look_up_colours(const tiff_layout *layout, void *room, size_t count)
{
    const size_t used = (size_t)tiff_used_samples(layout);
    for (size_t x = count; x-- > 0;) {
        const uint16_t *samples = (const uint16_t *)room + x * used;
        const unsigned index = samples[0], alpha = samples[used - 1];
        uint8_t *to = (uint8_t *)room + x * (RGB_CHANNELS + used - 1);
        for (int i = 0; i < RGB_CHANNELS; i++)
            to[i] = (uint8_t)(layout->palette[i][index] >> layout->palette_shift);
        if (layout->has_alpha)
            to[RGB_CHANNELS] = layout->bits == 16 ? (uint8_t)(alpha >> 8)
                                                  : scale_to_byte(alpha, (1U << layout->bits) - 1);
    }
}

static void scale_shallow(const tiff_layout *layout, const uint16_t *from, uint8_t *to,
                          size_t count)
{
    const unsigned highest = (1U << EP_MIN(layout->bits, 8)) - 1;
    const unsigned sign = layout->type.kind == SIGNED_SAMPLES ? highest / 2 + 1 : 0;
    const bool is_exact = UINT8_MAX % highest == 0; /* which spares a division for each sample */
    for (size_t i = 0, factor = UINT8_MAX / highest; i < count; i++)
        to[i] = is_exact ? (uint8_t)((from[i] ^ sign) * factor)
                         : scale_to_byte(from[i] ^ sign, highest);
}

/* Undoes the multiplication by alpha, and makes 0 black. */
static void straighten(const tiff_layout *layout, uint8_t *pixel, size_t colours, size_t count)
{
    for (; count > 0; count--, pixel += colours + layout->has_alpha)
        for (size_t i = 0; i < colours; i++) {
            if (layout->is_premultiplied && pixel[colours] > 0)
                pixel[i] = scale_to_byte(pixel[i], pixel[colours]);
            if (layout->photometric == PHOTOMETRIC_MINISWHITE)
                pixel[i] = UINT8_MAX - pixel[i];
        }
}

static void mix_inks(const tiff_layout *layout, uint8_t *row, size_t count)
{
    uint8_t *to = row;
    for (const uint8_t *inks = row; count > 0; count--, inks += INKS + layout->has_alpha) {
        const int paper = UINT8_MAX - inks[INKS - 1];
        for (int i = 0; i < RGB_CHANNELS; i++)
            *to++ = (uint8_t)(((UINT8_MAX - inks[i]) * paper + UINT8_MAX / 2) / UINT8_MAX);
        if (layout->has_alpha)
            *to++ = inks[INKS];
    }
}

static void narrow(const tiff_layout *layout, levels *levels, const uint8_t *row, size_t count,
                   void *room)
{
    const size_t used = (size_t)tiff_used_samples(layout);
    const bool is_unpacked = layout->bits == 16 && tiff_uses_whole_rows(layout) && levels &&
                             !sample_is_wide(layout->type);
    if (!is_unpacked)
        unpack(layout, row, count, room);
    if (layout->palette[0])
        look_up_colours(layout, room, count);
    else if (!levels)
        scale_shallow(layout, room, room, count * used);
    else if (sample_is_wide(layout->type))
        levels_take_wide_row(levels, room, layout->colours, layout->has_alpha, room, count);
    else
        levels_take_row(levels, is_unpacked ? (const void *)row : room, layout->colours,
                        layout->has_alpha, room, count);
}

const uint8_t *tiff_pixels_of_row(const tiff_layout *layout, levels *levels, const uint8_t *row,
                                  size_t count, void *room)
{
    const bool is_straight =
        !layout->is_premultiplied && layout->photometric != PHOTOMETRIC_MINISWHITE;
    if (layout->bits == 8 && layout->type.kind == UNSIGNED_SAMPLES && is_straight &&
        tiff_uses_whole_rows(layout) && !layout->palette[0] && layout->colours != INKS)
        return row;
    narrow(layout, levels, row, count, room);
    if (!is_straight)
        straighten(layout, room, layout->palette[0] ? RGB_CHANNELS : (size_t)layout->colours,
                   count);
    if (layout->colours == INKS)
        mix_inks(layout, room, count);
    return room;
}
