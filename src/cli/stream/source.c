#include "cli/stream/source.h"

#include "base/files.h"
#include "cli/signals.h"
#include "cli/stream/pieces.h"
#include "cli/stream/pooled_row.h"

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
            EP_TRY(
                gather(source, &pieces, pooled_row(&image->planes[i], y), plane->row_bytes, error));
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

static bool has_window(const source *source, int kind)
{
    return source->layout.sample_bits > 8 && (int)source->layout.window.kind == kind;
}

/* A window is for the luma. It would tint the picture if it moved the chroma's midpoint. */
static bool goes_through_levels(const source *source, int index)
{
    if (has_window(source, NO_WINDOW))
        return source->is_unjudged;
    return source->layout.sample_bits > 8 && (index == 0 || window_depth(source->layout.window));
}

static void convert_rows(source *source, int index, const uint8_t *from, const ep_plane *to,
                         int top, int rows)
{
    const video_layout *layout = &source->layout;
    const size_t count = layout->planes[index].row_bytes;
    for (int y = top; y < top + rows; y++, from += layout->planes[index].stride) {
        if (goes_through_levels(source, index)) {
            video_unpack_row(layout, from, source->samples, count);
            levels_take_row(&source->levels, source->samples, 1, false, pooled_row(to, y), count);
        } else {
            video_convert_row(layout, from, pooled_row(to, y), count);
        }
    }
}

size_t source_scratch_bytes(const source *source)
{
    const video_plane *luma = &source->layout.planes[0];
    return has_window(source, AUTO_WINDOW) ? luma->stride * (size_t)luma->height : 0;
}

/* The automatic window is known only after the last row, so the luma is held. */
static ep_status convert_held_luma(source *source, const ep_plane *to, ep_error *error)
{
    const size_t size = source->layout.planes[0].stride * (size_t)source->layout.height;
    uint8_t *held = malloc(size);
    if (!held)
        return ep_out_of_memory(error);
    const ep_status status = read_bytes(source, held, size, error);
    for (bool is_due = status == EP_OK; is_due; is_due = levels_need_another_pass(&source->levels))
        convert_rows(source, 0, held, to, 0, source->layout.height);
    free(held);
    return status;
}

static ep_status convert_plane(source *source, int index, const ep_plane *to, ep_error *error)
{
    if (index == 0 && has_window(source, AUTO_WINDOW))
        return convert_held_luma(source, to, error);
    const video_plane *plane = &source->layout.planes[index];
    const int rows_at_once = (int)EP_MAX(SOURCE_SPARE_BYTES / 8 / plane->stride, 1);
    EP_TRY(skip_to(source, plane->start, error));
    for (int top = 0; top < plane->height; top += rows_at_once) {
        const int rows = EP_MIN(rows_at_once, plane->height - top);
        EP_TRY(read_bytes(source, source->spare, (size_t)rows * plane->stride, error));
        convert_rows(source, index, source->spare, to, top, rows);
    }
    return EP_OK;
}

/* Only raw 16-bit grey does not declare its depth. Its first frame that is not flat is judged. */
static void start_levels(source *source)
{
    const video_layout *layout = &source->layout;
    if (source->frame == 1)
        source->is_unjudged =
            !source->is_y4m && layout->format->chroma_planes == 0 && has_window(source, NO_WINDOW);
    if (source->is_unjudged || has_window(source, AUTO_WINDOW) ||
        (source->frame == 1 && has_window(source, FIXED_WINDOW)))
        levels_start(&source->levels, (sample_type){.bits = 16}, layout->window);
}

static ep_status judge_levels(source *source, ep_error *error)
{
    levels_need_another_pass(&source->levels);
    source->is_unjudged = source->levels.least == source->levels.greatest;
    return levels_judge(&source->levels, error);
}

static ep_status read_pixels(source *source, const ep_image *image, ep_error *error)
{
    const video_layout *layout = &source->layout;
    start_levels(source);
    if (!layout->needs_conversion)
        EP_TRY(read_planes(source, image, error));
    for (int i = 0; layout->needs_conversion && i < layout->plane_count; i++)
        EP_TRY(convert_plane(source, i, &image->planes[i], error));
    EP_TRY(skip_to(source, layout->frame_bytes, error));
    return source->is_unjudged ? judge_levels(source, error) : EP_OK;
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
