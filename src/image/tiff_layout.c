#include "image/tiff_layout.h"

#include "image/image.h"

enum {
    PHOTOMETRIC_LINEAR_RAW = 34892,
    LONGEST_TILE_SIDE = 2 * EP_MAX_SIDE,
    MOST_SAMPLES = 64,
};

static uint16_t short_field(TIFF *tiff, uint32_t tag, uint16_t otherwise)
{
    TIFFGetField(tiff, tag, &otherwise);
    return otherwise;
}

static uint32_t long_field(TIFF *tiff, uint32_t tag, uint32_t otherwise)
{
    TIFFGetField(tiff, tag, &otherwise);
    return otherwise;
}

/* A raw file's first page is the sensor's mosaic, or a preview with the real picture below it. */
bool tiff_is_camera_raw(TIFF *tiff)
{
    uint16_t count;
    void *values;
    const uint16_t photometric = short_field(tiff, TIFFTAG_PHOTOMETRIC, 0);
    const bool is_preview = long_field(tiff, TIFFTAG_SUBFILETYPE, 0) & FILETYPE_REDUCEDIMAGE;
    return photometric == PHOTOMETRIC_CFA || photometric == PHOTOMETRIC_LINEAR_RAW ||
           TIFFGetField(tiff, TIFFTAG_DNGVERSION, &values) ||
           (is_preview && TIFFGetField(tiff, TIFFTAG_SUBIFD, &count, &values));
}

/* Every build reads the same compressions, whatever else its libtiff has. Others give 0. */
double tiff_best_compression(const tiff_layout *layout)
{
    switch (layout->compression) {
    case COMPRESSION_NONE:
        return 1;
    case COMPRESSION_PACKBITS:
        return 128 / 2.0; /* a run in two bytes */
    case COMPRESSION_LZW:
        return 4096 / 1.5; /* the longest string in a code of 12 bits */
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
        return BEST_DEFLATE_COMPRESSION;
    case COMPRESSION_CCITTRLE:
    case COMPRESSION_CCITTRLEW:
    case COMPRESSION_CCITTFAX3:
    case COMPRESSION_CCITTFAX4:
        /* A row in a bit, and only for black and white. */
        return layout->bits * layout->samples == 1 ? 8.0 * (double)layout->row_bytes : 0;
    case COMPRESSION_JPEG:
    case COMPRESSION_OJPEG:
        return 8 * 64 * RGB_CHANNELS; /* a block of luma in a bit, and its chroma in less */
    default:
        return 0;
    }
}

static ep_status check_compression(tiff_layout *layout, TIFF *tiff, ep_error *error)
{
    const TIFFCodec *codec = TIFFFindCODEC(layout->compression);
    if (tiff_best_compression(layout) == 0)
        return ep_fail(error, EP_ERROR_IO, "TIFF with %s compression (%u) " NOT_SUPPORTED,
                       codec ? codec->name : "unknown", layout->compression);
    /* libtiff keeps the tag in another form where the compression does not know it. */
    layout->predictor = tiff_is_deflated(layout)
                            ? short_field(tiff, TIFFTAG_PREDICTOR, PREDICTOR_NONE)
                            : PREDICTOR_NONE;
    if (layout->predictor > PREDICTOR_FLOATINGPOINT ||
        (layout->predictor > PREDICTOR_NONE && layout->bits % 8 != 0))
        return ep_fail(error, EP_ERROR_IO, "%u-bit TIFF with predictor %u " NOT_SUPPORTED,
                       layout->bits, layout->predictor);
    return EP_OK;
}

static const char *name_of_unsupported_colours(uint16_t photometric, TIFF *tiff)
{
    switch (photometric) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_PALETTE:
    case PHOTOMETRIC_RGB:
    case PHOTOMETRIC_YCBCR:
        return NULL;
    case PHOTOMETRIC_SEPARATED:
        return short_field(tiff, TIFFTAG_INKSET, INKSET_CMYK) == INKSET_CMYK ? NULL
                                                                             : "spot colours";
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
    case PHOTOMETRIC_ITULAB:
        return "Lab";
    default:
        return "a rare colour space";
    }
}

