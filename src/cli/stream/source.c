#include "cli/stream/source.h"

#include "base/files.h"
#include "base/window.h"
#include "cli/signals.h"
#include "cli/stream/pieces.h"
#include "cli/stream/pooled_row.h"
#include "inspect/narrowing.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    POLL_MILLISECONDS = 50
};

/* Fails with EAGAIN when a live source is quiet, so that the caller can look for a stop. */
static ssize_t read_some(const source *source, const pieces *pieces)
{
    const struct iovec *first = pieces->at + pieces->first;
    const int count = pieces->end - pieces->first;
    if (poll(&(struct pollfd){source->descriptor, POLLIN, 0}, 1, POLL_MILLISECONDS) > 0)
        return readv(source->descriptor, first, count);
    errno = EAGAIN;
    return -1;
}

/* Gives EP_END if the input ends first. */
static ep_status fill(source *source, pieces *pieces, ep_error *error)
{
    while (pieces->end > 0) {
        if (source->is_stopped || signals_caught())
            return ep_fail(error, EP_CANCELLED, "cancelled");
        const ssize_t size = read_some(source, pieces);
        if (size == 0)
            return ep_fail(error, EP_END, "the input has ended");
        if (size < 0 && errno != EAGAIN && errno != EINTR)
            return ep_fail_io(error, "read", "it");
        pieces_advance(pieces, (size_t)EP_MAX(size, 0));
        source->progress += (uint64_t)EP_MAX(size, 0);
    }
    return EP_OK;
}

static ep_status read_bytes(source *source, void *bytes, size_t size, ep_error *error)
{
    pieces pieces;
    pieces.first = pieces.end = 0;
    pieces_add(&pieces, bytes, size);
    return fill(source, &pieces, error);
}

/* Leaves what was read in `line`, also if it fails. */
static ep_status read_line(source *source, char line[Y4M_LINE_SIZE], ep_error *error)
{
    memset(line, 0, Y4M_LINE_SIZE);
    source->progress = 0;
    for (int length = 0;; length++) {
        char next = '\0';
        EP_TRY(read_bytes(source, &next, 1, error));
        if (next == '\n')
            return EP_OK;
        if (length == Y4M_LINE_SIZE - 1)
            break;
        line[length] = next;
    }
    /* What does not even start like a line of Y4M is left for the caller to name. */
    if (strncmp(line, Y4M_MAGIC " ", strlen(Y4M_MAGIC " ")) != 0 && strncmp(line, "FRAME ", 6) != 0)
        return EP_OK;
    return ep_fail(error, EP_ERROR_IO, "a %.*s line is longer than the limit of %d bytes",
                   (int)strcspn(line, " "), line, Y4M_LINE_SIZE - 1);
}

ep_status source_read_y4m_header(source *source, char output_header[Y4M_LINE_SIZE], ep_error *error)
{
    char line[Y4M_LINE_SIZE];
    const ep_status status = read_line(source, line, error);
    if (status == EP_END && source->progress == 0)
        return ep_fail(error, EP_ERROR_IO, "it is empty, and a Y4M header was expected");
    if (status == EP_END && strncmp(line, Y4M_MAGIC, strlen(Y4M_MAGIC)) == 0)
        return ep_fail(error, EP_ERROR_IO, "it ends within its Y4M header");
    if (status != EP_OK && status != EP_END)
        return status;
    source->is_y4m = true;
    return y4m_parse_header(line, &source->layout, output_header, error);
}

static ep_status read_frame_marker(source *source, ep_error *error)
{
    char line[Y4M_LINE_SIZE];
    const ep_status status = read_line(source, line, error);
    if (status == EP_END && source->progress == 0)
        return EP_END;
    if (status != EP_OK && status != EP_END)
        return status;
    const bool is_marker = strcmp(line, "FRAME") == 0 || strncmp(line, "FRAME ", 6) == 0;
    const bool is_cut_marker = status == EP_END && *line && !strncmp(line, "FRAME", strlen(line));
    if (!is_marker && !is_cut_marker)
        return ep_fail(error, EP_ERROR_IO,
                       "frame %" PRIu64 " does not start with FRAME; did the picture's size "
                       "change, or are its rows padded?",
                       source->frame);
    return EP_OK;
}

/* Puts off the read until the pieces are full, so that a frame takes few system calls. */
static ep_status gather(source *source, pieces *pieces, void *bytes, size_t size, ep_error *error)
{
    pieces_add(pieces, bytes, size);
    return pieces->end == MAX_PIECES ? fill(source, pieces, error) : EP_OK;
}

