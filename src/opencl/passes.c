#include "opencl/passes.h"

#include "filter/marks.h"
#include "filter/sums.h"

enum {
    APRON = 32,            /* as in two_pass.cl */
    SAMPLES_PER_ITEM = 16, /* in the kernels without tiles */
};

static size_t with_aprons(const ep_view *plane)
{
    return ep_padded_row_bytes(plane) + 2 * (size_t)APRON;
}

static size_t sums_bytes(const ep_cl_variant *variant, const ep_image *input)
{
    size_t most_sums = 0;
    for (int i = 0; i < ep_plane_count(input); i++) {
        const ep_view plane = ep_view_of(input, i);
        if (plane.pixel_bytes > 1 || variant->two_pass)
            most_sums = EP_MAX(most_sums, with_aprons(&plane) * (size_t)plane.height);
    }
    return most_sums * sizeof(cl_ushort);
}

/* Without an output to hold it, the blurred plane lies in the scratch. */
static bool blurs_into_scratch(const ep_job *job)
{
    return ep_plane_count(&job->output) == 0 && job->filter->plan.radius > 0;
}

/* After the sums, the scratch holds the input made grey and then the blurred plane, if need be. */
static ep_view scratch_plane(const ep_cl_variant *variant, const ep_job *job, int index)
{
    ep_image grey = ep_image_of(EP_FORMAT_GREY, job->input.width, job->input.height, NULL, 0);
    const size_t bytes = ep_image_pack(&grey);
    grey.planes[0].offset = sums_bytes(variant, &grey) + (size_t)index * bytes;
    return ep_view_of(&grey, 0);
}

size_t ep_cl_scratch_bytes(const ep_cl_variant *variant, const ep_job *job)
{
    const int planes = ep_job_converts(job) + blurs_into_scratch(job);
    return planes ? scratch_plane(variant, job, planes).offset : sums_bytes(variant, &job->input);
}

static ep_cl_rows rows_of(const ep_view *plane, cl_mem block)
{
    const ep_import *import = plane->memory ? plane->memory->import : NULL;
    return (ep_cl_rows){import ? import->buffer : block, plane->offset, (size_t)plane->stride};
}

static ep_cl_rows sums_for(const ep_cl_launch *launch, const ep_view *plane)
{
    return (ep_cl_rows){launch->buffers[EP_BLOCK_SCRATCH], 0,
                        with_aprons(plane) * sizeof(cl_ushort)};
}

/* A pass whose tiles slide down the plane. */
static ep_cl_pass tiled_pass(const ep_cl_launch *launch, int kernel, const ep_view *plane,
                             ep_cl_rows from, ep_cl_rows to, cl_int first_level,
                             cl_int second_level)
{
    const ep_cl_tuning *tuning = launch->tuning;
    const int rows = ep_cl_tile_rows(tuning, launch->device, plane->width, plane->height);
    return (ep_cl_pass){.kernel = &launch->kernels[kernel],
                        .plane = plane,
                        .from = from,
                        .to = to,
                        .columns =
                            ep_divide_up((size_t)plane->width, (size_t)tuning->variant->tile_width),
                        .rows_per_item = rows,
                        .extra_count = 3,
                        .extras = {rows, first_level, second_level}};
}

static ep_cl_pass thinning_pass(const ep_cl_launch *launch, const ep_view *plane,
                                ep_cl_rows blurred)
{
    const ep_cl_rows marks = {launch->buffers[EP_BLOCK_WORK], 0, ep_bitmap_row_bytes(plane->width)};
    return tiled_pass(launch, EP_KERNEL_OPERATION, plane, blurred, marks, launch->plan->low,
                      launch->plan->high);
}

static ep_cl_pass laplacian_pass(const ep_cl_launch *launch, const ep_view *plane,
                                 ep_cl_rows blurred)
{
    const size_t tiles =
        ep_divide_up((size_t)plane->width, (size_t)launch->tuning->variant->tile_width);
    return (ep_cl_pass){.kernel = &launch->kernels[EP_KERNEL_OPERATION],
                        .plane = plane,
                        .from = blurred,
                        .to = {launch->buffers[EP_BLOCK_WORK], 0, tiles * sizeof(ep_sums)},
                        .columns = tiles,
                        .rows_per_item = EP_SUMS_TILE_ROWS};
}

/* An operation with an empty row is all in the variant's kernels, which EDGES steers. */
static const struct {
    const char *kernel, *macro; /* a kernel that follows the variant's blur, and what enables it */
    ep_cl_pass (*pass)(const ep_cl_launch *launch, const ep_view *plane, ep_cl_rows blurred);
    size_t (*result_bytes)(int width, int height); /* what it writes of the work memory */
} OPERATIONS[EP_OPERATION_COUNT] = {
    [EP_OPERATION_CANNY] = {"thin", "CANNY", thinning_pass, ep_bitmap_bytes},
    [EP_OPERATION_SHARPNESS] = {"sum_laplacian", "SHARPNESS", laplacian_pass, ep_sums_bytes},
};

const char *ep_cl_operation_macro(const ep_plan *plan)
{
    return OPERATIONS[plan->operation].macro;
}

size_t ep_cl_result_bytes(const ep_job *job)
{
    return OPERATIONS[job->filter->plan.operation].result_bytes(job->input.width,
                                                                job->input.height);
}

