#include "opencl/known_frame.h"

#include "cpu/band.h"
#include "cpu/hysteresis.h"

#include <stdlib.h>
#include <string.h>

/* Enough for a tile at each border and one between them, in any variant. The last are ragged. */
enum {
    WIDTH = 157,
    HEIGHT = 41,
    MAX_BYTES = 4 * 3 * EP_ROW_ALIGNMENT * HEIGHT, /* of any of the pictures */
};

static const char DOING[] = "filtering a known frame";

typedef struct trial {
    _Alignas(uint64_t) uint8_t marks[MAX_BYTES];
    uint8_t pixels[MAX_BYTES], expected[MAX_BYTES], result[MAX_BYTES];
    ep_plan plan;
    ep_picture input, output;
    const ep_cl_api *api;
    ep_cl_launch launch;
    ep_cl_buffers buffers;
} trial;

/* Contrast grows from left to right, so that the output ranges from faint to saturated. */
static void draw_picture(uint8_t *pixels)
{
    const int stride = MAX_BYTES / HEIGHT / 4;
    uint32_t noise = 1;
    for (int i = 0; i < MAX_BYTES; i++) {
        const int x = i % stride, y = i / stride;
        noise = noise * 1664525 + 1013904223;
        const int level = (x / 11 + y / 13) % 2 * 192 + (int)(noise >> 26);
        pixels[i] = (uint8_t)(level * EP_MIN(x + 4, 128) / 128);
    }
}

/* The kernels will run with any gain or thresholds, and the caller's might give all zeros here. */
static ep_plan with_test_levels(ep_plan plan)
{
    if (plan.levels != EP_LEVELS_PLAIN)
        ep_plan_set_levels(&plan, 1.7, plan.levels == EP_LEVELS_THRESHOLD ? 60 : EP_NO_THRESHOLD);
    ep_plan_set_canny(&plan, 4, 120.0 / (1 + plan.radius));
    return plan;
}

static ep_picture packed(ep_format format, uint8_t *block)
{
    const ep_picture shape = ep_picture_shape(format, WIDTH, HEIGHT);
    ep_picture picture = ep_picture_packed(&shape);
    ep_picture_place(&picture, block);
    return picture;
}

/* The result starts out wrong everywhere, in case the kernels write nothing. */
static ep_status prepare_pictures(trial *trial, ep_error *error)
{
    /* A blur alone has kernels for colour too, and NV12 has a plane for each kind. */
    const ep_traits *traits = ep_traits_of(&trial->plan);
    const ep_format format = traits->keeps_colour ? EP_FORMAT_NV12 : EP_FORMAT_GREY;
    trial->input = packed(format, trial->pixels);
    trial->output = packed(traits->keeps_colour ? format : traits->output, trial->expected);
    draw_picture(trial->pixels);
    EP_TRY(ep_filter_portably(&trial->plan, &trial->input, &trial->output, error));
    ep_picture_place(&trial->output, trial->result);
    for (int i = 0; i < MAX_BYTES; i++)
        trial->result[i] = (uint8_t)~trial->expected[i];
    memset(trial->marks, 0xff, MAX_BYTES);
    return EP_OK;
}

static ep_status create_filled(trial *trial, cl_context context, uint8_t *bytes, size_t size,
                               cl_mem *buffer, ep_error *error)
{
    const cl_mem_flags filled = CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;
    return EP_CL_NEW(*buffer, trial->api, DOING, error, clCreateBuffer, context, filled, size,
                     bytes);
}

