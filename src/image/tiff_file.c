#include "image/tiff_file.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

/*
 * libtiff keeps every tag's value, and an editor's layers can be a tag of many megabytes. It passes
 * over a tag that it cannot read, and those that bear on the pixels are small.
 */
enum {
    MOST_BYTES_IN_TAGS = 1 << 19,
    KEPT_FOR_SMALL_TAGS = 1 << 15, /* a long description comes before the palette */
    SMALL_TAG_BYTES = 1 << 11,
    ANY_BLOCK_MAY_TAKE = 1 << 20,
};

/* Before version 4.5, libtiff has only handlers for the whole process. */
static _Thread_local tiff_file *listener;

void tiff_file_note_trouble(tiff_file *tiff, const char *message)
{
    if (tiff->trouble.status != EP_OK)
        return;
    if (!message)
        ep_describe(&tiff->trouble, EP_ERROR_MEMORY, "out of memory");
    else if (tiff->has_hit_end)
        ep_describe(&tiff->trouble, EP_ERROR_IO,
                    "truncated TIFF: the file ends before the image does");
    else if (strstr(message, "missing required \"Image"))
        ep_describe(&tiff->trouble, EP_ERROR_IO,
                    "this TIFF's first page has no picture, as in a camera raw file");
    else
        ep_describe(&tiff->trouble, EP_ERROR_IO, "TIFF: %s", message);
}

static void keep_trouble(const char *message)
{
    if (listener)
        tiff_file_note_trouble(listener, errno == ENOMEM ? NULL : message);
}

static void take_error(const char *module, const char *format, va_list arguments)
{
    (void)module;
    char message[200];
    vsnprintf(message, sizeof message, format, arguments);
    keep_trouble(message);
}

/* The fax and JPEG decoders only warn when they make up pixels. */
static void take_warning(const char *module, const char *format, va_list arguments)
{
    (void)module;
    char message[200];
    vsnprintf(message, sizeof message, format, arguments);
    if (strstr(message, "Premature") || strstr(message, "length mismatch") ||
        strstr(message, "Corrupt JPEG") || strstr(message, "Improper JPEG strip"))
        keep_trouble(message);
}

static void set_handlers(void)
{
    TIFFSetErrorHandler(take_error);
    TIFFSetWarningHandler(take_warning);
}

void tiff_file_listen(tiff_file *tiff)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_handlers);
    listener = tiff;
    tiff->trouble.status = EP_OK;
    tiff->has_hit_end = false;
    errno = 0;
}

ep_status tiff_file_fail(const tiff_file *tiff, ep_error *error)
{
    return tiff->trouble.status == EP_OK ? ep_fail(error, EP_ERROR_IO, "damaged TIFF")
                                         : ep_pass_on(error, &tiff->trouble);
}

static tmsize_t read_bytes(thandle_t handle, void *bytes, tmsize_t size)
{
    tiff_file *tiff = handle;
    const uint64_t kept = size > SMALL_TAG_BYTES ? KEPT_FOR_SMALL_TAGS : 0;
    if ((uint64_t)size + kept > tiff->tag_bytes_left)
        return 0;
    tiff->tag_bytes_left -= (uint64_t)size;
    const size_t count = fread(bytes, 1, (size_t)size, tiff->file);
    tiff->has_hit_end |= count < (size_t)size;
    return (tmsize_t)count;
}

static tmsize_t refuse_to_write(thandle_t handle, void *bytes, tmsize_t size)
{
    (void)handle, (void)bytes, (void)size;
    return -1;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence)
{
    tiff_file *tiff = handle;
    tiff->has_hit_end |= whence == SEEK_SET && offset > tiff->size;
    return (toff_t)(fseeko(tiff->file, (off_t)offset, whence) == 0 ? ftello(tiff->file) : -1);
}

size_t tiff_file_read(tiff_file *tiff, uint64_t place, uint8_t *bytes, size_t size)
{
    return seek(tiff, place, SEEK_SET) == place ? (size_t)read_bytes(tiff, bytes, (tmsize_t)size)
                                                : 0;
}

size_t tiff_file_most_stored(const tiff_file *tiff, size_t size)
{
    return EP_MIN(tiff->size, ANY_BLOCK_MAY_TAKE + 10 * size);
}

static int leave_open(thandle_t handle)
{
    (void)handle;
    return 0;
}

static toff_t size_of(thandle_t handle)
{
    return ((const tiff_file *)handle)->size;
}

ep_status tiff_file_open(tiff_file *tiff, FILE *file, ep_error *error)
{
    *tiff = (tiff_file){.file = file, .tag_bytes_left = UINT64_MAX};
    tiff->size = seek(tiff, 0, SEEK_END);
    rewind(file);
    tiff_file_listen(tiff);
    /* h: no directory is read yet. O: nor a table of strips until it is needed. m: no mapping. */
    tiff->tiff = TIFFClientOpen("the file", "rhOm", tiff, read_bytes, refuse_to_write, seek,
                                leave_open, size_of, NULL, NULL);
    return tiff->tiff ? EP_OK : tiff_file_fail(tiff, error);
}

ep_status tiff_file_read_directory(tiff_file *tiff, uint64_t place, bool with_profile,
                                   ep_error *error)
{
    tiff_file_listen(tiff);
    tiff->tag_bytes_left = MOST_BYTES_IN_TAGS + (with_profile ? MOST_PROFILE_BYTES : 0U);
    const bool is_read =
        place ? TIFFSetSubDirectory(tiff->tiff, place) : TIFFReadDirectory(tiff->tiff);
    tiff->tag_bytes_left = UINT64_MAX;
    /* A tag that was dropped for lack of memory could have been the orientation. */
    if (errno == ENOMEM)
        return ep_out_of_memory(error);
    return is_read ? EP_OK : tiff_file_fail(tiff, error);
}

void tiff_file_close(tiff_file *tiff)
{
    listener = NULL;
    if (tiff->tiff)
        TIFFClose(tiff->tiff);
}
