#include "cli/doctor/claim.h"

#include "cli/doctor/child.h"

#include <math.h>

ep_status open_on_trial(const trial *trial, const ep_params *params, ep_context **context,
                        ep_error *error)
{
    expect_an_answer_within(0);
    EP_TRY(ep_open(params, context, error));
    expect_an_answer_within(trial->patience);
    return EP_OK;
}

void add_figure(evidence *evidence, const char *name, double value)
{
    if (evidence->figure_count == MAX_FIGURES || !isfinite(value))
        return;
    struct figure *figure = &evidence->figures[evidence->figure_count++];
    snprintf(figure->name, sizeof figure->name, "%s", name);
    figure->value = value;
}

ep_params params_for(const subject *subject, family family)
{
    ep_params params = subject->params;
    switch (family) {
    case FAMILY_DEFAULT:
        return params;
    case FAMILY_WIDE_BLUR:
        params.sigma = 2;
        return params;
    case FAMILY_CANNY:
        params.canny_low = 50;
        params.canny_high = 150;
        return params;
    case FAMILY_LEVELS:
        params.edges = EP_EDGES_L2;
        params.gain = 1.5;
        params.border = EP_BORDER_REPLICATE;
        params.range = EP_RANGE_LIMITED;
        break;
    case FAMILY_COLOUR:
        params.color = true;
        break;
    case FAMILY_GRADIENTS:
        params.edges = EP_EDGES_GRADIENTS;
        break;
    }
    /* Only the binaries of the filters that are measured for `auto` are left in the cache. */
    params.cache_dir = "";
    return params;
}
