#include "image/tiff_layout.h"

#include "image/formats.h"

enum {
    PHOTOMETRIC_LINEAR_RAW = 34892,
    LONGEST_TILE_SIDE = 2 * EP_MAX_SIDE,
    MOST_SAMPLES = 16,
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
static bool is_camera_raw(const tiff_layout *layout, TIFF *tiff)
{
    uint16_t count;
    void *values;
    const bool is_preview = long_field(tiff, TIFFTAG_SUBFILETYPE, 0) & FILETYPE_REDUCEDIMAGE;
    return layout->photometric == PHOTOMETRIC_CFA ||
           layout->photometric == PHOTOMETRIC_LINEAR_RAW ||
           TIFFGetField(tiff, TIFFTAG_DNGVERSION, &values) ||
           (is_preview && TIFFGetField(tiff, TIFFTAG_SUBIFD, &count, &values));
}

/* Every build reads the same ones, whatever else its libtiff has. */
static ep_status check_compression(uint16_t compression, ep_error *error)
{
    static const uint16_t READ[] = {
        COMPRESSION_NONE,      COMPRESSION_PACKBITS,      COMPRESSION_LZW,
        COMPRESSION_DEFLATE,   COMPRESSION_ADOBE_DEFLATE, COMPRESSION_CCITTRLE,
        COMPRESSION_CCITTRLEW, COMPRESSION_CCITTFAX3,     COMPRESSION_CCITTFAX4,
        COMPRESSION_JPEG,      COMPRESSION_OJPEG};
    for (size_t i = 0; i < EP_COUNT(READ); i++)
        if (compression == READ[i])
            return EP_OK;
    const TIFFCodec *codec = TIFFFindCODEC(compression);
    return ep_fail(error, EP_ERROR_IO, "TIFF with %s compression (%u) " NOT_SUPPORTED,
                   codec ? codec->name : "unknown", compression);
}

static const char *name_of_unsupported_colours(uint16_t photometric)
{
    switch (photometric) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_PALETTE:
    case PHOTOMETRIC_RGB:
    case PHOTOMETRIC_YCBCR:
        return NULL;
    case PHOTOMETRIC_SEPARATED:
        return "CMYK";
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
    case PHOTOMETRIC_ITULAB:
        return "Lab";
    default:
        return "a rare colour space";
    }
}

static ep_status check_samples(const tiff_layout *layout, TIFF *tiff, ep_error *error)
{
    const uint16_t format = short_field(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    const unsigned bits = layout->bits;
    const char *colours = name_of_unsupported_colours(layout->photometric);
    if (colours)
        return ep_fail(error, EP_ERROR_IO, "TIFF in %s " NOT_SUPPORTED, colours);
    if (format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID)
        return ep_fail(error, EP_ERROR_IO, "TIFF of %s samples " NOT_SUPPORTED,
                       format == SAMPLEFORMAT_INT ? "signed" : "floating-point");
    if (bits != 1 && bits != 2 && bits != 4 && bits != 8 && bits != 16)
        return ep_fail(error, EP_ERROR_IO, "%u-bit TIFF " NOT_SUPPORTED, bits);
    if (layout->samples < layout->colours || layout->samples > MOST_SAMPLES)
        return ep_fail(error, EP_ERROR_IO, "TIFF of %u samples a pixel " NOT_SUPPORTED,
                       layout->samples);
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

static void read_alpha(tiff_layout *layout, TIFF *tiff)
{
    uint16_t count = 0, *kinds = NULL;
    if (layout->samples == layout->colours)
        return;
    if (!TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds) || count == 0) {
        /* OpenCV writes RGBA without the tag. */
        layout->has_alpha =
            layout->photometric == PHOTOMETRIC_RGB && layout->samples == RGB_CHANNELS + 1;
        return;
    }
    layout->is_premultiplied = kinds[0] == EXTRASAMPLE_ASSOCALPHA;
    layout->has_alpha = layout->is_premultiplied || kinds[0] == EXTRASAMPLE_UNASSALPHA;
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
    return EP_OK;
}

ep_status tiff_layout_read(tiff_layout *layout, TIFF *tiff, ep_error *error)
{
    *layout = (tiff_layout){
        .width = long_field(tiff, TIFFTAG_IMAGEWIDTH, 0),
        .height = long_field(tiff, TIFFTAG_IMAGELENGTH, 0),
        .compression = short_field(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE),
        .bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE, 1),
        .orientation = short_field(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT),
        .samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
        .is_planar = short_field(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE};
    const uint16_t usual_grey = layout->bits == 1 ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK;
    layout->photometric = short_field(
        tiff, TIFFTAG_PHOTOMETRIC, layout->samples < RGB_CHANNELS ? usual_grey : PHOTOMETRIC_RGB);
    /* Luma alone is grey. */
    if (layout->photometric == PHOTOMETRIC_YCBCR && layout->samples == 1)
        layout->photometric = PHOTOMETRIC_MINISBLACK;
    const bool has_three =
        layout->photometric == PHOTOMETRIC_RGB || layout->photometric == PHOTOMETRIC_YCBCR;
    layout->colours = has_three ? RGB_CHANNELS : 1;
    if (is_camera_raw(layout, tiff))
        return ep_fail(error, EP_ERROR_IO, CAMERA_RAW " " NOT_SUPPORTED);
    EP_TRY(check_compression(layout->compression, error));
    EP_TRY(check_samples(layout, tiff, error));
    if (layout->photometric == PHOTOMETRIC_PALETTE)
        EP_TRY(read_palette(layout, tiff, error));
    read_alpha(layout, tiff);
    return read_blocks(layout, tiff, error);
}

bool tiff_has_colour(const tiff_layout *layout)
{
    uint16_t *const *palette = layout->palette;
    for (size_t i = 0; palette[0] && i < 1U << layout->bits; i++)
        if (palette[0][i] != palette[1][i] || palette[0][i] != palette[2][i])
            return true;
    return layout->colours == RGB_CHANNELS;
}
