/* A program written against release 0.2, which every later header and library must serve. */
#include <edgepipe.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : (puts(#condition), exit(1)))

static const uint8_t STEP[] = {0, 0, 10, 10};

static void check_canny(ep_context *context)
{
    static const uint8_t EDGES[] = {0, 255, 0, 0};
    uint8_t out[4];
    const ep_image input = ep_image_of(EP_FORMAT_GREY, 4, 1, STEP, 4);
    const ep_image output = ep_image_of(EP_FORMAT_GREY, 4, 1, out, 4);
    CHECK(ep_process_image(context, &input, &output, NULL) == EP_OK && !memcmp(out, EDGES, 4));
}

static void check_gradients(ep_context *context)
{
    static const int16_t GX[] = {0, 40, 40, 0}, GY[4] = {0};
    const ep_image input = ep_image_of(EP_FORMAT_GREY, 4, 1, STEP, 4);
    ep_frame *frame;
    CHECK(ep_acquire_image(context, &input, NULL, 0, EP_FOREVER, &frame, NULL) == EP_OK);
    CHECK(ep_submit(context, frame, NULL) == EP_OK);
    CHECK(ep_receive(context, EP_FOREVER, &frame, NULL) == EP_OK);
    const ep_image *output = frame->output_image;
    CHECK(output->format == EP_FORMAT_GRADIENTS && frame->input_image->width == 4);
    CHECK(!memcmp((uint8_t *)output->planes[0].data + output->planes[0].offset, GX, sizeof GX));
    CHECK(!memcmp((uint8_t *)output->planes[1].data + output->planes[1].offset, GY, sizeof GY));
    ep_release(context, frame);
}

static void check_three_planes(ep_context *context)
{
    uint8_t out[3] = {0};
    ep_image input = ep_image_of(EP_FORMAT_I444, 1, 1, STEP, 1), output = input;
    for (size_t i = 0; i < EP_MAX_PLANES; i++) {
        input.planes[i] = (ep_plane){(void *)STEP, 1, i + 1, NULL};
        output.planes[i] = (ep_plane){out, 1, i, NULL};
    }
    CHECK(ep_process_image(context, &input, &output, NULL) == EP_OK && !memcmp(out, STEP + 1, 3));
}

int main(void)
{
    ep_params params[1];
    ep_info info[1] = {{.is_tuned = true}};
    ep_params_init(params);
    params->blur = 1;
    params->canny_low = 10;
    params->canny_high = 20;
    params->device = EP_DEVICE_CPU;
    params->sysfs_root = params->state_dir = "/nonexistent";
    params->share_matching = true;

    ep_context *first, *second;
    CHECK(ep_open(params, &first, NULL) == EP_OK);
    params->share = first;
    params->canny_low = params->canny_high = -1;
    params->edges = EP_EDGES_GRADIENTS;
    CHECK(ep_open(params, &second, NULL) == EP_OK);
    check_canny(first);
    ep_close(&first);
    check_gradients(second);
    params->share = NULL;
    params->edges = EP_EDGES_NONE;
    CHECK(ep_set_filter(second, params, NULL) == EP_OK);
    check_three_planes(second);

    ep_memory *memory = NULL;
    CHECK(ep_import_dmabuf(second, -1, &memory, NULL) == EP_ERROR_ARGUMENT && !memory);
    ep_memory_release(&memory);
    ep_get_info(second, info);
    CHECK(info->copied_frames == 0 && !info->is_tuned);
    ep_close(&second);
    return 0;
}
