/*
 * Fairness among the calls that wait for the pool. Without it, small frames would starve a large
 * one for ever. But strict turns would deadlock a caller that holds one frame and asks for another,
 * behind a call that needs the first. So each waiting call may be overtaken a few times, and then
 * holds later ones back for as long as frames keep coming back to the pool.
 */
#ifndef EP_PIPELINE_WAITERS_H
#define EP_PIPELINE_WAITERS_H

#include "base/list.h"

#include <stdbool.h>

typedef struct ep_waiter {
    int allowance; /* how often it may be overtaken in this round */
    int overtaken;
    double patience; /* seconds without a release, after which another round begins */
    double holding_since;
    EP_LINK_OF(ep_waiter) link;
} ep_waiter;

/* Whether serving the later of two calls takes something that the earlier one is waiting for. */
typedef bool ep_competes(const ep_waiter *later, const ep_waiter *earlier);

/* The owner's lock guards it. */
typedef struct ep_waiters {
    EP_LIST_OF(ep_waiter) list; /* oldest first */
    ep_competes *competes;
    double last_release;
} ep_waiters;

void ep_waiters_init(ep_waiters *waiters, ep_competes *competes);
void ep_waiters_join(ep_waiters *waiters, ep_waiter *waiter);

/* Gives whether any others are waiting, which this one may have been holding back. */
bool ep_waiters_leave(ep_waiters *waiters, ep_waiter *waiter);

void ep_waiters_note_release(ep_waiters *waiters);

/*
 * Whether a call for which there is room may take it. If so, that is counted against those that it
 * overtakes. If not, *ask_again is when to, unless something changes first.
 */
bool ep_waiters_admit(ep_waiters *waiters, const ep_waiter *waiter, double *ask_again);

#endif
