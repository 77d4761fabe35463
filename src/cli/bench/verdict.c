#include "cli/bench/verdict.h"

static const limit HEAT = {"heat", "heat"}, BUS = {"bus", "the bus to the GPU"},
                   HYSTERESIS = {"hysteresis", "Canny's joining of edges on the CPU"},
                   HANDOVER = {"handover", "handing each frame over and back"},
                   MEMORY = {"memory", "the memory's speed"},
                   ARITHMETIC = {"arithmetic", "the filter's arithmetic"};

/* A part that takes this share of a whole is what limits it. */
static const double MOST = 0.6;

/* The device that `auto` chose gets this benefit of the doubt. */
static const double NOISE = 1.04;

static const limit *limit_of(const device_times *times, bool joins_edges_apart)
{
    if (times->transfers >= MOST * times->host)
        return &BUS;
    if (times->resident < MOST * times->host)
        return joins_edges_apart ? &HYSTERESIS : &HANDOVER;
    return times->copy >= MOST * times->resident ? &MEMORY : &ARITHMETIC;
}

static bool opencl_wins(const findings *findings)
{
    const ep_cost opencl = {findings->opencl.host, 0}, native = {findings->native.host, 0};
    if (opencl.wall_ms == 0)
        return false;
    return findings->is_gpu ? ep_gpu_wins(EP_WAY_QUEUE, opencl, native)
                            : opencl.wall_ms <= native.wall_ms;
}

verdict verdict_of(const findings *findings)
{
    const bool prefers_opencl = opencl_wins(findings);
    if (findings->is_throttled)
        return (verdict){prefers_opencl, &HEAT};
    return (verdict){prefers_opencl, prefers_opencl
                                         ? limit_of(&findings->opencl, findings->has_canny)
                                         : limit_of(&findings->native, false)};
}

bool is_wrong_choice(ep_way way, bool chose_gpu, ep_cost gpu, ep_cost native)
{
    ep_cost *other = chose_gpu ? &native : &gpu;
    other->wall_ms *= NOISE;
    other->cpu_ms *= NOISE;
    return ep_gpu_wins(way, gpu, native) != chose_gpu;
}
