#include "gstreamer/filter.h"

#include "gstreamer/messages.h"

void filter_to_params(const filter_options *filter, ep_params *params)
{
    params->sigma = filter->sigma;
    params->gain = filter->gain;
    params->canny_low = filter->canny_low;
    params->canny_high = filter->canny_high;
    params->blur = filter->blur;
    params->threshold = filter->threshold;
    params->edges = filter->color ? EP_EDGES_NONE : filter->edges;
    params->border = filter->border;
}

static bool changes_levels(const filter_options *filter)
{
    return filter->gain != 1 || filter->threshold != -1 || filter->canny_low != -1 ||
           filter->canny_high != -1;
}

bool filter_check(const filter_options *filter, ep_error *error)
{
    /* The default, l1, has to pass, so that `color` can be switched by itself. */
    const bool asks_for_edges = filter->edges != EP_EDGES_L1 && filter->edges != EP_EDGES_NONE;
    if (filter->color && (asks_for_edges || changes_levels(filter)))
        return refuse(error, "color only blurs, so it cannot go with edges, gain, threshold, "
                             "canny-low or canny-high");
    ep_params params;
    ep_params_init(&params);
    filter_to_params(filter, &params);
    return ep_params_check(&params, error) == EP_OK;
}

bool filters_are_equal(const filter_options *a, const filter_options *b)
{
    return a->sigma == b->sigma && a->gain == b->gain && a->canny_low == b->canny_low &&
           a->canny_high == b->canny_high && a->blur == b->blur && a->threshold == b->threshold &&
           a->edges == b->edges && a->border == b->border && a->color == b->color;
}

bool filter_only_blurs(const filter_options *filter)
{
    return (filter->color || filter->edges == EP_EDGES_NONE) && !changes_levels(filter);
}
