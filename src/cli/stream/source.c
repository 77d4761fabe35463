#include "cli/stream/source.h"

#include "base/files.h"
#include "cli/signals.h"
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

ep_status source_read_y4m_header(source *source, char grey_header[Y4M_LINE_SIZE], ep_error *error)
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
    return y4m_parse_header(line, &source->layout, grey_header, error);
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

static ep_status read_planar_rows(const source *source, cursor *cursor, const ep_frame *frame,
                                  ep_error *error)
{
    vectors vectors = {0};
    const size_t width = (size_t)frame->width;
    for (int y = 0; y < frame->height; y++) {
        vectors_add(&vectors, frame->input + (size_t)y * frame->stride, width);
        vectors_add(&vectors, cursor->spare, source->layout.stride - width);
        if (vectors.end > MAX_VECTORS - 2)
            EP_TRY(fill(source, cursor, &vectors, error));
    }
    return fill(source, cursor, &vectors, error);
}

static ep_status read_packed_rows(const source *source, cursor *cursor, const ep_frame *frame,
                                  ep_error *error)
{
    const size_t stride = source->layout.stride, height = (size_t)frame->height;
    const size_t rows_at_once = EP_MAX(SOURCE_SPARE_BYTES / 8 / stride, 1);
    for (size_t top = 0; top < height; top += rows_at_once) {
        const size_t rows = EP_MIN(rows_at_once, height - top);
        EP_TRY(read_bytes(source, cursor, cursor->spare, rows * stride, error));
        for (size_t y = 0; y < rows; y++)
            video_row_to_grey(source->layout.format, cursor->spare + y * stride,
                              frame->input + (top + y) * frame->stride, frame->width);
    }
    return EP_OK;
}

static ep_status read_pixels(const source *source, cursor *cursor, const ep_frame *frame,
                             ep_error *error)
{
    const video_layout *layout = &source->layout;
    EP_TRY(layout->format->pixel_bytes == 1 ? read_planar_rows(source, cursor, frame, error)
                                            : read_packed_rows(source, cursor, frame, error));
    while (cursor->progress < layout->frame_bytes)
        EP_TRY(read_bytes(source, cursor, cursor->spare,
                          EP_MIN(layout->frame_bytes - cursor->progress, SOURCE_SPARE_BYTES),
                          error));
    return EP_OK;
}

static bool starts_like_y4m(const ep_frame *frame)
{
    const size_t length = strlen(Y4M_MAGIC);
    return (size_t)frame->width >= length && memcmp(frame->input, Y4M_MAGIC, length) == 0;
}

ep_status source_read_frame(const source *source, cursor *cursor, const ep_frame *frame,
                            ep_error *error)
{
    const ep_status status = read_pixels(source, cursor, frame, error);
    if (status == EP_END && (source->is_y4m || cursor->progress > 0))
        return ep_fail(error, EP_ERROR_IO,
                       "frame %" PRIu64 " is cut short: it has %" PRIu64 " of %" PRIu64 " bytes",
                       cursor->frame, cursor->progress, source->layout.frame_bytes);
    if (status == EP_OK && cursor->frame == 1 && !source->is_y4m && starts_like_y4m(frame))
        return ep_fail(error, EP_ERROR_IO, "it is Y4M, not raw frames; leave out --size");
    return status;
}