static ep_status gather_unused(source *source, pieces *pieces, uint64_t size, ep_error *error)
{
    for (uint64_t done = 0; done < size; done += SOURCE_SPARE_BYTES)
        EP_TRY(
            gather(source, pieces, source->spare, EP_MIN(size - done, SOURCE_SPARE_BYTES), error));
    return EP_OK;
}

/* Reads up to the end of the last plane's last row. */
static ep_status read_planes(source *source, const ep_image *image, ep_error *error)
{
    pieces pieces = {0};
    uint64_t gathered = 0;
    for (int i = 0; i < source->layout.plane_count; i++) {
        const video_plane *plane = &source->layout.planes[i];
        for (int y = 0; y < plane->height; y++) {
            const uint64_t start = plane->start + (uint64_t)y * plane->stride;
            EP_TRY(gather_unused(source, &pieces, start - gathered, error));
            EP_TRY(gather(source, &pieces, pooled_row(&image->planes[plane->index], y),
                          plane->row_bytes, error));
            gathered = start + plane->row_bytes;
        }
    }
    return fill(source, &pieces, error);
}

static ep_status skip_to(source *source, uint64_t place, ep_error *error)
{
    while (source->progress < place)
        EP_TRY(read_bytes(source, source->spare,
                          EP_MIN(place - source->progress, SOURCE_SPARE_BYTES), error));
    return EP_OK;
}

size_t source_scratch_bytes(const source *source)
{
    const video_plane *luma = &source->layout.planes[0];
    return source->layout.is_narrowed ? luma->stride * (size_t)luma->height : 0;
}

/* A window is for the luma. It would tint the picture if it moved the chroma's midpoint. */
static ep_window window_for(const source *source, int index)
{
    const bool applies =
        index == 0 ? source->window.kind != EP_WINDOW_NONE : ep_window_depth(source->window) > 0;
    return applies ? source->window : video_top_bits(&source->layout);
}

static ep_status read_and_narrow(source *source, int index, uint8_t *held, const ep_plane *to,
                                 ep_error *error)
{
    const video_plane *plane = &source->layout.planes[index];
    const ep_image deep = ep_image_of(EP_FORMAT_P010, (int)plane->samples, plane->height, held,
                                      (ptrdiff_t)plane->stride);
    EP_TRY(read_bytes(source, held, plane->stride * (size_t)plane->height, error));
    return ep_narrow(&deep, window_for(source, index), pooled_row(to, 0), to->stride, error);
}

/* Only Y4M comes here, whose planes lie end to end. */
static ep_status read_narrowed(source *source, const ep_image *image, ep_error *error)
{
    uint8_t *held = malloc(source_scratch_bytes(source));
    ep_status status = held ? EP_OK : ep_out_of_memory(error);
    for (int i = 0; status == EP_OK && i < source->layout.plane_count; i++)
        status = read_and_narrow(source, i, held, &image->planes[i], error);
    free(held);
    return status;
}

static ep_status read_pixels(source *source, const ep_image *image, ep_error *error)
{
    EP_TRY((source->layout.is_narrowed ? read_narrowed : read_planes)(source, image, error));
    return skip_to(source, source->layout.frame_bytes, error);
}

static bool starts_like_y4m(const source *source, const ep_image *image)
{
    const size_t length = strlen(Y4M_MAGIC);
    return source->layout.planes[0].row_bytes >= length &&
           memcmp(pooled_row(&image->planes[0], 0), Y4M_MAGIC, length) == 0;
}

ep_status source_read_frame(source *source, const ep_frame *frame, ep_error *error)
{
    const ep_image *image = frame->input_image;
    source->frame++;
    if (source->is_y4m)
        EP_TRY(read_frame_marker(source, error));
    source->progress = 0;
    const ep_status status = read_pixels(source, image, error);
    if (status == EP_END && (source->is_y4m || source->progress > 0))
        return ep_fail(error, EP_ERROR_IO,
                       "frame %" PRIu64 " is cut short: it has %" PRIu64 " of %" PRIu64 " bytes%s",
                       source->frame, source->progress, source->layout.frame_bytes,
                       source->is_y4m ? ""
                                      : "; check --size and --pixel-format, and give --stride and "
                                        "--rows if frames are padded");
    if (status == EP_OK && source->frame == 1 && !source->is_y4m && starts_like_y4m(source, image))
        return ep_fail(error, EP_ERROR_IO, "it is Y4M, not raw frames; leave out --size");
    return status;
}
