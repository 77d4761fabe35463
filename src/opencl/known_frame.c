#include "opencl/known_frame.h"

#include "cpu/band.h"

#include <stdlib.h>
#include <string.h>

/* Enough for a tile at each border and one between them, in any variant. The last are ragged. */
enum {
    WIDTH = 157,
    HEIGHT = 41,
    STRIDE = 3 * EP_ROW_ALIGNMENT,
    PLANE_BYTES = STRIDE * HEIGHT,
};

static const ep_view SHAPE = {.stride = STRIDE, .width = WIDTH, .height = HEIGHT, .pixel_bytes = 1};
static const char DOING[] = "filtering a known frame";

typedef struct trial {
    ep_band_scratch scratch;
    uint8_t picture[PLANE_BYTES], expected[PLANE_BYTES], result[PLANE_BYTES];
    ep_plan plan;
    const ep_cl_api *api;
    cl_command_queue queue;
    cl_mem input, between, output;
} trial;

/* Contrast grows from left to right, so that any gain or threshold leaves some detail. */
static void draw_picture(uint8_t *pixels)
{
    uint32_t noise = 1;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < STRIDE; x++) {
            noise = noise * 1664525 + 1013904223;
            const int level = (x / 11 + y / 13) % 2 * 192 + (int)(noise >> 26);
            pixels[y * STRIDE + x] = (uint8_t)(level * EP_MIN(x + 4, 128) / 128);
        }
    }
}

/* The kernels will serve any gain or threshold, and the caller's first may leave nothing to see. */
static ep_plan with_telling_levels(ep_plan plan)
{
    if (plan.levels != EP_LEVELS_PLAIN)
        ep_plan_set_levels(&plan, 1.7, plan.levels == EP_LEVELS_THRESHOLD ? 60 : EP_NO_THRESHOLD);
    return plan;
}

/* The result starts out wrong everywhere, in case the kernels write nothing. */
static void prepare_planes(trial *trial)
{
    draw_picture(trial->picture);
    memset(trial->expected, 0, PLANE_BYTES);
    ep_view input = SHAPE, output = SHAPE;
    input.pixels = trial->picture;
    output.pixels = trial->expected;
    ep_filter_band(&trial->plan, &ep_rows_portable, &input, &output, 0, HEIGHT, &trial->scratch);
    for (int i = 0; i < PLANE_BYTES; i++)
        trial->result[i] = (uint8_t)~trial->expected[i];
}

static ep_status create_objects(trial *trial, const ep_cl_recipe *recipe, ep_error *error)
{
    const cl_mem_flags filled = CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;
    const size_t between = ep_cl_between_bytes(recipe->tuning.variant, &SHAPE);
    EP_TRY(EP_CL_NEW(trial->queue, trial->api, DOING, error, clCreateCommandQueue, recipe->context,
                     recipe->device.id, 0));
    if (between)
        EP_TRY(EP_CL_NEW(trial->between, trial->api, DOING, error, clCreateBuffer, recipe->context,
                         CL_MEM_READ_WRITE, between, NULL));
    EP_TRY(EP_CL_NEW(trial->input, trial->api, DOING, error, clCreateBuffer, recipe->context,
                     filled, PLANE_BYTES, trial->picture));
    return EP_CL_NEW(trial->output, trial->api, DOING, error, clCreateBuffer, recipe->context,
                     filled, PLANE_BYTES, trial->result);
}

static ep_status run_on_device(trial *trial, const ep_cl_recipe *recipe, ep_error *error)
{
    const ep_cl_launch launch = {.device = &recipe->device,
                                 .queue = trial->queue,
                                 .tuning = &recipe->tuning,
                                 .plan = &trial->plan,
                                 .plane = &SHAPE,
                                 .work_per_pixel = 1};
    EP_TRY(ep_cl_run_filter(&launch, recipe->program.kernels, trial->input, trial->between,
                            trial->output, error));
    void *mapped;
    EP_TRY(EP_CL_NEW(mapped, trial->api, DOING, error, clEnqueueMapBuffer, trial->queue,
                     trial->output, CL_TRUE, CL_MAP_READ, 0, PLANE_BYTES, 0, NULL, NULL));
    memcpy(trial->result, mapped, PLANE_BYTES);
    return EP_CL(trial->api, DOING, error, clEnqueueUnmapMemObject, trial->queue, trial->output,
                 mapped, 0, NULL, NULL);
}

static ep_status compare(const trial *trial, ep_error *error)
{
    int wrong = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            wrong += trial->result[y * STRIDE + x] != trial->expected[y * STRIDE + x];
    if (wrong)
        return ep_fail(error, EP_ERROR_DEVICE,
                       "the device computes wrong pixels: %d of the %d in a known frame", wrong,
                       WIDTH * HEIGHT);
    return EP_OK;
}

static void release_objects(const trial *trial)
{
    EP_CL_TIDY(trial->api, clFinish, trial->queue);
    EP_CL_TIDY(trial->api, clReleaseMemObject, trial->input);
    EP_CL_TIDY(trial->api, clReleaseMemObject, trial->between);
    EP_CL_TIDY(trial->api, clReleaseMemObject, trial->output);
    EP_CL_TIDY(trial->api, clReleaseCommandQueue, trial->queue);
}

ep_status ep_cl_filter_known_frame(const ep_cl_recipe *recipe, ep_error *error)
{
    trial *trial = aligned_alloc(_Alignof(struct trial), sizeof *trial);
    if (!trial)
        return ep_out_of_memory(error);
    trial->api = &recipe->device.api;
    trial->queue = NULL;
    trial->input = trial->between = trial->output = NULL;
    trial->plan = with_telling_levels(recipe->plan);
    prepare_planes(trial);
    ep_status status = create_objects(trial, recipe, error);
    if (status == EP_OK)
        status = run_on_device(trial, recipe, error);
    if (status == EP_OK && !recipe->ignores_pixels)
        status = compare(trial, error);
    release_objects(trial);
    free(trial);
    return status;
}
