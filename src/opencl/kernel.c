#include "opencl/kernel.h"

/*
 * Pixels times taps in one launch. Panfrost resets the GPU when a job takes 500 ms. At a cycle per
 * pixel and tap, about twice what Mesa's compiler counts, one core at 200 MHz needs 84 ms.
 */
enum {
    STRIP_WORK = 1 << 24
};

enum {
    APRON = 32 /* as in two_pass.cl */
};

enum {
    ARGUMENT_FROM,
    ARGUMENT_TO,
    ARGUMENT_WIDTH,
    ARGUMENT_HEIGHT,
    ARGUMENT_STRIDE,
    ARGUMENT_FIRST_ROW,
    ARGUMENT_END_ROW,
    ARGUMENT_ROWS_PER_ITEM,
    ARGUMENT_LIMIT,
    ARGUMENT_GAIN,
};

static const char DOING[] = "launching a kernel";

static void fit_group(const ep_cl_launch *launch, const ep_cl_kernel *kernel, size_t group[2])
{
    const size_t *limits = launch->device->max_item_sizes;
    group[0] = EP_MIN((size_t)launch->tuning->group_width, EP_MIN(limits[0], kernel->max_group));
    group[0] = EP_MAX(group[0], 1);
    group[1] = EP_MIN((size_t)launch->tuning->group_height, kernel->max_group / group[0]);
    group[1] = EP_MAX(EP_MIN(group[1], limits[1]), 1);
}

static ep_status set_number(const ep_cl_api *api, const ep_cl_kernel *kernel, cl_uint index,
                            cl_int value, ep_error *error)
{
    return EP_CL(api, DOING, error, clSetKernelArg, kernel->handle, index, sizeof value, &value);
}

static ep_status set_frame(const ep_cl_launch *launch, const ep_cl_kernel *kernel, cl_mem from,
                           cl_mem to, ep_error *error)
{
    const ep_cl_api *api = &launch->device->api;
    const size_t size = sizeof(cl_mem);
    EP_TRY(EP_CL(api, DOING, error, clSetKernelArg, kernel->handle, ARGUMENT_FROM, size, &from));
    EP_TRY(EP_CL(api, DOING, error, clSetKernelArg, kernel->handle, ARGUMENT_TO, size, &to));
    EP_TRY(set_number(api, kernel, ARGUMENT_WIDTH, launch->plane->width, error));
    EP_TRY(set_number(api, kernel, ARGUMENT_HEIGHT, launch->plane->height, error));
    EP_TRY(set_number(api, kernel, ARGUMENT_STRIDE, (cl_int)launch->plane->stride, error));
    if (!kernel->slides)
        return EP_OK;
    const ep_plan *plan = launch->plan;
    const int limit = plan->levels == EP_LEVELS_THRESHOLD ? plan->cutoff : plan->gain_limit;
    EP_TRY(set_number(api, kernel, ARGUMENT_LIMIT, limit, error));
    EP_TRY(set_number(api, kernel, ARGUMENT_GAIN, plan->gain, error));
    return set_number(api, kernel, ARGUMENT_ROWS_PER_ITEM, launch->tuning->rows_per_item, error);
}

ep_status ep_cl_run_kernel(const ep_cl_launch *launch, const ep_cl_kernel *kernel, size_t columns,
                           cl_mem from, cl_mem to, ep_error *error)
{
    const ep_cl_api *api = &launch->device->api;
    const int height = launch->plane->height;
    const size_t rows_per_item = kernel->slides ? (size_t)launch->tuning->rows_per_item : 1;
    const size_t row_work = (size_t)launch->plane->stride * (size_t)launch->work_per_pixel;
    const size_t strips = ep_divide_up((size_t)height, EP_MAX(STRIP_WORK / row_work, 1));
    const int strip_rows = (int)ep_divide_up((size_t)height, strips);
    size_t group[2];
    fit_group(launch, kernel, group);

    EP_TRY(set_frame(launch, kernel, from, to, error));
    for (int first = 0; first < height; first += strip_rows) {
        const int end = EP_MIN(first + strip_rows, height);
        const size_t items_down = ep_divide_up((size_t)(end - first), rows_per_item);
        const size_t items[2] = {ep_round_up(columns, group[0]), ep_round_up(items_down, group[1])};
        /* Drivers merge queued launches into one job, which the watchdog would time as a whole. */
        if (first > 0)
            EP_TRY(EP_CL(api, DOING, error, clFlush, launch->queue));
        EP_TRY(set_number(api, kernel, ARGUMENT_FIRST_ROW, first, error));
        EP_TRY(set_number(api, kernel, ARGUMENT_END_ROW, end, error));
        cl_event *event;
        EP_TRY(ep_cl_events_add(launch->events, kernel->name, &event, error));
        EP_TRY(EP_CL_FRAME(api, DOING, error, clEnqueueNDRangeKernel, launch->queue, kernel->handle,
                           2, NULL, items, group, 0, NULL, event));
    }
    return EP_OK;
}

size_t ep_cl_between_bytes(const ep_cl_variant *variant, const ep_view *plane)
{
    const size_t line_bytes = (size_t)plane->stride + 2 * (size_t)APRON;
    return variant->two_pass ? 2 * line_bytes * (size_t)plane->height : 0;
}

ep_status ep_cl_run_filter(const ep_cl_launch *launch, const ep_cl_kernel *kernels, cl_mem input,
                           cl_mem between, cl_mem output, ep_error *error)
{
    const ep_cl_variant *variant = launch->tuning->variant;
    const size_t tiles = ep_divide_up((size_t)launch->plane->width, (size_t)variant->tile_width);
    if (!variant->two_pass)
        return ep_cl_run_kernel(launch, &kernels[0], tiles, input, output, error);
    const size_t columns = ((size_t)launch->plane->stride + 2 * (size_t)APRON) / 16;
    EP_TRY(ep_cl_run_kernel(launch, &kernels[0], columns, input, between, error));
    return ep_cl_run_kernel(launch, &kernels[1], tiles, between, output, error);
}
