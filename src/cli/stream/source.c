#include "cli/stream/source.h"

#include "base/files.h"
#include "cli/signals.h"
#include "cli/stream/pooled_row.h"
#include "cli/stream/vectors.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum {
    POLL_MILLISECONDS = 50
};

void source_attach(source *source, int descriptor)
{
    struct stat status;
    const off_t position = lseek(descriptor, 0, SEEK_CUR);
    source->descriptor = descriptor;
    source->is_file = position >= 0 && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    source->unclaimed = EP_MAX(position, 0);
}

/* Fails with EAGAIN when a live source is quiet, so that the caller can look for a stop. */
static ssize_t read_some(const source *source, const cursor *cursor, const vectors *vectors)
{
    const struct iovec *first = vectors->at + vectors->first;
    const int count = vectors->end - vectors->first;
    if (source->is_file)
        return preadv(source->descriptor, first, count, cursor->start + (off_t)cursor->progress);
    if (poll(&(struct pollfd){source->descriptor, POLLIN, 0}, 1, POLL_MILLISECONDS) > 0)
        return readv(source->descriptor, first, count);
    errno = EAGAIN;
    return -1;
}

/* Gives EP_END if the input ends first. */
static ep_status fill(const source *source, cursor *cursor, vectors *vectors, ep_error *error)
{
    while (vectors->end > 0) {
        if (source->is_stopped || signals_caught())
            return ep_fail(error, EP_CANCELLED, "cancelled");
        const ssize_t size = read_some(source, cursor, vectors);
        if (size == 0)
            return ep_fail(error, EP_END, "the input has ended");
        if (size < 0 && errno != EAGAIN && errno != EINTR)
            return ep_fail_io(error, "read", "it");
        vectors_advance(vectors, (size_t)EP_MAX(size, 0));
        cursor->progress += (uint64_t)EP_MAX(size, 0);
    }
    return EP_OK;
}

static ep_status read_bytes(const source *source, cursor *cursor, void *bytes, size_t size,
                            ep_error *error)
{
    vectors vectors;
    vectors.first = vectors.end = 0;
    vectors_add(&vectors, bytes, size);
    return fill(source, cursor, &vectors, error);
}

/* A line that is too long is cut short, and its parser then rejects it. */
static ep_status read_line(source *source, cursor *cursor, char line[Y4M_LINE_SIZE],
                           ep_error *error)
{
    memset(line, 0, Y4M_LINE_SIZE);
    for (int length = 0; length < Y4M_LINE_SIZE - 1; length++) {
        EP_TRY(read_bytes(source, cursor, &line[length], 1, error));
        source->unclaimed++;
        if (line[length] == '\n') {
            line[length] = '\0';
            break;
        }
    }
    return EP_OK;
}

ep_status source_read_y4m_header(source *source, char output_header[Y4M_LINE_SIZE], ep_error *error)
{
    char line[Y4M_LINE_SIZE];
    cursor cursor = {.start = source->unclaimed};
    const ep_status status = read_line(source, &cursor, line, error);
    if (status == EP_END && cursor.progress == 0)
        return ep_fail(error, EP_ERROR_IO, "it is empty, and a Y4M header was expected");
    if (status == EP_END && strncmp(line, Y4M_MAGIC, strlen(Y4M_MAGIC)) == 0)
        return ep_fail(error, EP_ERROR_IO, "it ends within its Y4M header");
    if (status != EP_OK && status != EP_END)
        return status;
    source->is_y4m = true;
    return y4m_parse_header(line, &source->layout, output_header, error);
}

static ep_status read_frame_marker(source *source, uint64_t frame, ep_error *error)
{
    char line[Y4M_LINE_SIZE];
    cursor cursor = {.start = source->unclaimed};
    const ep_status status = read_line(source, &cursor, line, error);
    if (status == EP_END && cursor.progress == 0)
        return EP_END;
    if (status != EP_OK && status != EP_END)
        return status;
    const bool is_marker = strcmp(line, "FRAME") == 0 || strncmp(line, "FRAME ", 6) == 0;
    const bool is_cut_marker = status == EP_END && *line && !strncmp(line, "FRAME", strlen(line));
    if (!is_marker && !is_cut_marker)
        return ep_fail(error, EP_ERROR_IO,
                       "frame %" PRIu64 " does not start with FRAME; did the picture's size "
                       "change, or are its rows padded?",
                       frame);
    return EP_OK;
}