static ep_status read_sample_type(tiff_layout *layout, TIFF *tiff, ep_error *error)
{
    const uint16_t format = short_field(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    const unsigned bits = layout->bits;
    const bool is_float = format == SAMPLEFORMAT_IEEEFP;
    const bool is_packed = bits > 0 && bits < 16 && !is_float;
    const bool may_be_wide =
        layout->photometric != PHOTOMETRIC_PALETTE && layout->photometric != PHOTOMETRIC_YCBCR;
    layout->type = (sample_type){.kind = is_float                     ? FLOAT_SAMPLES
                                         : format == SAMPLEFORMAT_INT ? SIGNED_SAMPLES
                                                                      : UNSIGNED_SAMPLES,
                                 .bits = (int)bits,
                                 .white = is_packed ? (1U << bits) - 1 : 0};
    if (format > SAMPLEFORMAT_VOID)
        return ep_fail(error, EP_ERROR_IO, "TIFF of complex samples " NOT_SUPPORTED);
    if ((!is_packed && bits != 16 && bits != 32 && bits != 64) ||
        (sample_is_wide(layout->type) && !may_be_wide))
        return ep_fail(error, EP_ERROR_IO, "this %u-bit TIFF " NOT_SUPPORTED, bits);
    return EP_OK;
}

static ep_status check_samples(const tiff_layout *layout, TIFF *tiff, ep_error *error)
{
    const char *colours = name_of_unsupported_colours(layout->photometric, tiff);
    if (colours)
        return ep_fail(error, EP_ERROR_IO, "TIFF in %s " NOT_SUPPORTED, colours);
    if (layout->samples < layout->colours || layout->samples > MOST_SAMPLES)
        return ep_fail(error, EP_ERROR_IO, "TIFF of %u samples a pixel " NOT_SUPPORTED,
                       layout->samples);
    if (long_field(tiff, TIFFTAG_IMAGEDEPTH, 1) > 1)
        return ep_fail(error, EP_ERROR_IO, "TIFF with a volume in one page " NOT_SUPPORTED);
    return EP_OK;
}

/* The standard wants entries of 16 bits, but some old writers store 8. */
static ep_status read_palette(tiff_layout *layout, TIFF *tiff, ep_error *error)
{
    uint16_t **palette = layout->palette;
    if (!TIFFGetField(tiff, TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2]))
        return ep_fail(error, EP_ERROR_IO, "damaged TIFF: it lacks its palette");
    for (size_t i = 0; i < 1U << layout->bits; i++)
        if ((palette[0][i] | palette[1][i] | palette[2][i]) > UINT8_MAX)
            layout->palette_shift = 8;
    return EP_OK;
}

/* Gives 0 without the tag. With it, libtiff pads the list to reach the pixel's last sample. */
static uint16_t extra_samples(TIFF *tiff, uint16_t **kinds)
{
    uint16_t count;
    return TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, kinds) ? count : 0;
}

/* Without the tag, the number of samples tells. */
static uint16_t read_photometric(const tiff_layout *layout, TIFF *tiff)
{
    uint16_t *kinds;
    const int colours = layout->samples - (extra_samples(tiff, &kinds) > 0);
    const uint16_t grey = layout->bits == 1 ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK;
    const uint16_t colour = colours == INKS ? PHOTOMETRIC_SEPARATED : PHOTOMETRIC_RGB;
    const uint16_t photometric =
        short_field(tiff, TIFFTAG_PHOTOMETRIC, colours < RGB_CHANNELS ? grey : colour);
    /* Luma alone is grey. */
    return photometric == PHOTOMETRIC_YCBCR && layout->samples == 1 ? PHOTOMETRIC_MINISBLACK
                                                                    : photometric;
}

