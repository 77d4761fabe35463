/* The properties that may change while the element plays. */
#ifndef EP_GSTREAMER_FILTER_H
#define EP_GSTREAMER_FILTER_H

#include "edgepipe.h"

typedef struct filter_options {
    double sigma, gain, canny_low, canny_high;
    int blur, threshold;
    ep_edges edges;
    ep_border border;
    bool color;
} filter_options;

/* Sets the filter's fields of *params, and leaves the rest. */
void filter_to_params(const filter_options *filter, ep_params *params);

bool filter_check(const filter_options *filter, ep_error *error);
bool filters_are_equal(const filter_options *a, const filter_options *b);

/* A blur alone keeps its input's range of levels. Every other filter gives 0 to 255. */
bool filter_only_blurs(const filter_options *filter);

#endif
