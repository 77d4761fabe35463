#include "cli/stream/source.h"

#include "base/files.h"
#include "cli/signals.h"
#include "cli/stream/vectors.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>

enum {
    POLL_MILLISECONDS = 50
};

/* Gives EP_END if the input ends first. */
static ep_status fill(source *source, vectors *vectors, ep_error *error)
{
    while (vectors->end > 0) {
        if (source->is_stopped || signals_caught())
            return ep_fail(error, EP_CANCELLED, "cancelled");
        if (poll(&(struct pollfd){source->descriptor, POLLIN, 0}, 1, POLL_MILLISECONDS) <= 0)
            continue;
        const ssize_t size =
            readv(source->descriptor, vectors->at + vectors->first, vectors->end - vectors->first);
        if (size == 0)
            return ep_fail(error, EP_END, "the input has ended");
        if (size < 0 && errno != EAGAIN && errno != EINTR)
            return ep_fail_io(error, "read", "it");
        vectors_advance(vectors, (size_t)EP_MAX(size, 0));
        source->frame_progress += (uint64_t)EP_MAX(size, 0);
    }
    return EP_OK;
}

static ep_status read_bytes(source *source, void *bytes, size_t size, ep_error *error)
{
    vectors vectors;
    vectors.first = vectors.end = 0;
    vectors_add(&vectors, bytes, size);
    return fill(source, &vectors, error);
}

/* A line that does not end in time is cut, and its reader will find it wrong. */
static ep_status read_line(source *source, char line[Y4M_LINE_SIZE], ep_error *error)
{
    memset(line, 0, Y4M_LINE_SIZE);
    for (int length = 0; length < Y4M_LINE_SIZE - 1; length++) {
        EP_TRY(read_bytes(source, &line[length], 1, error));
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
    const ep_status status = read_line(source, line, error);
    if (status == EP_END && source->frame_progress == 0)
        return ep_fail(error, EP_ERROR_IO, "it is empty, and a Y4M header was expected");
    if (status == EP_END && strncmp(line, Y4M_MAGIC, strlen(Y4M_MAGIC)) == 0)
        return ep_fail(error, EP_ERROR_IO, "it ends within its Y4M header");
    if (status != EP_OK && status != EP_END)
        return status;
    source->is_y4m = true;
    return y4m_parse_header(line, &source->layout, grey_header, error);
}

static ep_status read_frame_marker(source *source, ep_error *error)
{
    char line[Y4M_LINE_SIZE];
    const ep_status status = read_line(source, line, error);
    if (status == EP_END && source->frame_progress == 0)
        return EP_END;
    if (status != EP_OK && status != EP_END)
        return status;
    const bool is_marker = strcmp(line, "FRAME") == 0 || strncmp(line, "FRAME ", 6) == 0;
    const bool is_cut_marker = status == EP_END && *line && !strncmp(line, "FRAME", strlen(line));
    if (!is_marker && !is_cut_marker)
        return ep_fail(error, EP_ERROR_IO,
                       "frame %" PRIu64 " does not start with FRAME; did the picture's size "
                       "change, or are its rows padded?",
                       source->frames + 1);
    source->frame_progress = 0;
    return EP_OK;
}

static ep_status read_planar_rows(source *source, const ep_frame *frame, ep_error *error)
{
    vectors vectors = {0};
    const size_t width = (size_t)frame->width;
    for (int y = 0; y < frame->height; y++) {
        vectors_add(&vectors, frame->input + (size_t)y * frame->stride, width);
        vectors_add(&vectors, source->spare, source->layout.stride - width);
        if (vectors.end > MAX_VECTORS - 2)
            EP_TRY(fill(source, &vectors, error));
    }
    return fill(source, &vectors, error);
}

static ep_status read_packed_rows(source *source, const ep_frame *frame, ep_error *error)
{
    const size_t stride = source->layout.stride, height = (size_t)frame->height;
    const size_t rows_at_once = EP_MAX(SOURCE_SPARE_BYTES / 8 / stride, 1);
    for (size_t top = 0; top < height; top += rows_at_once) {
        const size_t rows = EP_MIN(rows_at_once, height - top);
        EP_TRY(read_bytes(source, source->spare, rows * stride, error));
        for (size_t y = 0; y < rows; y++)
            video_row_to_grey(source->layout.format, source->spare + y * stride,
                              frame->input + (top + y) * frame->stride, frame->width);
    }
    return EP_OK;
}

static ep_status read_pixels(source *source, const ep_frame *frame, ep_error *error)
{
    const video_layout *layout = &source->layout;
    EP_TRY(layout->format->pixel_bytes == 1 ? read_planar_rows(source, frame, error)
                                            : read_packed_rows(source, frame, error));
    while (source->frame_progress < layout->frame_bytes)
        EP_TRY(read_bytes(source, source->spare,
                          EP_MIN(layout->frame_bytes - source->frame_progress, SOURCE_SPARE_BYTES),
                          error));
    return EP_OK;
}

static bool starts_like_y4m(const ep_frame *frame)
{
    const size_t length = strlen(Y4M_MAGIC);
    return (size_t)frame->width >= length && memcmp(frame->input, Y4M_MAGIC, length) == 0;
}

ep_status source_read_frame(source *source, const ep_frame *frame, ep_error *error)
{
    source->frame_progress = 0;
    if (source->is_y4m)
        EP_TRY(read_frame_marker(source, error));
    const ep_status status = read_pixels(source, frame, error);
    if (status == EP_END && (source->is_y4m || source->frame_progress > 0))
        return ep_fail(error, EP_ERROR_IO,
                       "frame %" PRIu64 " is cut short: it has %" PRIu64 " of %" PRIu64 " bytes",
                       source->frames + 1, source->frame_progress, source->layout.frame_bytes);
    if (status == EP_OK && source->frames == 0 && !source->is_y4m && starts_like_y4m(frame))
        return ep_fail(error, EP_ERROR_IO, "it is Y4M, not raw frames; leave out --size");
    source->frames += status == EP_OK;
    return status;
}
