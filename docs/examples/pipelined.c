/* One thread keeps the device busy: it fills pooled frames while earlier ones are filtered. */
#include <edgepipe.h>
#include <stdio.h>
#include <string.h>

enum {
    FRAMES = 100
};

/* Stands in for a camera: a bright bar that moves down. */
static void capture(ep_frame *frame, int number)
{
    for (int y = 0; y < frame->height; y++)
        memset(frame->input + (size_t)y * frame->stride, y / 10 == number ? 200 : 0,
               (size_t)frame->width);
}

static void consume(const ep_frame *frame)
{
    int y = 0;
    while (y < frame->height && !frame->output[(size_t)y * frame->stride])
        y++;
    printf("first edge in row %d\n", y);
}

static ep_status run(ep_context *context, ep_error *error)
{
    for (int submitted = 0, received = 0; received < FRAMES;) {
        ep_frame *frame;
        ep_status status = EP_TIMEOUT;
        if (submitted < FRAMES)
            status = ep_acquire(context, 1920, 1080, 0, 0, &frame, error);
        if (status == EP_OK) {
            capture(frame, submitted++);
            status = ep_submit(context, frame, error);
        } else if (status == EP_TIMEOUT) { /* the pool is full: make room */
            status = ep_receive(context, EP_FOREVER, &frame, error);
            if (status == EP_OK)
                consume(frame);
            ep_release(context, frame);
            received++;
        }
        if (status != EP_OK)
            return status;
    }
    return EP_OK;
}

int main(void)
{
    ep_params params;
    ep_params_init(&params);
    params.threshold = 100;

    ep_context *context;
    ep_error error;
    ep_status status = ep_open(&params, &context, &error);
    if (status == EP_OK)
        status = run(context, &error);
    ep_close(&context);
    if (status != EP_OK)
        fprintf(stderr, "%s\n", error.message);
    return status != EP_OK;
}
