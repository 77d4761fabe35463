/* A child is killed when its claim is settled, so nothing here is closed. */
#include "cli/doctor/kernel_claims.h"

#include "base/wait.h"
#include "cli/doctor/probe.h"
#include "cli/measuring/frame_set.h"
#include "cli/open_context.h"

#include <math.h>
#include <string.h>

/* Panfrost's is the shortest. A launch may take half, since heat can halve the clock. */
static const double WATCHDOG_MS = 500;

static ep_status open_frames(const trial *trial, const ep_params *params, int width, int height,
                             int most, frame_set *set, ep_error *error)
{
    ep_context *context;
    EP_TRY(open_on_trial(trial, params, &context, error));
    return frame_set_open(set, context, params->color, width, height, most, error);
}

static ep_status check_filter(const trial *trial, const ep_params *params, ep_error *error)
{
    const subject *subject = trial->subject;
    frame_set set;
    EP_TRY(open_frames(trial, params, subject->width, subject->height, 1, &set, error));
    const ep_status status = frame_set_verify(&set, EP_TASK_FILTER, error);
    frame_set_close(&set);
    return status == EP_OK ? check_sizes(set.context, params->color, error) : status;
}

ep_status check_family(const trial *trial, evidence *evidence, ep_error *error)
{
    (void)evidence;
    const ep_params params = params_for(trial->subject, trial->family);
    return check_filter(trial, &params, error);
}

ep_status check_native_code(const trial *trial, evidence *evidence, ep_error *error)
{
    (void)evidence;
    for (family family = 0; family < FAMILY_GRADIENTS; family++) {
        const ep_params filter = params_for(trial->subject, family);
        const ep_params params = native_params(&filter);
        EP_TRY(check_filter(trial, &params, error));
    }
    return EP_OK;
}

/* A frame set's outputs are laid out as its inputs, so here native code gives what is expected. */
ep_status check_gradients(const trial *trial, evidence *evidence, ep_error *error)
{
    (void)evidence;
    enum {
        WIDTH = 333,
        HEIGHT = 77
    };
    static int16_t planes[2][2][HEIGHT][WIDTH];
    const ep_params on_gpu = params_for(trial->subject, FAMILY_GRADIENTS);
    const ep_params devices[] = {on_gpu, native_params(&on_gpu)};
    const ep_params drawing = native_params(&trial->subject->params);
    frame_set pictures;
    EP_TRY(open_frames(trial, &drawing, WIDTH, HEIGHT, 1, &pictures, error));
    const ep_image input = frame_set_image(&pictures, pictures.inputs[0]);
    for (size_t i = 0; i < EP_COUNT(devices); i++) {
        ep_image output =
            ep_image_of(EP_FORMAT_GRADIENTS, WIDTH, HEIGHT, planes[i][0], sizeof planes[i][0][0]);
        output.planes[1] = output.planes[0];
        output.planes[1].data = planes[i][1];
        ep_context *context;
        EP_TRY(open_on_trial(trial, &devices[i], &context, error));
        EP_TRY(ep_process_image(context, &input, &output, error));
    }
    if (memcmp(planes[0], planes[1], sizeof planes[0]) != 0)
        return refute(error, "wrong pixels: the gradients differ from native code's");
    return EP_OK;
}

static ep_status time_opening(const ep_params *params, evidence *evidence, ep_info *info,
                              ep_error *error)
{
    ep_context *context;
    const double start = ep_now();
    EP_TRY(ep_open(params, &context, error));
    add_figure(evidence, "open_ms", 1e3 * (ep_now() - start));
    ep_get_info(context, info);
    return EP_OK;
}

/* A package may ship the default filter's binary. This one is as much work to build. */
ep_status time_build(const trial *trial, evidence *evidence, ep_error *error)
{
    ep_params params = trial->subject->params;
    params.edges = EP_EDGES_Y;
    params.gain = 3;
    params.cache_dir = "";
    params.binaries_dir = NULL;
    ep_info info;
    EP_TRY(time_opening(&params, evidence, &info, error));
    if (strcmp(info.kernel_origin, "source") != 0)
        return skip(error, "an installed binary was used");
    return EP_OK;
}

