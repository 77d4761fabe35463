/* `edgepipe stream`: another thread feeds the context, while this one receives and writes. */
#include "base/files.h"
#include "base/threads.h"
#include "cli/commands.h"
#include "cli/files/destination.h"
#include "cli/messages.h"
#include "cli/open_context.h"
#include "cli/report.h"
#include "cli/signals.h"
#include "cli/standard_streams.h"
#include "cli/stream/meter.h"
#include "cli/stream/pieces.h"
#include "cli/stream/pooled_row.h"
#include "cli/stream/source.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum {
    PIPE_BYTES = 1 << 20 /* the most that any user may ask for; the default costs many wake-ups */
};

typedef struct stream {
    ep_context *context;
    const char *input_name, *output_name;
    int output;
    bool outlives_gpu;
    ep_error input_end; /* why the reader stopped */
    source source;
} stream;

/* A GPU that fails may take a few frames with it. Under `auto`, the video goes on without them. */
static bool goes_on_without(const stream *stream, ep_status status)
{
    if (status != EP_ERROR_DEVICE || !stream->outlives_gpu)
        return false;
    report_failure(stream->input_name, "a frame was lost with the GPU");
    return true;
}

/* Samples whose meaning is in doubt are a fault of the input. */
static ep_status submit(const stream *stream, ep_frame *frame, ep_error *error)
{
    const ep_status status = ep_submit(stream->context, frame, error);
    return status == EP_ERROR_ARGUMENT
               ? ep_fail(error, EP_ERROR_IO, "%s", with_dashes(error->message).text)
               : status;
}

static ep_status feed_frame(stream *stream, ep_error *error)
{
    const video_layout *layout = &stream->source.layout;
    const ep_image input = ep_image_of(layout->taken_as, layout->width, layout->height, NULL, 0),
                   grey = ep_image_of(EP_FORMAT_GREY, layout->width, layout->height, NULL, 0);
    ep_frame *frame;
    EP_TRY(ep_acquire_image(stream->context, &input, layout->keeps_color ? NULL : &grey,
                            source_scratch_bytes(&stream->source), EP_FOREVER, &frame, error));
    ep_status status = source_read_frame(&stream->source, frame, error);
    if (status == EP_OK)
        status = submit(stream, frame, error);
    if (status != EP_OK)
        ep_release(stream->context, frame);
    return goes_on_without(stream, status) ? EP_OK : status;
}

static void *reader(void *argument)
{
    stream *stream = argument;
    while (feed_frame(stream, &stream->input_end) == EP_OK)
        continue;
    ep_finish(stream->context);
    return NULL;
}

static ep_status flush(const stream *stream, pieces *pieces, ep_error *error)
{
    while (pieces->end > 0) {
        const ssize_t size =
            writev(stream->output, pieces->at + pieces->first, pieces->end - pieces->first);
        if (size >= 0) {
            pieces_advance(pieces, (size_t)size);
        } else if (errno == EPIPE) {
            signals_raise(SIGPIPE);
            return ep_fail(error, EP_CANCELLED, "the output was closed");
        } else if (errno == EAGAIN || errno == EINTR) {
            poll(&(struct pollfd){stream->output, POLLOUT, 0}, 1, -1);
        } else {
            return ep_fail_io(error, "write", stream->output_name);
        }
    }
    return EP_OK;
}

/* Writes `prefix`, and then the frame unless it is NULL. */
static ep_status write_out(const stream *stream, const char *prefix, const ep_frame *frame,
                           ep_error *error)
{
    const video_layout *layout = &stream->source.layout;
    pieces pieces = {0};
    pieces_add(&pieces, prefix, strlen(prefix));
    for (int i = 0; frame && i < layout->plane_count; i++) {
        const video_plane *plane = &layout->planes[i];
        const size_t row_bytes = layout->keeps_color ? plane->samples : (size_t)layout->width;
        for (int y = 0; y < plane->height; y++) {
            pieces_add(&pieces, pooled_row(&frame->output_image->planes[plane->index], y),
                       row_bytes);
            if (pieces.end == MAX_PIECES)
                EP_TRY(flush(stream, &pieces, error));
        }
    }
    return flush(stream, &pieces, error);
}

static ep_status write_frames(const stream *stream, ep_error *error)
{
    for (meter meter = meter_start();; meter_step(&meter)) {
        ep_frame *frame;
        ep_status status = ep_receive(stream->context, EP_FOREVER, &frame, error);
        if (status == EP_OK)
            status = write_out(stream, stream->source.is_y4m ? "FRAME\n" : "", frame, error);
        ep_release(stream->context, frame);
        if (status == EP_OK)
            report_done(1);
        else if (!goes_on_without(stream, status))
            return status == EP_END ? EP_OK : status;
    }
}

/* Stops the reader wherever it waits: for input, or for the frames that are released here. */
static void stop_reader(stream *stream)
{
    stream->source.is_stopped = true;
    ep_frame *frame;
    while (ep_receive(stream->context, EP_FOREVER, &frame, NULL) == EP_OK || frame)
        ep_release(stream->context, frame);
}

/* Reports a read error as a failure of the input, and passes any other error on. */
static ep_status judge_input(const stream *stream, const ep_error *end, ep_error *error)
{
    if (end->status != EP_ERROR_IO && end->status != EP_ERROR_MEMORY)
        return end->status == EP_END ? EP_OK : ep_pass_on(error, end);
    report_failure(stream->input_name, end->message);
    return EP_OK;
}

