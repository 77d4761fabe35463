/* What `bench` makes of its rows. */
#ifndef EP_CLI_BENCH_VERDICT_H
#define EP_CLI_BENCH_VERDICT_H

#include "base/timings.h"

/* Milliseconds a frame, by row; 0 where it was not measured. */
typedef struct device_times {
    double copy, resident, host, transfers;
} device_times;

typedef struct findings {
    device_times opencl, native;
    bool is_gpu, has_canny, is_throttled;
} findings;

typedef struct limit {
    const char *key, *words;
} limit;

typedef struct verdict {
    bool prefers_opencl;
    const limit *limit; /* of the preferred device */
} verdict;

verdict verdict_of(const findings *findings);

/* Whether the other device is the better one, by more than two measurements commonly differ. */
bool is_wrong_choice(ep_way way, bool chose_gpu, ep_cost gpu, ep_cost native);

#endif
