#ifndef EP_OPTIONS_RULES_H
#define EP_OPTIONS_RULES_H

#include "base/error.h"

/* The part of ep_params_check() that is about the filter. */
ep_status ep_check_filter(const ep_params *params, ep_error *error);

/* Of valid options: spells out the blur's size and color's edges, and puts Canny's in order. */
void ep_settle_filter(ep_params *params);

#endif
