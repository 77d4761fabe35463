#include "cli/bench/verdict.h"

static const limit HEAT = {"heat", "heat"}, BUS = {"bus", "the bus to the GPU"},
                   HYSTERESIS = {"hysteresis", "Canny's joining of edges on the CPU"},
                   HANDOVER = {"handover", "handing each frame over and back"},
                   MEMORY = {"memory", "the memory's speed"},
                   ARITHMETIC = {"arithmetic", "the filter's arithmetic"};

/* A part that takes this share of a whole is what limits it. */
static const double MOST = 0.6;

/* A GPU leaves the CPU free, so it is preferred until native code is clearly the faster. */
static const double GPU_ALLOWANCE = 1.1;

static const limit *limit_of(const device_times *times, bool joins_edges_apart)
{
    if (times->transfers >= MOST * times->host)
        return &BUS;
    if (times->resident < MOST * times->host)
        return joins_edges_apart ? &HYSTERESIS : &HANDOVER;
    return times->copy >= MOST * times->resident ? &MEMORY : &ARITHMETIC;
}

verdict verdict_of(const findings *findings)
{
    const double allowed = findings->native.host * (findings->is_gpu ? GPU_ALLOWANCE : 1);
    const bool prefers_opencl = findings->opencl.host > 0 && findings->opencl.host <= allowed;
    if (findings->is_throttled)
        return (verdict){prefers_opencl, &HEAT};
    return (verdict){prefers_opencl, prefers_opencl
                                         ? limit_of(&findings->opencl, findings->has_canny)
                                         : limit_of(&findings->native, false)};
}