/* The self-check has left the binary in the cache, unless that cannot be written. */
ep_status time_load(const trial *trial, evidence *evidence, ep_error *error)
{
    ep_info info;
    EP_TRY(time_opening(&trial->subject->params, evidence, &info, error));
    if (strcmp(info.kernel_origin, "binary") == 0)
        return EP_OK;
    return strstr(info.kernel_reason, "the driver refused")
               ? refute(error, "%s", info.kernel_reason)
               : skip(error, "%s", info.kernel_reason);
}

ep_status time_bandwidth(const trial *trial, evidence *evidence, ep_error *error)
{
    const subject *subject = trial->subject;
    const ep_params devices[] = {subject->params, native_params(&subject->params)};
    for (size_t i = subject->gpu ? 0 : 1; i < EP_COUNT(devices); i++) {
        frame_set set;
        timing copy, filter;
        EP_TRY(
            open_frames(trial, &devices[i], subject->width, subject->height, MAX_SET, &set, error));
        EP_TRY(frame_set_time(&set, EP_TASK_COPY, 0, trial->seconds / 4, &copy, error));
        EP_TRY(frame_set_time(&set, EP_TASK_FILTER, 0, trial->seconds / 4, &filter, error));
        add_figure(evidence, i ? "native_copy_gb_per_s" : "gpu_copy_gb_per_s",
                   2e-6 * set.width * set.height / copy.cost.wall_ms);
        add_figure(evidence, i ? "native_filter_ms" : "gpu_filter_ms", filter.cost.wall_ms);
    }
    return EP_OK;
}

/* A frame this small is all overhead. */
ep_status time_launches(const trial *trial, evidence *evidence, ep_error *error)
{
    frame_set set;
    timing timing;
    EP_TRY(open_frames(trial, &trial->subject->params, 16, 16, MAX_SET, &set, error));
    EP_TRY(frame_set_time(&set, EP_TASK_FILTER, 0, trial->seconds, &timing, error));
    add_figure(evidence, "launch_us", 1e3 * timing.cost.wall_ms);
    return EP_OK;
}

/* At twice the size, a frame fills the strips into which launches are cut. */
static ep_status find_longest_launch(const trial *trial, const ep_params *params,
                                     double *longest_ms, ep_error *error)
{
    const subject *subject = trial->subject;
    frame_set set;
    ep_timeline timeline;
    EP_TRY(open_frames(trial, params, EP_MIN(2 * subject->width, EP_MAX_SIDE),
                       EP_MIN(2 * subject->height, EP_MAX_SIDE), 1, &set, error));
    EP_TRY(frame_set_verify(&set, EP_TASK_FILTER, error));
    EP_TRY(ep_time_stages(set.context, set.frames[0], &timeline, error));
    for (const ep_stage *stage = timeline.stages; stage < timeline.stages + timeline.count; stage++)
        if (!strstr(stage->name, "map ") && !strstr(stage->name, "load"))
            *longest_ms = fmax(*longest_ms, 1e3 * (stage->ended - stage->started));
    return EP_OK;
}

/* Canny does the most for each tap, and the widest blur has the most taps. */
ep_status check_watchdog(const trial *trial, evidence *evidence, ep_error *error)
{
    const ep_params canny = params_for(trial->subject, FAMILY_CANNY);
    ep_params widest = trial->subject->params;
    widest.blur = 63;
    widest.cache_dir = "";
    double longest_ms = 0;
    EP_TRY(find_longest_launch(trial, &canny, &longest_ms, error));
    EP_TRY(find_longest_launch(trial, &widest, &longest_ms, error));
    if (longest_ms == 0)
        return skip(error, "the driver does not time its launches");
    add_figure(evidence, "longest_launch_ms", longest_ms);
    add_figure(evidence, "margin", WATCHDOG_MS / longest_ms);
    if (longest_ms > WATCHDOG_MS / 2)
        return refute(error, "a launch took %.0f ms, and Panfrost resets the GPU at %.0f",
                      longest_ms, WATCHDOG_MS);
    return EP_OK;
}
