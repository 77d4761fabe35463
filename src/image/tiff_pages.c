#include "image/tiff_pages.h"

#include "base/array.h"
#include "image/formats.h"
#include "image/tiff_file.h"
#include "image/tiff_layout.h"

#include <stdlib.h>
#include <string.h>

static ep_status add_page(image_pages *pages, image_page page, ep_error *error)
{
    image_page *at = ep_array_grow(pages->at, (size_t)pages->count, sizeof *at);
    if (!at)
        return ep_out_of_memory(error);
    pages->at = at;
    pages->at[pages->count++] = page;
    return EP_OK;
}

/* A directory that is not supported is one page, which will fail with the reason. */
static ep_status add_directory(image_pages *pages, TIFF *tiff, ep_error *error)
{
    uint32_t kind = 0;
    TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind);
    if (kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK))
        return EP_OK;
    tiff_layout layout;
    const int channels = tiff_layout_read(&layout, tiff, 0, NULL) == EP_OK ? layout.channels : 1;
    for (int channel = 0; channel < channels; channel++)
        EP_TRY(add_page(pages, (image_page){TIFFCurrentDirOffset(tiff), channel}, error));
    return EP_OK;
}

/*
 * ImageJ gives a stack of over 4 GiB one directory, and counts its pictures in the description. A
 * page that was cut out of a stack has that description too, but not the bytes.
 */
static bool is_stack_without_directories(const tiff_file *file)
{
    static const char COUNT[] = "\nimages=";
    const char *text = "";
    uint32_t height = 0;
    TIFFGetField(file->tiff, TIFFTAG_IMAGEDESCRIPTION, &text);
    TIFFGetField(file->tiff, TIFFTAG_IMAGELENGTH, &height);
    const char *count = strncmp(text, "ImageJ=", strlen("ImageJ=")) ? NULL : strstr(text, COUNT);
    const double pictures = count ? strtod(count + strlen(COUNT), NULL) : 0;
    return pictures > 1 && TIFFLastDirectory(file->tiff) &&
           (double)file->size >= pictures * (double)TIFFVStripSize(file->tiff, height);
}

static ep_status add_directories(image_pages *pages, tiff_file *file, ep_error *error)
{
    TIFF *tiff = file->tiff;
    const image_page first = {TIFFCurrentDirOffset(tiff), 0};
    if (tiff_is_camera_raw(tiff))
        return ep_fail(error, EP_ERROR_IO, CAMERA_RAW " " NOT_SUPPORTED);
    EP_TRY(add_directory(pages, tiff, error));
    pages->break_off = is_stack_without_directories(file);
    while (!TIFFLastDirectory(tiff) && !pages->break_off) {
        const ep_status status = tiff_file_read_directory(file, 0, false, error);
        if (status == EP_ERROR_MEMORY)
            return status;
        pages->break_off = status != EP_OK;
        if (status == EP_OK)
            EP_TRY(add_directory(pages, tiff, error));
    }
    /* A reduced copy that was saved alone is all that there is. */
    return pages->count > 0 ? EP_OK : add_page(pages, first, error);
}

ep_status tiff_list_pages(image_pages *pages, FILE *file, ep_error *error)
{
    tiff_file tiff;
    ep_status status = tiff_file_open(&tiff, file, error);
    if (status == EP_OK)
        status = tiff_file_read_directory(&tiff, 0, false, error);
    if (status == EP_OK)
        status = add_directories(pages, &tiff, error);
    tiff_file_close(&tiff);
    return status;
}