void ep_cl_name_kernels(const ep_plan *plan, const ep_cl_variant *variant,
                        ep_cl_kernel kernels[EP_KERNEL_COUNT])
{
    kernels[EP_KERNEL_FILTER].name = "filter";
    kernels[EP_KERNEL_OPERATION].name = OPERATIONS[plan->operation].kernel;
    if (ep_cl_has_to_grey(variant))
        kernels[EP_KERNEL_TO_GREY].name = "to_grey";
    if (variant->two_pass)
        kernels[EP_KERNEL_SUM_COLUMNS].name = "sum_columns";
    if (ep_traits_of(plan)->keeps_colour) {
        kernels[EP_KERNEL_CHANNELS_ACROSS].name = "channels_across";
        kernels[EP_KERNEL_CHANNELS_DOWN].name = "channels_down";
    }
}

static ep_status run_variant(const ep_cl_launch *launch, const ep_view *plane, ep_cl_rows from,
                             ep_cl_rows to, ep_error *error)
{
    const ep_plan *plan = launch->plan;
    const int limit = plan->levels == EP_LEVELS_THRESHOLD ? plan->cutoff : plan->gain_limit;
    ep_cl_pass filter = tiled_pass(launch, EP_KERNEL_FILTER, plane, from, to, limit, plan->gain);
    if (launch->tuning->variant->two_pass) {
        const ep_cl_pass sums = {.kernel = &launch->kernels[EP_KERNEL_SUM_COLUMNS],
                                 .plane = plane,
                                 .from = from,
                                 .to = sums_for(launch, plane),
                                 .columns = with_aprons(plane) / SAMPLES_PER_ITEM,
                                 .rows_per_item = 2};
        EP_TRY(ep_cl_run_pass(launch, &sums, error));
        filter.from = sums.to;
    }
    return ep_cl_run_pass(launch, &filter, error);
}

/* With no buffer in `to`, there is no blur, and the operation's own kernel reads the input. */
static ep_status run_grey(const ep_cl_launch *launch, const ep_view *plane, ep_cl_rows from,
                          ep_cl_rows to, ep_error *error)
{
    const ep_operation operation = launch->plan->operation;
    if (to.buffer)
        EP_TRY(run_variant(launch, plane, from, to, error));
    if (!OPERATIONS[operation].pass)
        return EP_OK;
    const ep_cl_pass own = OPERATIONS[operation].pass(launch, plane, to.buffer ? to : from);
    return ep_cl_run_pass(launch, &own, error);
}

static ep_status run_channels(const ep_cl_launch *launch, const ep_view *plane, ep_cl_rows from,
                              ep_cl_rows to, ep_error *error)
{
    ep_cl_pass pass = {.kernel = &launch->kernels[EP_KERNEL_CHANNELS_ACROSS],
                       .plane = plane,
                       .from = from,
                       .to = sums_for(launch, plane),
                       .columns = ep_divide_up(ep_row_bytes(plane), SAMPLES_PER_ITEM),
                       .rows_per_item = 1,
                       .extra_count = 1,
                       .extras = {plane->pixel_bytes}};
    EP_TRY(ep_cl_run_pass(launch, &pass, error));
    pass.kernel = &launch->kernels[EP_KERNEL_CHANNELS_DOWN];
    pass.from = pass.to;
    pass.to = to;
    return ep_cl_run_pass(launch, &pass, error);
}

/* Where the variant's kernels write a plane. */
static ep_cl_rows target_of(const ep_cl_launch *launch, const ep_job *job, int plane)
{
    if (blurs_into_scratch(job)) {
        const ep_view blurred = scratch_plane(launch->tuning->variant, job, ep_job_converts(job));
        return rows_of(&blurred, launch->buffers[EP_BLOCK_SCRATCH]);
    }
    if (ep_plane_count(&job->output) == 0)
        return (ep_cl_rows){0};
    const ep_view output = ep_view_of(&job->output, plane);
    return rows_of(&output, launch->buffers[EP_BLOCK_OUTPUT]);
}

static ep_status run_converted(const ep_cl_launch *launch, const ep_job *job, ep_error *error)
{
    const ep_view input = ep_view_of(&job->input, 0),
                  grey = scratch_plane(launch->tuning->variant, job, 0);
    const ep_packing packing = ep_packing_of(job->input.format);
    const ep_cl_pass pass = {
        .kernel = &launch->kernels[EP_KERNEL_TO_GREY],
        .plane = &grey,
        .from = rows_of(&input, launch->buffers[EP_BLOCK_INPUT]),
        .to = rows_of(&grey, launch->buffers[EP_BLOCK_SCRATCH]),
        .columns = ep_divide_up((size_t)grey.width, SAMPLES_PER_ITEM),
        .rows_per_item = 1,
        .extra_count = 3,
        .extras = {packing.bytes, packing.offset, (cl_int)ep_row_bytes(&input)}};
    EP_TRY(ep_cl_run_pass(launch, &pass, error));
    return run_grey(launch, &grey, pass.to, target_of(launch, job, 0), error);
}

ep_status ep_cl_run_filter(const ep_cl_launch *launch, const ep_job *job, ep_error *error)
{
    if (ep_job_converts(job))
        return run_converted(launch, job, error);
    for (int i = 0; i < ep_plane_count(&job->input); i++) {
        const ep_view input = ep_view_of(&job->input, i);
        const ep_cl_rows from = rows_of(&input, launch->buffers[EP_BLOCK_INPUT]),
                         to = target_of(launch, job, i);
        EP_TRY((input.pixel_bytes == 1 ? run_grey : run_channels)(launch, &input, from, to, error));
    }
    return EP_OK;
}
