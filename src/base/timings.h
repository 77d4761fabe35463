/* What a filter's frames cost on the GPU and natively. `tune` stores it, and `auto` goes by it. */
#ifndef EP_BASE_TIMINGS_H
#define EP_BASE_TIMINGS_H

#include "edgepipe.h"

enum {
    EP_WAY_COUNT = EP_WAY_DMABUF + 1
};

/* Milliseconds a frame, flat out; 0 where it was not measured. The CPU's are over all threads. */
typedef struct ep_cost {
    double wall_ms, cpu_ms;
} ep_cost;

typedef struct ep_timings {
    ep_cost gpu[EP_WAY_COUNT], native[EP_WAY_COUNT];
} ep_timings;

/* As reports and stored files have it. */
static inline const char *ep_way_name(ep_way way)
{
    return way == EP_WAY_QUEUE ? "queue" : way == EP_WAY_PLAIN ? "plain" : "dmabuf";
}

/* A GPU leaves the cores free, so it may be a little slower, and with dma-bufs much slower. */
static inline bool ep_gpu_wins(ep_way way, ep_cost gpu, ep_cost native)
{
    return gpu.wall_ms <= 1.1 * native.wall_ms ||
           (way == EP_WAY_DMABUF && gpu.cpu_ms < 0.5 * native.cpu_ms);
}

#endif
