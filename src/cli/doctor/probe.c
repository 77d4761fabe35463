#include "cli/doctor/probe.h"

#include "cli/doctor/child.h"
#include "cli/measuring/host.h"
#include "cli/open_context.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double FRAMES_SECONDS = 30; /* for the self-check's frames, after its build */

typedef struct question {
    ep_params params;
    const char *icd_file;
    bool checks_pixels;
    int heap;
} question;

static void list_devices(const void *input, void *result)
{
    const question *asked = input;
    ep_path library;
    /* ocl-icd takes a file in the first variable; Khronos's loader, a library in the second. */
    if (asked->icd_file && ep_read_text(asked->icd_file, library.text, sizeof library.text)) {
        setenv("OCL_ICD_VENDORS", asked->icd_file, 1);
        setenv("OCL_ICD_FILENAMES", library.text, 1);
    }
    ep_inspect_devices(&asked->params, result);
}

ep_status probe_devices(const ep_params *params, const char *icd_file, ep_device_list *list,
                        ep_error *error)
{
    const question question = {*params, .icd_file = icd_file};
    child_work work = {list_devices, &question, sizeof *list, ep_inspect_listing_allowance(params)};
    /* One vendor gets half the time, since all of them together have already had the whole. */
    if (icd_file)
        work.allowance.seconds /= 2;
    ep_inspect_no_devices(params, list);
    return run_in_child(&work, list, error);
}

ep_status check_sizes(ep_context *context, bool is_colour, ep_error *error)
{
    static const int SIZES[][2] = {{1, 1}, {5, 3}, {333, 77}, {640, 360}};
    ep_status status = EP_OK;
    for (size_t i = 0; i < EP_COUNT(SIZES) && status == EP_OK; i++) {
        frame_set set;
        status = frame_set_open(&set, context, is_colour, SIZES[i][0], SIZES[i][1], 2, error);
        if (status == EP_OK)
            status = frame_set_verify(&set, EP_TASK_FILTER, error);
        frame_set_close(&set);
    }
    return status;
}

/* The rows have padding, as a decoder's do. A stale cache shows when a buffer's picture changes. */
static ep_status check_through_heap(ep_context *context, int heap, ep_error *error)
{
    const host_load load = {HOST_DMABUF, .frames = 4, .heap = heap};
    frame_set set;
    timing timing;
    ep_status status = frame_set_open(&set, context, false, 600, 360, 2, error);
    if (status == EP_OK)
        status = time_host(&set, &context, 1, &load, &timing, error);
    frame_set_close(&set);
    return status;
}

static void try_context(const void *input, void *result)
{
    const question *asked = input;
    self_check *check = result;
    ep_context *context;
    if (ep_open(&asked->params, &context, &check->result) != EP_OK)
        return;
    ep_info info;
    ep_get_info(context, &info);
    snprintf(check->name, sizeof check->name, "%s", info.device_name);
    snprintf(check->variant, sizeof check->variant, "%s", info.variant);
    snprintf(check->reason, sizeof check->reason, "%s", info.reason);
    check->is_native = strcmp(info.backend, "cpu") == 0;
    if (info.kernel_origin)
        snprintf(check->kernels, sizeof check->kernels, "%s, %s, from %s%s%s", info.variant,
                 info.is_tuned ? "tuned" : "not tuned", info.kernel_origin,
                 *info.kernel_reason ? "; no stored binary could be used: " : "",
                 info.kernel_reason);
    if (asked->checks_pixels)
        check->result.status = asked->heap == NO_HEAP
                                   ? check_sizes(context, false, &check->result)
                                   : check_through_heap(context, asked->heap, &check->result);
    ep_get_info(context, &info);
    check->is_copied = info.copied_frames > 0;
    ep_close(&context);
}

/* It takes no lock, sets no clocks, never pauses to cool, and logs nothing. */
static void ask(const ep_params *given, question question, self_check *check)
{
    ep_params *params = &question.params;
    *params = native_params(given);
    params->device = given->device;
    params->ways = 1U << EP_WAY_QUEUE;
    params->no_lock = true;
    params->max_celsius = INFINITY;
    params->log = NULL;
    const ep_allowance survey = ep_inspect_listing_allowance(params);
    const double rest = params->build_timeout + FRAMES_SECONDS;
    const child_work work = {
        try_context, &question, sizeof *check, {survey.seconds + rest, survey.busy_seconds + rest}};
    ep_error error;
    *check = (self_check){0};
    if (run_in_child(&work, check, &error) != EP_OK)
        check->result = error;
}

void probe_pixels(const ep_params *given, int heap, self_check *check)
{
    ask(given, (question){.checks_pixels = true, .heap = heap}, check);
}

void probe_choice(const ep_params *given, self_check *check)
{
    ask(given, (question){.heap = NO_HEAP}, check);
}