static ep_status pump(stream *stream, const char *header, ep_error *error)
{
    pthread_t thread;
    fcntl(stream->source.descriptor, F_SETPIPE_SZ, PIPE_BYTES);
    fcntl(stream->output, F_SETPIPE_SZ, PIPE_BYTES);
    EP_TRY(write_out(stream, header, NULL, error));
    EP_TRY(ep_thread_start(&thread, reader, stream, error));
    const ep_status status = write_frames(stream, error);
    status_line_show("");
    stop_reader(stream);
    pthread_join(thread, NULL);
    return status == EP_OK ? judge_input(stream, &stream->input_end, error) : status;
}

/* A video has ended when its input has, or at a signal. After a failure it replaces nothing. */
static ep_status end_video(const stream *stream, destination *to, ep_status status, ep_error *error)
{
    if (to->locked && !report_tally().done) {
        to->has_part = false;
        return status != EP_OK || signals_caught()
                   ? EP_OK
                   : ep_fail(error, EP_ERROR_IO, "no frame came, so %s is left as it was",
                             to->path.text);
    }
    const bool has_ended =
        status == EP_CANCELLED ||
        (status == EP_OK && (stream->input_end.status == EP_END || signals_caught()));
    return (has_ended || !to->locked ? destination_commit : destination_finish)(to, error);
}

static ep_status pump_to_output(stream *stream, const options *options, const char *header,
                                ep_error *error)
{
    const bool is_standard = is_standard_stream(options->output, STDOUT_FILENO);
    destination to = {.kind = FOR_VIDEO,
                      .rules = options->writing,
                      .audience = audience_of(options->operands[0])};
    ep_status status = destination_open(&to, is_standard ? "-" : options->output, error);
    if (status == EP_OK) {
        stream->output = fileno(to.stream);
        status = pump(stream, header, error);
        ep_error ending;
        if (end_video(stream, &to, status, &ending) != EP_OK)
            report_error(&ending);
    }
    destination_close(&to);
    return status;
}

/* The output is opened last, so that a run that cannot start leaves an earlier one's file alone. */
static ep_status run_stream(stream *stream, const options *options, ep_error *error)
{
    const char *input = options->operands[0];
    char header[Y4M_LINE_SIZE] = "";
    const int descriptor = is_standard_stream(input, STDIN_FILENO)
                               ? STDIN_FILENO
                               : open(input, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0) {
        report_failure(input, strerror(errno));
        return EP_OK;
    }
    stream->source.descriptor = descriptor;
    stream->source.window = options->params.window;
    ep_params params = options->params;
    params.ways = 1 << EP_WAY_QUEUE;
    EP_TRY(open_context(&params, &stream->context, error));
    if (!stream->source.layout.width &&
        source_read_y4m_header(&stream->source, header, &stream->input_end) != EP_OK)
        return judge_input(stream, &stream->input_end, error);
    if (params.window.kind == EP_WINDOW_NONE && stream->source.layout.value_bits) {
        params.window = video_top_bits(&stream->source.layout);
        EP_TRY(ep_set_filter(stream->context, &params, error));
    }
    return pump_to_output(stream, options, header, error);
}

static ep_status check_output(const options *options, ep_error *error)
{
    static const char CONTAINERS[] =
        "*.@(mp4|m4v|mkv|mov|avi|webm|mpg|mpeg|ts|mts|m2ts|flv|wmv|ogv|"
        "3gp|3g2|mxf|ogg|vob|m2v|asf|nut|ivf|webp|apng|gif|264|265|h264|h265|hevc|mjpeg|mjpg)";
    const char *output = options->output;
    struct stat status;
    if (is_standard_stream(output, STDOUT_FILENO) ||
        (stat(output, &status) == 0 && !S_ISREG(status.st_mode)))
        return EP_OK;
    if (fnmatch(CONTAINERS, output, FNM_EXTMATCH | FNM_CASEFOLD) != 0)
        return destination_check(output, options->writing, error);
    return ep_fail(error, EP_ERROR_ARGUMENT,
                   "%s is named like an encoded video, and stream writes only Y4M or raw frames; "
                   "pipe them on: edgepipe stream | ffmpeg %s-i - -pix_fmt yuv420p NEW%s",
                   output, options->video.width ? "-f rawvideo -pix_fmt FORMAT -s WxH " : "",
                   strrchr(output, '.'));
}

static ep_status check_usage(const options *options, video_layout *layout, ep_error *error)
{
    EP_TRY(check_standard_streams(options->operands[0], options->output, options->report, error));
    EP_TRY(check_output(options, error));
    *layout = options->video;
    layout->is_overlay = options->params.overlay >= 0;
    layout->keeps_color = options->params.color || layout->is_overlay;
    layout->keeps_range = is_blur_alone(&options->params) || layout->is_overlay;
    layout->is_limited = options->params.range == EP_RANGE_LIMITED;
    if (!layout->width && (layout->format || layout->stride || layout->rows || layout->frame_bytes))
        return ep_fail(error, EP_ERROR_ARGUMENT, "raw frames need --size; Y4M describes its own");
    if (!layout->format)
        layout->format = pixel_format_named("gray");
    return layout->width ? video_layout_complete(layout, error) : EP_OK;
}

outcome stream_command(const options *options)
{
    stream stream = {.outlives_gpu = options->params.device == EP_DEVICE_AUTO};
    ep_error error;
    if (check_usage(options, &stream.source.layout, &error) != EP_OK)
        return wrong_usage("%s", error.message);
    const char *input = options->operands[0], *output = options->output;
    stream.input_name = is_standard_stream(input, STDIN_FILENO) ? "standard input" : input;
    stream.output_name = is_standard_stream(output, STDOUT_FILENO) ? "standard output" : output;
    if (run_stream(&stream, options, &error) != EP_OK)
        report_error(&error);
    close_context();
    report_summary("frame");
    return report_outcome();
}
