#include "filter/plan.h"

#include "options/rules.h"

#include <math.h>
#include <string.h>

enum {
    MAX_MAGNITUDE = 2040, /* |gx| + |gy| cannot be larger */
};

/* Each tap's rounding error is carried into the next, so that their sum stays true. */
static void sample_gaussian(int radius, double sigma, int *outer)
{
    double weights[EP_MAX_RADIUS], total = 1, carried = 0;
    for (int i = 0; i < radius; i++) {
        const double sigmas = (radius - i) / sigma;
        weights[i] = exp(-0.5 * sigmas * sigmas);
        total += 2 * weights[i];
    }
    for (int i = 0; i < radius; i++) {
        const double exact = 256 * (weights[i] / total) + carried;
        outer[i] = (int)lrint(exact);
        carried = exact - outer[i];
    }
}

/* The taps on one side of the centre, from the outermost inward. */
static void outer_taps(int radius, double sigma, int *outer)
{
    static const int CLASSIC[][4] = {{0}, {64}, {16, 64}, {8, 28, 56}, {4, 13, 30, 51}};
    if (sigma == 0 && radius < (int)EP_COUNT(CLASSIC))
        memcpy(outer, CLASSIC[radius], sizeof CLASSIC[radius]);
    else
        sample_gaussian(radius, sigma > 0 ? sigma : 0.15 * (2 * radius + 1) + 0.35, outer);
}

static void plan_blur(int radius, double sigma, ep_plan *plan)
{
    int all[EP_MAX_RADIUS] = {0};
    outer_taps(radius, sigma, all);
    const int *outer = all;
    for (; radius > 0 && *outer == 0; radius--)
        outer++;

    int centre = 256, bits = 0;
    for (int i = 0; i < radius; i++) {
        plan->taps[i] = plan->taps[2 * radius - i] = (uint16_t)outer[i];
        centre -= 2 * outer[i];
        bits |= outer[i];
    }
    plan->taps[radius] = (uint16_t)centre;
    plan->radius = radius;
    plan->spare_bits = __builtin_ctz((unsigned)(bits | centre));
}

/* The largest magnitude that the gain leaves at or below `level`. */
static int largest_magnitude_within(int level, int gain)
{
    return EP_MIN(MAX_MAGNITUDE, (256 * level + 127) / gain);
}

void ep_plan_set_levels(ep_plan *plan, double gain, int threshold)
{
    plan->gain = (int)lrint(256 * gain);
    plan->gain_limit = largest_magnitude_within(255, plan->gain);
    if (threshold == EP_NO_THRESHOLD) {
        plan->levels = plan->gain == EP_UNIT_GAIN ? EP_LEVELS_PLAIN : EP_LEVELS_GAIN;
        plan->cutoff = EP_NO_THRESHOLD;
    } else {
        plan->levels = EP_LEVELS_THRESHOLD;
        plan->cutoff =
            threshold == 255 ? MAX_MAGNITUDE : largest_magnitude_within(threshold, plan->gain);
    }
}

/* No magnitude comes near the cap, which keeps the square within an int. */
static int canny_level(double threshold, ep_edges norm)
{
    const double capped = fmin(threshold, INT16_MAX);
    return (int)floor(norm == EP_EDGES_L2 ? capped * capped : capped);
}

void ep_plan_set_canny(ep_plan *plan, double low, double high)
{
    plan->low = canny_level(fmin(low, high), plan->edges);
    plan->high = canny_level(fmax(low, high), plan->edges);
}

static ep_operation operation_of(const ep_params *params, ep_levels levels)
{
    if (params->score)
        return EP_OPERATION_SHARPNESS;
    if (params->canny_low >= 0)
        return EP_OPERATION_CANNY;
    if (params->edges == EP_EDGES_GRADIENTS)
        return EP_OPERATION_GRADIENTS;
    return params->edges == EP_EDGES_NONE && levels == EP_LEVELS_PLAIN ? EP_OPERATION_BLUR
                                                                       : EP_OPERATION_MAGNITUDE;
}

ep_status ep_plan_make(const ep_params *given, ep_plan *plan, ep_error *error)
{
    EP_TRY(ep_check_filter(given, error));
    ep_params settled = *given, *params = &settled;
    ep_settle_filter(params);
    *plan = (ep_plan){.window = params->window,
                      .is_colour = params->color,
                      .edges = params->edges,
                      .dilate = params->dilate,
                      .close = params->close,
                      .has_overlay = params->overlay >= 0,
                      .paint = {(uint8_t)(params->overlay >> 16), (uint8_t)(params->overlay >> 8),
                                (uint8_t)params->overlay},
                      .border = params->border,
                      .is_limited = params->range == EP_RANGE_LIMITED};
    plan_blur(params->blur / 2, params->sigma, plan);
    ep_plan_set_levels(plan, params->gain, params->threshold);
    plan->operation = operation_of(params, plan->levels);
    if (plan->operation == EP_OPERATION_CANNY)
        ep_plan_set_canny(plan, params->canny_low, params->canny_high);
    return EP_OK;
}