static void choose_samples(tiff_layout *layout, TIFF *tiff)
{
    uint16_t *kinds = NULL;
    const int extras = EP_MIN(extra_samples(tiff, &kinds), layout->samples - layout->colours);
    for (int i = 0; i <= layout->colours; i++)
        layout->used[i] = (uint16_t)i;
    /* OpenCV writes RGBA without the tag. */
    layout->has_alpha = layout->is_alpha_untagged =
        !extras && layout->photometric == PHOTOMETRIC_RGB && layout->samples == RGB_CHANNELS + 1;
    for (int i = 0; i < extras && !layout->has_alpha; i++) {
        layout->is_premultiplied = kinds[i] == EXTRASAMPLE_ASSOCALPHA;
        layout->has_alpha = layout->is_premultiplied || kinds[i] == EXTRASAMPLE_UNASSALPHA;
        layout->used[layout->colours] = (uint16_t)(layout->colours + i);
    }
}

static void choose_channel(tiff_layout *layout, int channel)
{
    const bool is_grey = layout->colours == 1 && !layout->palette[0];
    layout->channels = is_grey ? layout->samples - layout->has_alpha : 1;
    channel = EP_MIN(channel, layout->channels - 1);
    layout->used[0] = (uint16_t)(channel + (layout->has_alpha && channel >= layout->used[1]));
}

static ep_status read_blocks(tiff_layout *layout, TIFF *tiff, ep_error *error)
{
    const uint32_t rows = long_field(tiff, TIFFTAG_ROWSPERSTRIP, UINT32_MAX);
    const bool is_tiled = TIFFIsTiled(tiff);
    layout->block_width = is_tiled ? long_field(tiff, TIFFTAG_TILEWIDTH, 0) : layout->width;
    layout->block_height =
        is_tiled ? long_field(tiff, TIFFTAG_TILELENGTH, 0) : EP_MIN(rows, layout->height);
    if (!layout->block_width || !layout->block_height ||
        (is_tiled && EP_MAX(layout->block_width, layout->block_height) > LONGEST_TILE_SIDE))
        return ep_fail(error, EP_ERROR_IO, "damaged TIFF: its strips or tiles are %ux%u",
                       layout->block_width, layout->block_height);
    const size_t pixel_bits = (size_t)layout->bits * (layout->is_planar ? 1U : layout->samples);
    layout->row_bytes = ep_divide_up(layout->block_width * pixel_bits, 8);
    layout->block_bytes = layout->row_bytes * layout->block_height;
    return EP_OK;
}

ep_status tiff_layout_read(tiff_layout *layout, TIFF *tiff, int channel, ep_error *error)
{
    *layout = (tiff_layout){
        .width = long_field(tiff, TIFFTAG_IMAGEWIDTH, 0),
        .height = long_field(tiff, TIFFTAG_IMAGELENGTH, 0),
        .compression = short_field(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE),
        .bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE, 1),
        .orientation = short_field(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT),
        .samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
        .is_swapped = TIFFIsByteSwapped(tiff),
        .is_planar = short_field(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE};
    layout->photometric = read_photometric(layout, tiff);
    const bool has_three =
        layout->photometric == PHOTOMETRIC_RGB || layout->photometric == PHOTOMETRIC_YCBCR;
    layout->colours = has_three                                      ? RGB_CHANNELS
                      : layout->photometric == PHOTOMETRIC_SEPARATED ? INKS
                                                                     : 1;
    EP_TRY(check_samples(layout, tiff, error));
    EP_TRY(read_sample_type(layout, tiff, error));
    if (layout->photometric == PHOTOMETRIC_PALETTE)
        EP_TRY(read_palette(layout, tiff, error));
    choose_samples(layout, tiff);
    choose_channel(layout, channel);
    EP_TRY(read_blocks(layout, tiff, error));
    return check_compression(layout, tiff, error);
}

bool tiff_has_colour(const tiff_layout *layout)
{
    uint16_t *const *palette = layout->palette;
    for (size_t i = 0; palette[0] && i < 1U << layout->bits; i++)
        if (palette[0][i] != palette[1][i] || palette[0][i] != palette[2][i])
            return true;
    return layout->colours > 1;
}
