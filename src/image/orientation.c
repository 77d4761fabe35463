#include "image/orientation.h"

#include <libexif/exif-data.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCK = 64, /* turning a square this size at a time stays within the cache */
    MAX_VALUE_BYTES = 256,
};

static _Thread_local bool has_run_out;

/*
 * libexif copies the value of every tag, and hundreds of tags may each claim the whole block. It
 * passes over a value that it gets no memory for, and the orientation is a small one.
 */
static void *allocate_if_small(ExifLong size)
{
    if (size > MAX_VALUE_BYTES)
        return NULL;
    void *memory = calloc(1, size);
    has_run_out |= !memory;
    return memory;
}

static void *reallocate(void *memory, ExifLong size)
{
    void *moved = realloc(memory, size);
    has_run_out |= !moved && size > 0;
    return moved;
}

/* The standard wants a SHORT, but cameras use every integer type. Any other type gives 0. */
static uint32_t integer_of(const ExifEntry *entry, ExifByteOrder order)
{
    if (entry->size < exif_format_get_size(entry->format))
        return 0;
    switch (entry->format) {
    case EXIF_FORMAT_BYTE:
    case EXIF_FORMAT_SBYTE:
        return entry->data[0];
    case EXIF_FORMAT_SHORT:
    case EXIF_FORMAT_SSHORT:
        return exif_get_short(entry->data, order);
    case EXIF_FORMAT_LONG:
    case EXIF_FORMAT_SLONG:
        return exif_get_long(entry->data, order);
    default:
        return 0;
    }
}

ep_status orientation_from_exif(const uint8_t *block, size_t size, int *orientation,
                                ep_error *error)
{
    has_run_out = false;
    ExifMem *allocator = exif_mem_new(allocate_if_small, reallocate, free);
    ExifData *exif = exif_data_new_mem(allocator);
    exif_mem_unref(allocator);
    if (!exif)
        return ep_out_of_memory(error);
    exif_data_unset_option(exif, EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
    exif_data_load_data(exif, block, (unsigned)size);
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    const uint32_t value = entry ? integer_of(entry, exif_data_get_byte_order(exif)) : 0;
    *orientation = value >= 1 && value <= 8 ? (int)value : UPRIGHT;
    exif_data_unref(exif);
    return has_run_out ? ep_out_of_memory(error) : EP_OK;
}

/* Copies `count` pixels that lie `step` bytes apart. */
static inline void gather(const uint8_t *from, ptrdiff_t step, size_t channels, uint8_t *to,
                          int count)
{
    for (int x = 0; x < count; x++, to += channels)
        memcpy(to, from + x * step, channels);
}

void orientation_apply(int orientation, const plane *stored, const plane *upright)
{
    const ptrdiff_t channels = stored->channels;
    /* Start at the stored corner that belongs at the top left, and walk away from it. */
    const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
    const bool from_bottom =
        orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    const uint8_t *corner = plane_row(stored, from_bottom ? stored->height - 1 : 0) +
                            (from_right ? stored->width - 1 : 0) * channels;
    const ptrdiff_t along_row = from_right ? -channels : channels;
    const ptrdiff_t along_column = (from_bottom ? -1 : 1) * (ptrdiff_t)stored->stride;
    const ptrdiff_t right = orientation_is_sideways(orientation) ? along_column : along_row;
    const ptrdiff_t down = orientation_is_sideways(orientation) ? along_row : along_column;

    for (int top = 0; top < upright->height; top += BLOCK)
        for (int left = 0; left < upright->width; left += BLOCK)
            for (int y = top; y < EP_MIN(top + BLOCK, upright->height); y++) {
                const uint8_t *from = corner + y * down + left * right;
                uint8_t *to = plane_row(upright, y) + left * channels;
                const int count = EP_MIN(BLOCK, upright->width - left);
                /* A constant size spares a call for each pixel. */
                if (channels == 1)
                    gather(from, right, 1, to, count);
                else
                    gather(from, right, RGB_CHANNELS, to, count);
            }
}
