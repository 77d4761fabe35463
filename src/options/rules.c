/*
 * Which values go together, for every front end. A word in these messages that is an option's name
 * stands for that option, so that the command can put its dashes before it.
 */
#include "options/rules.h"

#include "base/window.h"
#include "options/values.h"

#include <math.h>

enum {
    DEFAULT_BLUR = 5
};

static const char *find_step_clash(const ep_params *params, bool has_canny)
{
    const bool has_overlay = params->overlay >= 0;
    if (params->depth && params->window.kind != EP_WINDOW_NONE)
        return "depth and window both say which value is white, so give only one of them";
    if ((params->dilate || params->close || has_overlay) && !has_canny)
        return "dilate, close and overlay work on what canny finds, so they need it";
    if (params->dilate && params->close)
        return "only one of dilate and close can follow canny";
    if (has_overlay && params->range != EP_RANGE_FULL)
        return "overlay keeps the picture's levels, so range cannot be limited";
    if (params->score &&
        (has_canny || params->color || params->edges != EP_EDGES_L1 || params->gain != 1 ||
         params->threshold >= 0 || params->range != EP_RANGE_FULL))
        return "a sharpness is no picture, so it cannot go with canny, color, edges, gain, "
               "threshold or range";
    return NULL;
}

static const char *find_filter_clash(const ep_params *params)
{
    const bool has_levels = params->gain != 1 || params->threshold >= 0;
    const bool has_canny = params->canny_low >= 0 || params->canny_high >= 0;
    const ep_edges edges = params->edges;
    if (params->color && (has_canny || (edges != EP_EDGES_L1 && edges != EP_EDGES_NONE)))
        return "color only blurs, so it cannot go with canny, or with edges other than none";
    if (params->color && has_levels)
        return "color only blurs, so it cannot go with gain or threshold";
    if (edges == EP_EDGES_GRADIENTS && has_levels)
        return "gradients take no gain or threshold";
    if (params->range != EP_RANGE_FULL && edges == EP_EDGES_GRADIENTS)
        return "gradients are signed, so range cannot be limited";
    if (params->range != EP_RANGE_FULL && (params->color || edges == EP_EDGES_NONE) && !has_levels)
        return "blurring alone keeps the input's levels, so range cannot be limited";
    if (has_canny && (params->canny_low < 0 || params->canny_high < 0))
        return "Canny needs two thresholds of 0 or more";
    if (has_canny && has_levels)
        return "canny gives black and white, so it cannot go with gain or threshold";
    if (has_canny && edges != EP_EDGES_L1 && edges != EP_EDGES_L2)
        return "canny takes its norm from edges, which must be l1 or l2";
    return find_step_clash(params, has_canny);
}

static const char *find_device_clash(const ep_params *params)
{
    if ((unsigned)params->device > EP_DEVICE_CPU || params->device_index < -1)
        return "unknown device";
    if (params->max_frames < 0)
        return "max_frames must be positive";
    if (params->max_mhz && params->min_mhz > params->max_mhz)
        return "the minimum frequency is above the maximum";
    if (params->no_lock && (params->governor || params->min_mhz || params->max_mhz))
        return "clocks are only changed while holding the lock, so it cannot be turned off";
    return NULL;
}

static ep_status check(const ep_params *params, bool is_filter, ep_error *error)
{
    for (const ep_option *option = ep_options(); option->name; option++)
        if ((option->scope == EP_SCOPE_FILTER) == is_filter && !ep_option_is_valid(option, params))
            return ep_fail(error, EP_ERROR_ARGUMENT, "%s is out of range (%s: %s)", option->name,
                           option->values, option->help);
    const char *clash = is_filter ? find_filter_clash(params) : find_device_clash(params);
    return clash ? ep_fail(error, EP_ERROR_ARGUMENT, "%s", clash) : EP_OK;
}

ep_status ep_check_filter(const ep_params *params, ep_error *error)
{
    return check(params, true, error);
}

ep_status ep_params_check(const ep_params *params, ep_error *error)
{
    if (!params)
        return EP_OK;
    EP_TRY(check(params, false, error));
    return check(params, true, error);
}

void ep_settle_filter(ep_params *params)
{
    const double low = fmin(params->canny_low, params->canny_high);
    params->canny_high = fmax(params->canny_low, params->canny_high);
    params->canny_low = low;
    if (params->color)
        params->edges = EP_EDGES_NONE;
    if (params->depth)
        params->window = ep_window_of_depth(params->depth);
    params->depth = 0;
    if (!params->blur)
        params->blur = params->sigma > 0 ? (int)lrint(6 * params->sigma + 1) | 1
                       : params->score   ? 1
                                         : DEFAULT_BLUR;
}
