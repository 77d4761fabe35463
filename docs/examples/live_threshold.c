/* The threshold changes while frames are in the queue, and each frame keeps its own. */
#include <edgepipe.h>
#include <stdio.h>

enum {
    WIDTH = 16,
    HEIGHT = 8,
    FRAMES = 4,
};

static int thresholds[FRAMES] = {10, 50, 100, 200};

/* The filter is set first, because a frame takes the current one when it is acquired. */
static ep_status submit(ep_context *context, ep_params *params, int *threshold,
                        const ep_image *input, ep_error *error)
{
    params->threshold = *threshold;
    ep_status status = ep_set_filter(context, params, error);
    ep_frame *frame;
    if (status == EP_OK) /* the input is ours, and the pool provides the output */
        status = ep_acquire_image(context, input, NULL, 0, 0, &frame, error);
    if (status != EP_OK)
        return status;
    frame->tag = threshold;
    return ep_submit(context, frame, error);
}

static ep_status receive(ep_context *context, ep_error *error)
{
    ep_frame *frame;
    const ep_status status = ep_receive(context, EP_FOREVER, &frame, error);
    if (status == EP_OK) {
        printf("threshold %3d: ", *(const int *)frame->tag);
        for (int x = 0; x < frame->width; x++)
            putchar(frame->output[x] ? '#' : '.');
        putchar('\n');
    }
    ep_release(context, frame);
    return status;
}

int main(void)
{
    uint8_t picture[HEIGHT][WIDTH];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            picture[y][x] = x < WIDTH / 2 ? 0 : 64;
    const ep_image input = ep_image_of(EP_FORMAT_GREY, WIDTH, HEIGHT, picture, WIDTH);

    ep_params params;
    ep_params_init(&params);
    params.max_frames = FRAMES;
    params.threshold = thresholds[0]; /* with it on from the start, no change needs new kernels */

    ep_context *context;
    ep_error error;
    ep_status status = ep_open(&params, &context, &error);
    for (int i = 0; i < FRAMES && status == EP_OK; i++)
        status = submit(context, &params, &thresholds[i], &input, &error);
    for (int i = 0; i < FRAMES && status == EP_OK; i++)
        status = receive(context, &error);
    ep_close(&context);
    if (status != EP_OK)
        fprintf(stderr, "%s\n", error.message);
    return status != EP_OK;
}
