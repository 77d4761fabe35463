/*
 * A program written against release 0.1, compiled with that release's header beside it. Neither
 * file is ever edited: every later library must run it. It makes every call and uses the first and
 * last field of every struct.
 */
#include "edgepipe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : (puts(#condition), exit(1)))

static bool count_poll(void *polls)
{
    ++*(int *)polls;
    return false;
}

static void check_frames(ep_context *context)
{
    static const uint8_t STEP[] = {0, 0, 10, 10}, EDGES[] = {0, 80, 80, 0};
    uint8_t out[4];
    ep_frame *frame;
    ep_error error;
    CHECK(ep_process(context, 4, 1, STEP, 4, out, 4, &error) == EP_OK && !memcmp(out, EDGES, 4));
    CHECK(ep_receive(context, 0, &frame, &error) == EP_TIMEOUT && error.status == EP_TIMEOUT);
    CHECK(ep_acquire(context, 4, 1, 0, EP_FOREVER, &frame, &error) == EP_OK && frame->width == 4);
    memcpy(frame->input, STEP, 4);
    frame->tag = out;
    CHECK(ep_submit(context, frame, &error) == EP_OK);
    ep_finish(context);
    CHECK(ep_receive(context, EP_FOREVER, &frame, &error) == EP_OK);
    CHECK(frame->tag == out && !memcmp(frame->output, EDGES, 4));
    ep_release(context, frame);
    CHECK(ep_receive(context, EP_FOREVER, &frame, &error) == EP_END);
}

int main(void)
{
    /* The second of each pair catches a library that writes past the struct it was given. */
    ep_params params[2] = {{0}, {.struct_size = 7}};
    ep_info info[2] = {{0}, {.device_name = ""}};
    int polls = 0;
    ep_params_init(params);
    params->blur = 2;
    CHECK(ep_params_check(params, NULL) == EP_ERROR_ARGUMENT && params->max_celsius == 80);
    params->blur = 1;
    params->gain = 2;
    params->edges = EP_EDGES_X;
    params->device = EP_DEVICE_CPU;
    params->sysfs_root = params->state_dir = "/nonexistent";
    params->cancelled = count_poll;
    params->user = &polls;

    ep_context *context;
    CHECK(ep_open(params, &context, NULL) == EP_OK);
    check_frames(context);
    ep_get_info(context, info);
    CHECK(!strcmp(info->backend, "cpu") && info->buffers_created == 1 && !info->throttled_batches);
    ep_restore_clocks(context);
    ep_close(&context);
    CHECK(!context && polls > 0 && params[1].struct_size == 7 && info[1].device_name);
    CHECK(strlen(ep_version()) >= 5);
    return 0;
}
