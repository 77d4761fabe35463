#include "image/formats.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

enum {
    HEAD_SIZE = 32
};

#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const image_format FORMATS[] = {
    {"JPEG", SIGNATURE("\xff\xd8\xff"), &JPEG_DECODER},
    {"PNG", SIGNATURE("\x89PNG"), &PNG_DECODER},
    {"PGM", SIGNATURE("P5_"), &PNM_DECODER},
    {"PPM", SIGNATURE("P6_"), &PNM_DECODER},
    {"plain-text PBM", SIGNATURE("P1_"), &PNM_DECODER},
    {"plain-text PBM", SIGNATURE(BYTE_ORDER_MARK "P1_"), &PNM_DECODER},
    {"plain-text PGM", SIGNATURE("P2_"), &PNM_DECODER},
    {"plain-text PGM", SIGNATURE(BYTE_ORDER_MARK "P2_"), &PNM_DECODER},
    {"plain-text PPM", SIGNATURE("P3_"), &PNM_DECODER},
    {"plain-text PPM", SIGNATURE(BYTE_ORDER_MARK "P3_"), &PNM_DECODER},
    {"PBM", SIGNATURE("P4_"), &PNM_DECODER},
    {"PAM", SIGNATURE("P7_"), NULL},
    {"WebP", SIGNATURE("RIFF????WEBP"), NULL},
    {"HEIC", SIGNATURE("????ftyphei"), NULL},
    {"HEIC", SIGNATURE("????ftyphev"), NULL},
    {"HEIC", SIGNATURE("????ftypmif1"), NULL},
    {"HEIC", SIGNATURE("????ftypmsf1"), NULL},
    {"AVIF", SIGNATURE("????ftypavi"), NULL},
    {CAMERA_RAW, SIGNATURE("II*\0????CR\2"), NULL},
    {"TIFF", SIGNATURE("II*\0"), &TIFF_DECODER},
    {"TIFF", SIGNATURE("MM\0*"), &TIFF_DECODER},
    {"TIFF", SIGNATURE("II+\0"), &TIFF_DECODER},
    {"TIFF", SIGNATURE("MM\0+"), &TIFF_DECODER},
    {"BMP", SIGNATURE("BM????\0\0\0\0"), &BMP_DECODER},
    {"BMP", SIGNATURE("BM?????????????\0\0\0"), &BMP_DECODER}, /* with the reserved bytes in use */
    {"GIF", SIGNATURE("GIF8?a"), NULL},
    {"JPEG XL", SIGNATURE("\0\0\0\x0cJXL "), NULL},
    {"JPEG 2000", SIGNATURE("\0\0\0\x0cjP  "), NULL},
};

/*
 * Raw files that are no TIFFs. In a folder they are passed over, so that they neither fail a run
 * nor change the output name of the JPEG beside them.
 */
static const image_format OTHER_RAW_FORMATS[] = {
    {CAMERA_RAW, SIGNATURE("????ftypcrx "), NULL}, {CAMERA_RAW, SIGNATURE("FUJIFILMCCD"), NULL},
    {CAMERA_RAW, SIGNATURE("IIR?\b\0"), NULL},     {CAMERA_RAW, SIGNATURE("MMOR"), NULL},
    {CAMERA_RAW, SIGNATURE("IIU\0"), NULL},
};

static bool leads_to_number(const uint8_t *text, size_t size)
{
    size_t at = 0;
    while (at < size && isspace(text[at]))
        at++;
    return at == size || text[at] == '#' || (at > 0 && isdigit(text[at]));
}

static bool matches(const image_format *format, const uint8_t *head, size_t size)
{
    for (size_t i = 0; i < format->size; i++) {
        const uint8_t wanted = (uint8_t)format->signature[i];
        if (i == size || (wanted != '?' && wanted != '_' && head[i] != wanted))
            return false;
        if (wanted == '_')
            return leads_to_number(head + i, size - i);
    }
    return true;
}

ep_status image_identify(FILE *file, const image_format **found, ep_error *error)
{
    uint8_t head[HEAD_SIZE];
    const size_t size = fread(head, 1, sizeof head, file);
    if (ferror(file) || fseek(file, 0, SEEK_SET) != 0)
        return ep_fail(error, EP_ERROR_IO, "cannot read it: %s", strerror(errno));
    for (*found = FORMATS; *found < FORMATS + EP_COUNT(FORMATS); ++*found)
        if (matches(*found, head, size))
            return EP_OK;
    for (size_t i = 0; i < EP_COUNT(OTHER_RAW_FORMATS); i++)
        if (matches(&OTHER_RAW_FORMATS[i], head, size))
            return ep_fail(error, EP_ERROR_IO, CAMERA_RAW " " NOT_SUPPORTED);
    return ep_fail(error, EP_ERROR_IO,
                   size ? "not a PNG, JPEG, TIFF, BMP or PNM image" : "empty file");
}

bool image_has_signature(FILE *file)
{
    const image_format *format;
    return image_identify(file, &format, NULL) == EP_OK;
}

bool image_may_have_pages(FILE *file)
{
    const image_format *format;
    return image_identify(file, &format, NULL) == EP_OK && format->decoder == &TIFF_DECODER;
}

bool image_has_extension(const char *name)
{
    static const char *const EXTENSIONS[] = {".jpg",  ".jpeg", ".jpe",  ".jfif", ".mpo",  ".png",
                                             ".apng", ".pgm",  ".ppm",  ".pnm",  ".pbm",  ".webp",
                                             ".heic", ".heif", ".avif", ".tif",  ".tiff", ".bmp",
                                             ".gif",  ".jxl",  ".jp2"};
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < EP_COUNT(EXTENSIONS); i++)
        if (strcasecmp(dot, EXTENSIONS[i]) == 0)
            return true;
    return false;
}
