#include "cli/measuring/contest.h"

#include "base/text.h"
#include "cli/open_context.h"
#include "inspect/tuning.h"

#include <string.h>
#include <unistd.h>

static uint64_t copied_frames(ep_context *context)
{
    ep_info info;
    ep_get_info(context, &info);
    return info.copied_frames;
}

/* Native code is the last of the rivals. */
static ep_status time_ways(frame_set *set, ep_context *const *rivals, int count, int heap,
                           const contest_rules *rules, contest *result, ep_error *error)
{
    for (unsigned way = 0; way < EP_WAY_COUNT; way++) {
        if (!(rules->ways & 1U << way) || (way == EP_WAY_DMABUF && heap == NO_HEAP))
            continue;
        host_load load = load_of_style((host_style)way, rules->frames, rules->seconds);
        load.rate = rules->rate;
        load.heap = heap;
        const uint64_t copied = copied_frames(set->context);
        timing timings[MAX_RIVALS];
        EP_TRY(time_host(set, rivals, count, &load, timings, error));
        result->native[way] = timings[count - 1];
        if (count > 1)
            result->gpu[way] = timings[0];
        if (way == EP_WAY_DMABUF)
            result->gpu_copies_dmabufs = copied_frames(set->context) > copied;
    }
    return EP_OK;
}

ep_status contest_hold(frame_set *set, const ep_params *params, const contest_rules *rules,
                       contest *result, ep_error *error)
{
    *result = (contest){0};
    ep_context *rivals[MAX_RIVALS] = {set->context};
    const ep_params native = native_params(params);
    if (frame_set_is_on_opencl(set))
        EP_TRY(ep_open(&native, &rivals[1], error));
    int heap;
    open_heap(params->sysfs_root, &heap, NULL);
    const ep_status status = time_ways(set, rivals, rivals[1] ? 2 : 1, heap, rules, result, error);
    if (heap != NO_HEAP)
        close(heap);
    ep_close(&rivals[1]);
    return status;
}

ep_status contest_save(ep_context *context, const contest *result, ep_path *saved, ep_error *error)
{
    ep_timings timings;
    for (unsigned way = 0; way < EP_WAY_COUNT; way++) {
        timings.gpu[way] = result->gpu[way].cost;
        timings.native[way] = result->native[way].cost;
    }
    return ep_save_timings(context, &timings, saved, error);
}

const char *way_in_words(ep_way way)
{
    return way == EP_WAY_QUEUE ? "the queue" : way == EP_WAY_PLAIN ? "the plain call" : "dma-bufs";
}

void contest_describe(const contest *result, char *text, size_t size)
{
    snprintf(text, size, "--device auto will use");
    for (unsigned way = 0; way < EP_WAY_COUNT && result->gpu[way].frames; way++) {
        const unsigned like =
            way == EP_WAY_DMABUF && result->gpu_copies_dmabufs ? EP_WAY_PLAIN : way;
        const bool is_gpu = ep_gpu_wins(like, result->gpu[like].cost, result->native[like].cost);
        ep_append(text, size, "%s %s for %s", way ? "," : "", is_gpu ? "the GPU" : "native code",
                  way_in_words(way));
    }
    ep_append(text, size, ".");
}
