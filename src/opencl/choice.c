#include "opencl/choice.h"

#include <math.h>

typedef struct guess {
    bool wants_gpu;
    const char *reason;
} guess;

/* For a Mali these rest on estimates alone; docs/devices.md has them. */
static guess guess_for(const ep_cl_device *device, const ep_plan *plan, ep_way way)
{
    const bool is_discrete = !device->facts.has_unified_memory;
    if (device->family == EP_FAMILY_MALI && 2 * plan->radius + 1 > 5)
        return (guess){true, "a Mali suits a blur above 5"};
    if (way == EP_WAY_PLAIN || (way == EP_WAY_DMABUF && is_discrete))
        return (guess){false, "the GPU would have to copy each frame"};
    if (ep_cl_is_rusticl(device))
        return (guess){false, "Mesa would copy each frame"};
    if (is_discrete && ep_traits_of(plan)->finishes_on_host)
        return (guess){false, "Canny gains nothing from a discrete GPU"};
    return (guess){true, way == EP_WAY_QUEUE ? "a GPU suits frames from the pool"
                                             : "the GPU can use dma-bufs where they lie"};
}

typedef struct timings_search {
    ep_cl_identity identity;
    ep_timings timings;
} timings_search;

static ep_status try_timings(void *user, const void *bytes, size_t size, ep_error *error)
{
    timings_search *search = user;
    return ep_cl_parse_timings(bytes, size, &search->identity, &search->timings, error);
}

/* All zeros if there are none. Only the cache is searched, as they hold for this machine alone. */
static ep_timings find_timings(const ep_cl_setup *gpu, const ep_plan *plan, const ep_hooks *hooks)
{
    timings_search search = {
        .identity = ep_cl_identity_of(&gpu->device, plan, NULL, EP_CL_LEVELS_AS_ARGUMENTS)};
    ep_error refusals = {0};
    if (ep_cl_store_search(&gpu->store, EP_PLACE_CACHE, &search.identity, &ep_cl_timings_file,
                           try_timings, &search, &refusals, NULL) == EP_OK)
        return search.timings;
    if (refusals.message[0])
        ep_log(hooks, EP_LOG_NOTICE, "choosing the device unmeasured: %s", refusals.message);
    return (ep_timings){0};
}

void ep_cl_choose(const ep_cl_setup *gpu, const ep_plan *plan, int threads, const ep_hooks *hooks,
                  ep_choice *choice)
{
    const ep_timings timings = find_timings(gpu, plan, hooks);
    for (ep_way way = 0; way <= EP_WAY_DMABUF; way++) {
        char *reason = choice->reasons[way];
        ep_cost on_gpu = timings.gpu[way], native = timings.native[way];
        if (on_gpu.wall_ms > 0 && native.wall_ms > 0) {
            /* Fewer threads than were measured have the same work to do. */
            native.wall_ms = fmax(native.wall_ms, native.cpu_ms / threads);
            choice->wants_gpu[way] = ep_gpu_wins(way, on_gpu, native);
            snprintf(reason, sizeof choice->reasons[way],
                     "measured: a frame takes %.2f ms on the GPU and %.2f natively, and %.2f ms "
                     "of the CPU's time against %.2f",
                     on_gpu.wall_ms, native.wall_ms, on_gpu.cpu_ms, native.cpu_ms);
        } else {
            const guess guess = guess_for(&gpu->device, plan, way);
            choice->wants_gpu[way] = guess.wants_gpu;
            snprintf(reason, sizeof choice->reasons[way], "%s; `edgepipe tune` measures it",
                     guess.reason);
        }
    }
}
