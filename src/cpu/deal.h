/*
 * Rows that threads share without a lock. Each has a share of its own, and so meets the same rows
 * in every step and frame, and finds them in its cache. One that runs out takes from the others.
 */
#ifndef EP_CPU_DEAL_H
#define EP_CPU_DEAL_H

#include "base/spin.h"

#include <stdint.h>

/* Rows `first` to `end` - 1, and how they are to be cut into bands. */
typedef struct ep_stretch {
    uint16_t first, end;
    uint16_t thinnest, thickest;
} ep_stretch;

typedef struct ep_share {
    _Alignas(EP_CACHE_LINE) _Atomic ep_stretch left;
} ep_share;

typedef struct ep_deal {
    ep_share *shares; /* zeroed at first */
    atomic_int count;
} ep_deal;

/*
 * All earlier rows must have been taken. Bands will meet at even rows, if `first` and `thickest`
 * are even.
 */
void ep_deal_out(ep_deal *deal, ep_stretch rows, int count);

/* False if no rows are left. Takers are numbered from 0, and may outnumber the shares. */
bool ep_deal_take(ep_deal *deal, int taker, ep_stretch *band);

#endif
