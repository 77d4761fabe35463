/* Which of a filter's frames `auto` gives to a GPU. It calls no driver. */
#ifndef EP_OPENCL_CHOICE_H
#define EP_OPENCL_CHOICE_H

#include "opencl/state.h"

typedef struct ep_choice {
    bool wants_gpu[EP_WAY_COUNT];
    char reasons[EP_WAY_COUNT][sizeof((ep_info *)0)->reason];
} ep_choice;

/* By the timings in the cache, or else by the kind of GPU. `threads` are native code's. */
void ep_cl_choose(const ep_cl_setup *gpu, const ep_plan *plan, int threads, const ep_hooks *hooks,
                  ep_choice *choice);

#endif
