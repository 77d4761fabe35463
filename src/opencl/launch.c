#include "opencl/launch.h"

/*
 * Samples times taps in one launch, for each of the device's cores. Panfrost resets the GPU when a
 * job takes 500 ms. At a cycle for each sample and tap, about twice what Mesa's compiler counts, a
 * Mali core at 200 MHz needs 84 ms.
 */
enum {
    STRIP_WORK = 1 << 24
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

/* Every kernel takes two buffers and these numbers, in this order. */
static ep_status set_arguments(const ep_cl_api *api, const ep_cl_pass *pass, int first_row,
                               int end_row, ep_error *error)
{
    const cl_mem buffers[] = {pass->from.buffer, pass->to.buffer};
    const cl_int numbers[] = {pass->plane->width,
                              pass->plane->height,
                              (cl_int)pass->from.origin,
                              (cl_int)pass->from.stride,
                              (cl_int)pass->to.origin,
                              (cl_int)pass->to.stride,
                              first_row,
                              end_row};
    cl_kernel kernel = pass->kernel->handle;
    cl_uint next = 0;
    for (size_t i = 0; i < EP_COUNT(buffers); i++)
        EP_TRY(
            EP_CL(api, DOING, error, clSetKernelArg, kernel, next++, sizeof(cl_mem), &buffers[i]));
    for (size_t i = 0; i < EP_COUNT(numbers); i++)
        EP_TRY(
            EP_CL(api, DOING, error, clSetKernelArg, kernel, next++, sizeof(cl_int), &numbers[i]));
    for (int i = 0; i < pass->extra_count; i++)
        EP_TRY(EP_CL(api, DOING, error, clSetKernelArg, kernel, next++, sizeof(cl_int),
                     &pass->extras[i]));
    return EP_OK;
}

ep_status ep_cl_run_pass(const ep_cl_launch *launch, const ep_cl_pass *pass, ep_error *error)
{
    const ep_cl_api *api = &launch->device->api;
    const ep_cl_kernel *kernel = pass->kernel;
    const int height = pass->plane->height;
    const size_t row_work = ep_padded_row_bytes(pass->plane) * (size_t)launch->work_per_sample;
    const size_t strip_work = STRIP_WORK * ep_cl_core_count(launch->device);
    const size_t strips = ep_divide_up((size_t)height, EP_MAX(strip_work / row_work, 1));
    const int strip_rows = (int)ep_divide_up((size_t)height, strips);
    size_t group[2];
    fit_group(launch, kernel, group);

    for (int first = 0; first < height; first += strip_rows) {
        const int end = EP_MIN(first + strip_rows, height);
        const size_t items_down = ep_divide_up((size_t)(end - first), (size_t)pass->rows_per_item);
        const size_t items[2] = {ep_round_up(pass->columns, group[0]),
                                 ep_round_up(items_down, group[1])};
        /* Drivers merge queued launches into one job, which the watchdog would time as a whole. */
        if (first > 0)
            EP_TRY(EP_CL(api, DOING, error, clFlush, launch->queue));
        EP_TRY(set_arguments(api, pass, first, end, error));
        cl_event *event;
        EP_TRY(ep_cl_events_add(launch->events, kernel->name, &event, error));
        EP_TRY(EP_CL_FRAME(api, DOING, error, clEnqueueNDRangeKernel, launch->queue, kernel->handle,
                           2, NULL, items, group, 0, NULL, event));
    }
    return EP_OK;
}
