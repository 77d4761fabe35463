#include "pipeline/waiters.h"

#include "base/wait.h"

#include <math.h>

enum {
    FIRST_ALLOWANCE = 8,
    LAST_ALLOWANCE = 1 << 30,
};

/*
 * Each time a waiter gives way, it holds out twice as long the next time, in case frames are just
 * slow to return. It also lets twice as many calls pass, in case they never return.
 */
static const double FIRST_PATIENCE = 0.2, LAST_PATIENCE = 3.2;

void ep_waiters_init(ep_waiters *waiters, ep_competes *competes)
{
    *waiters = (ep_waiters){.competes = competes};
}

void ep_waiters_join(ep_waiters *waiters, ep_waiter *waiter)
{
    *waiter = (ep_waiter){.allowance = FIRST_ALLOWANCE, .patience = FIRST_PATIENCE};
    EP_LIST_APPEND(&waiters->list, waiter, link);
}

bool ep_waiters_leave(ep_waiters *waiters, ep_waiter *waiter)
{
    EP_LIST_REMOVE(&waiters->list, waiter, link);
    return waiters->list.first != NULL;
}

void ep_waiters_note_release(ep_waiters *waiters)
{
    if (waiters->list.first)
        waiters->last_release = ep_now();
}

static bool holds_back(const ep_waiters *waiters, ep_waiter *waiter, double *until)
{
    if (waiter->overtaken < waiter->allowance)
        return false;
    const double end = fmax(waiter->holding_since, waiters->last_release) + waiter->patience;
    if (ep_now() < end) {
        *until = end;
        return true;
    }
    waiter->overtaken = 0;
    waiter->allowance = 2 * EP_MIN(waiter->allowance, LAST_ALLOWANCE / 2);
    waiter->patience = fmin(2 * waiter->patience, LAST_PATIENCE);
    return false;
}

bool ep_waiters_admit(ep_waiters *waiters, const ep_waiter *waiter, double *ask_again)
{
    ep_waiter *const oldest = waiters->list.first;
    for (ep_waiter *earlier = oldest; earlier != waiter; earlier = earlier->link.next)
        if (waiters->competes(waiter, earlier) && holds_back(waiters, earlier, ask_again))
            return false;
    for (ep_waiter *earlier = oldest; earlier != waiter; earlier = earlier->link.next)
        if (waiters->competes(waiter, earlier) && ++earlier->overtaken == earlier->allowance)
            earlier->holding_since = ep_now();
    return true;
}
