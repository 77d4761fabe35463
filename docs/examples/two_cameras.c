/* Two cameras share one device. Each has its own thread, context, filter and buffers. */
#include <edgepipe.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
    WIDTH = 600,
    HEIGHT = 400,
    STRIDE = 640, /* these cameras pad their rows */
    FRAMES = 50,
};

typedef struct camera {
    const char *name;
    ep_context *context;
    uint8_t picture[HEIGHT][STRIDE], edges[HEIGHT][WIDTH];
    long edge_pixels;
    ep_status status;
    ep_error error;
} camera;

/* Stands in for a driver: a step that moves to the right, and junk in the padding. */
static void capture(camera *camera, int number)
{
    memset(camera->picture, 255, sizeof camera->picture);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            camera->picture[y][x] = x < 100 + number ? 0 : 64;
}

static void consume(camera *camera)
{
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            camera->edge_pixels += camera->edges[y][x] != 0;
}

static void *watch(void *argument)
{
    camera *camera = argument;
    const ep_image input = ep_image_of(EP_FORMAT_GREY, WIDTH, HEIGHT, camera->picture, STRIDE);
    const ep_image output = ep_image_of(EP_FORMAT_GREY, WIDTH, HEIGHT, camera->edges, WIDTH);
    for (int number = 0; number < FRAMES; number++) {
        capture(camera, number);
        camera->status = ep_process_image(camera->context, &input, &output, &camera->error);
        if (camera->status != EP_OK)
            break;
        consume(camera);
    }
    return NULL;
}

static ep_status open_both(camera *front, camera *rear, ep_error *error)
{
    ep_params params;
    ep_params_init(&params);
    params.threshold = 50;
    const ep_status status = ep_open(&params, &front->context, error);
    if (status != EP_OK)
        return status;

    ep_params_init(&params);
    params.blur = 1;
    params.share = front->context; /* on a GPU, it would otherwise wait for the front's lock */
    return ep_open(&params, &rear->context, error);
}

static bool report(const camera *camera)
{
    if (camera->status != EP_OK) {
        fprintf(stderr, "%s: %s\n", camera->name, camera->error.message);
        return false;
    }
    ep_info info;
    ep_get_info(camera->context, &info);
    printf("%s: %ld edge pixels, %llu frames copied\n", camera->name, camera->edge_pixels,
           (unsigned long long)info.copied_frames);
    return true;
}

int main(void)
{
    static camera front, rear;
    front.name = "front";
    rear.name = "rear";

    bool is_done = false;
    pthread_t thread;
    ep_error error;
    if (open_both(&front, &rear, &error) != EP_OK) {
        fprintf(stderr, "%s\n", error.message);
    } else if (pthread_create(&thread, NULL, watch, &rear) != 0) {
        fprintf(stderr, "cannot start a thread\n");
    } else {
        watch(&front);
        pthread_join(thread, NULL);
        is_done = report(&front) && report(&rear);
    }
    ep_close(&front.context); /* the order does not matter */
    ep_close(&rear.context);
    return !is_done;
}