ep_status source_claim_frame(source *source, cursor *cursor, ep_error *error)
{
    if (source->is_y4m)
        EP_TRY(read_frame_marker(source, cursor->frame, error));
    cursor->start = source->unclaimed;
    cursor->progress = 0;
    source->unclaimed += (off_t)source->layout.frame_bytes;
    return EP_OK;
}

/* Puts off the read until the vectors are full, so that a frame takes few system calls. */
static ep_status gather(const source *source, cursor *cursor, vectors *vectors, void *bytes,
                        size_t size, ep_error *error)
{
    vectors_add(vectors, bytes, size);
    return vectors->end == MAX_VECTORS ? fill(source, cursor, vectors, error) : EP_OK;
}

static ep_status gather_unused(const source *source, cursor *cursor, vectors *vectors,
                               uint64_t size, ep_error *error)
{
    for (uint64_t done = 0; done < size; done += SOURCE_SPARE_BYTES)
        EP_TRY(gather(source, cursor, vectors, cursor->spare,
                      EP_MIN(size - done, SOURCE_SPARE_BYTES), error));
    return EP_OK;
}

/* Reads up to the end of the last plane's last row. */
static ep_status read_planes(const source *source, cursor *cursor, const ep_image *image,
                             ep_error *error)
{
    vectors vectors = {0};
    uint64_t gathered = 0;
    for (int i = 0; i < source->layout.plane_count; i++) {
        const video_plane *plane = &source->layout.planes[i];
        for (int y = 0; y < plane->height; y++) {
            const uint64_t start = plane->start + (uint64_t)y * plane->stride;
            EP_TRY(gather_unused(source, cursor, &vectors, start - gathered, error));
            EP_TRY(gather(source, cursor, &vectors, pooled_row(&image->planes[i], y),
                          plane->row_bytes, error));
            gathered = start + plane->row_bytes;
        }
    }
    return fill(source, cursor, &vectors, error);
}

static ep_status read_rows_to_grey(const source *source, cursor *cursor, const ep_image *image,
                                   ep_error *error)
{
    const size_t stride = source->layout.stride;
    const int rows_at_once = (int)EP_MAX(SOURCE_SPARE_BYTES / 8 / stride, 1);
    for (int top = 0; top < image->height; top += rows_at_once) {
        const int rows = EP_MIN(rows_at_once, image->height - top);
        EP_TRY(read_bytes(source, cursor, cursor->spare, (size_t)rows * stride, error));
        for (int y = 0; y < rows; y++)
            video_row_to_grey(source->layout.format, cursor->spare + (size_t)y * stride,
                              pooled_row(&image->planes[0], top + y), image->width);
    }
    return EP_OK;
}

static ep_status read_pixels(const source *source, cursor *cursor, const ep_image *image,
                             ep_error *error)
{
    const video_layout *layout = &source->layout;
    EP_TRY(layout->needs_grey_rows ? read_rows_to_grey(source, cursor, image, error)
                                   : read_planes(source, cursor, image, error));
    while (cursor->progress < layout->frame_bytes)
        EP_TRY(read_bytes(source, cursor, cursor->spare,
                          EP_MIN(layout->frame_bytes - cursor->progress, SOURCE_SPARE_BYTES),
                          error));
    return EP_OK;
}

static bool starts_like_y4m(const source *source, const ep_image *image)
{
    const size_t length = strlen(Y4M_MAGIC);
    return source->layout.planes[0].row_bytes >= length &&
           memcmp(pooled_row(&image->planes[0], 0), Y4M_MAGIC, length) == 0;
}

ep_status source_read_frame(const source *source, cursor *cursor, const ep_frame *frame,
                            ep_error *error)
{
    const ep_image *image = frame->input_image;
    const ep_status status = read_pixels(source, cursor, image, error);
    if (status == EP_END && (source->is_y4m || cursor->progress > 0))
        return ep_fail(error, EP_ERROR_IO,
                       "frame %" PRIu64 " is cut short: it has %" PRIu64 " of %" PRIu64 " bytes",
                       cursor->frame, cursor->progress, source->layout.frame_bytes);
    if (status == EP_OK && cursor->frame == 1 && !source->is_y4m && starts_like_y4m(source, image))
        return ep_fail(error, EP_ERROR_IO, "it is Y4M, not raw frames; leave out --size");
    return status;
}