static ep_status create_objects(trial *trial, cl_context context, ep_error *error)
{
    ep_cl_buffers *buffers = &trial->buffers;
    const size_t between = ep_cl_between_bytes(trial->launch.tuning->variant, &trial->input);
    EP_TRY(EP_CL_NEW(trial->launch.queue, trial->api, DOING, error, clCreateCommandQueue, context,
                     trial->launch.device->id, 0));
    if (between)
        EP_TRY(EP_CL_NEW(buffers->between, trial->api, DOING, error, clCreateBuffer, context,
                         CL_MEM_READ_WRITE, between, NULL));
    if (ep_traits_of(&trial->plan)->work_bytes)
        EP_TRY(create_filled(trial, context, trial->marks, ep_bitmap_bytes(WIDTH, HEIGHT),
                             &buffers->marks, error));
    EP_TRY(create_filled(trial, context, trial->pixels, trial->input.packed_bytes, &buffers->input,
                         error));
    return create_filled(trial, context, trial->result, trial->output.packed_bytes,
                         &buffers->output, error);
}

static ep_status read_back(const trial *trial, cl_mem buffer, uint8_t *bytes, size_t size,
                           ep_error *error)
{
    void *mapped;
    EP_TRY(EP_CL_NEW(mapped, trial->api, DOING, error, clEnqueueMapBuffer, trial->launch.queue,
                     buffer, CL_TRUE, CL_MAP_READ, 0, size, 0, NULL, NULL));
    memcpy(bytes, mapped, size);
    return EP_CL(trial->api, DOING, error, clEnqueueUnmapMemObject, trial->launch.queue, buffer,
                 mapped, 0, NULL, NULL);
}

static ep_status run_on_device(trial *trial, ep_error *error)
{
    const ep_cl_buffers *buffers = &trial->buffers;
    EP_TRY(ep_cl_run_filter(&trial->launch, &trial->plan, &trial->input, &trial->output, buffers,
                            error));
    if (!buffers->marks)
        return read_back(trial, buffers->output, trial->result, trial->output.packed_bytes, error);
    EP_TRY(read_back(trial, buffers->marks, trial->marks, ep_bitmap_bytes(WIDTH, HEIGHT), error));
    ep_trace_edges(trial->marks, &ep_rows_portable, &trial->output.planes[0]);
    return EP_OK;
}

static ep_status compare(const trial *trial, ep_error *error)
{
    int wrong = 0, total = 0;
    for (int i = 0; i < trial->output.plane_count; i++) {
        const ep_view *plane = &trial->output.planes[i];
        for (int y = 0; y < plane->height; y++) {
            const uint8_t *row = ep_row(plane, y),
                          *expected = trial->expected + (row - trial->result);
            for (size_t x = 0; x < ep_row_bytes(plane); x++, total++)
                wrong += row[x] != expected[x];
        }
    }
    if (wrong)
        return ep_fail(error, EP_ERROR_DEVICE,
                       "the device computes wrong pixels: %d of the %d in a known frame", wrong,
                       total);
    return EP_OK;
}

static void release_objects(const trial *trial)
{
    EP_CL_TIDY(trial->api, clFinish, trial->launch.queue);
    EP_CL_TIDY(trial->api, clReleaseMemObject, trial->buffers.input);
    EP_CL_TIDY(trial->api, clReleaseMemObject, trial->buffers.between);
    EP_CL_TIDY(trial->api, clReleaseMemObject, trial->buffers.output);
    EP_CL_TIDY(trial->api, clReleaseMemObject, trial->buffers.marks);
    EP_CL_TIDY(trial->api, clReleaseCommandQueue, trial->launch.queue);
}

ep_status ep_cl_filter_known_frame(const ep_cl_launch *launch, cl_context context,
                                   const ep_plan *plan, bool ignores_pixels, ep_error *error)
{
    trial *trial = calloc(1, sizeof *trial);
    if (!trial)
        return ep_out_of_memory(error);
    trial->api = &launch->device->api;
    trial->launch = *launch;
    trial->plan = with_test_levels(*plan);
    ep_status status = prepare_pictures(trial, error);
    if (status == EP_OK)
        status = create_objects(trial, context, error);
    if (status == EP_OK)
        status = run_on_device(trial, error);
    if (status == EP_OK && !ignores_pixels)
        status = compare(trial, error);
    release_objects(trial);
    free(trial);
    return status;
}
