#include "image/exif.h"

#include "image/orientation.h"

#include <libexif/exif-data.h>
#include <stdlib.h>

enum {
    MAX_VALUE_BYTES = 256,
};

static _Thread_local bool has_run_out;

/*
 * libexif copies the value of every tag, and hundreds of tags may each claim the whole block. It
 * passes over a value that it gets no memory for, and those that are wanted are small.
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
static uint32_t integer_of(ExifData *exif, ExifTag tag)
{
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], tag);
    const ExifByteOrder order = exif_data_get_byte_order(exif);
    if (!entry || entry->size < exif_format_get_size(entry->format))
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

static double ratio_of(ExifData *exif, ExifTag tag)
{
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], tag);
    if (!entry || entry->format != EXIF_FORMAT_RATIONAL || entry->size < sizeof(ExifRational))
        return integer_of(exif, tag);
    const ExifRational ratio = exif_get_rational(entry->data, exif_data_get_byte_order(exif));
    return ratio.denominator ? (double)ratio.numerator / ratio.denominator : 0;
}

ep_status exif_read(const uint8_t *block, size_t size, int *orientation, metadata *metadata,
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
    const uint32_t value = integer_of(exif, EXIF_TAG_ORIENTATION);
    *orientation = value >= 1 && value <= 8 ? (int)value : UPRIGHT;
    metadata_set_tagged_resolution(metadata, ratio_of(exif, EXIF_TAG_X_RESOLUTION),
                                   ratio_of(exif, EXIF_TAG_Y_RESOLUTION),
                                   integer_of(exif, EXIF_TAG_RESOLUTION_UNIT));
    exif_data_unref(exif);
    return has_run_out ? ep_out_of_memory(error) : EP_OK;
}
