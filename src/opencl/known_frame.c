#include "opencl/known_frame.h"

#include "cpu/band.h"
#include "cpu/finish.h"

#include <stdlib.h>
#include <string.h>

/* Enough for a tile at each border and one between them, in any variant. The last are ragged. */
enum {
    WIDTH = 157,
    HEIGHT = 41,
    MAX_BYTES = 4 * 3 * EP_ROW_ALIGNMENT * HEIGHT, /* of any of the blocks */
};

static const char DOING[] = "filtering a known frame";

typedef struct trial {
    _Alignas(uint64_t) uint8_t work[MAX_BYTES];
    uint8_t pixels[MAX_BYTES], expected[MAX_BYTES], result[MAX_BYTES];
    double expected_sharpness;
    ep_filter filter;
    ep_storage storage;
    ep_job job;
    const ep_cl_api *api;
    ep_cl_launch launch;
    cl_mem buffers[EP_BLOCK_COUNT];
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
    /* The host does these, and they could only hide a wrong pixel. */
    plan.has_overlay = false;
    plan.dilate = plan.close = 0;
    ep_plan_set_canny(&plan, 4, 120.0 / (1 + plan.radius));
    return plan;
}

static void make_job(trial *trial, ep_format packed)
{
    /* A blur alone has kernels for colour too, and NV12 has a plane for each kind. */
    const ep_traits *traits = ep_traits_of(&trial->filter.plan);
    ep_job *job = &trial->job;
    trial->storage = (ep_storage){.blocks = {[EP_BLOCK_INPUT] = trial->pixels,
                                             [EP_BLOCK_OUTPUT] = trial->expected,
                                             [EP_BLOCK_WORK] = trial->work}};
    *job = (ep_job){.filter = &trial->filter, .storage = &trial->storage};
    job->input = ep_image_of(EP_FORMAT_GREY, WIDTH, HEIGHT, NULL, 0);
    job->output = ep_image_of(traits->output, WIDTH, HEIGHT, NULL, 0);
    job->keeps_colour = traits->keeps_colour;
    if (job->keeps_colour)
        job->input.format = job->output.format = EP_FORMAT_NV12;
    else if (ep_cl_has_to_grey(trial->launch.tuning->variant))
        job->input.format = packed;
    ep_job_lay_out(job);
    job->needs[EP_BLOCK_SCRATCH] = ep_cl_scratch_bytes(trial->launch.tuning->variant, job);
    ep_job_place(job);
}

/* The result starts out wrong everywhere, in case the kernels write nothing. */
static ep_status fill_blocks(trial *trial, ep_error *error)
{
    draw_picture(trial->pixels);
    EP_TRY(ep_filter_portably(trial->job, error));
    trial->expected_sharpness = trial->storage.sharpness;
    for (int i = 0; i < MAX_BYTES; i++)
        trial->result[i] = (uint8_t)~trial->expected[i];
    memset(trial->work, 0xff, MAX_BYTES);
    trial->storage.blocks[EP_BLOCK_OUTPUT] = trial->result;
    ep_job_place(&trial->job);
    return EP_OK;
}

static ep_status create_objects(trial *trial, cl_context context, ep_error *error)
{
    EP_TRY(EP_CL_NEW(trial->launch.queue, trial->api, DOING, error, clCreateCommandQueue, context,
                     trial->launch.device->id, 0));
    for (ep_block block = 0; block < EP_BLOCK_COUNT; block++) {
        uint8_t *bytes = trial->storage.blocks[block];
        const cl_mem_flags filled = bytes ? CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR : 0;
        if (trial->job.needs[block])
            EP_TRY(EP_CL_NEW(trial->buffers[block], trial->api, DOING, error, clCreateBuffer,
                             context, CL_MEM_READ_WRITE | filled, trial->job.needs[block], bytes));
    }
    return EP_OK;
}

static ep_status run_on_device(trial *trial, ep_error *error)
{
    const ep_job *job = &trial->job;
    const ep_block result =
        ep_traits_of(&job->filter->plan)->finishes_on_host ? EP_BLOCK_WORK : EP_BLOCK_OUTPUT;
    cl_command_queue queue = trial->launch.queue;
    void *mapped;
    EP_TRY(ep_cl_run_filter(&trial->launch, job, error));
    EP_TRY(EP_CL_NEW(mapped, trial->api, DOING, error, clEnqueueMapBuffer, queue,
                     trial->buffers[result], CL_TRUE, CL_MAP_READ, 0, job->needs[result], 0, NULL,
                     NULL));
    memcpy(trial->storage.blocks[result], mapped, job->needs[result]);
    ep_finish_on_host(job, &ep_rows_portable, &job->output);
    return EP_CL(trial->api, DOING, error, clEnqueueUnmapMemObject, queue, trial->buffers[result],
                 mapped, 0, NULL, NULL);
}

static ep_status compare(const trial *trial, ep_error *error)
{
    int wrong = 0, total = 0;
    for (int i = 0; i < ep_plane_count(&trial->job.output); i++) {
        const ep_view plane = ep_view_of(&trial->job.output, i);
        for (int y = 0; y < plane.height; y++) {
            const uint8_t *row = ep_row(&plane, y),
                          *expected = trial->expected + (row - trial->result);
            for (size_t x = 0; x < ep_row_bytes(&plane); x++, total++)
                wrong += row[x] != expected[x];
        }
    }
    if (wrong)
        return ep_fail(error, EP_ERROR_DEVICE,
                       "the device computes wrong pixels: %d of the %d in a known frame", wrong,
                       total);
    if (trial->storage.sharpness != trial->expected_sharpness)
        return ep_fail(error, EP_ERROR_DEVICE,
                       "the device computes a wrong sharpness: %.17g for a known frame's %.17g",
                       trial->storage.sharpness, trial->expected_sharpness);
    return EP_OK;
}

static void release_objects(const trial *trial)
{
    EP_CL_TIDY(trial->api, clFinish, trial->launch.queue);
    for (ep_block block = 0; block < EP_BLOCK_COUNT; block++)
        EP_CL_TIDY(trial->api, clReleaseMemObject, trial->buffers[block]);
    EP_CL_TIDY(trial->api, clReleaseCommandQueue, trial->launch.queue);
}

ep_status ep_cl_filter_known_frame(const ep_cl_launch *launch, cl_context context, ep_format packed,
                                   bool ignores_pixels, ep_error *error)
{
    trial *trial = calloc(1, sizeof *trial);
    if (!trial)
        return ep_out_of_memory(error);
    trial->api = &launch->device->api;
    trial->launch = *launch;
    trial->filter.plan = with_test_levels(*launch->plan);
    trial->launch.plan = &trial->filter.plan;
    trial->launch.buffers = trial->buffers;
    make_job(trial, packed);
    ep_status status = fill_blocks(trial, error);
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
