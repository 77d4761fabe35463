/* Every call to a driver runs in a child process, so that doctor survives a hang or a crash. */
#ifndef EP_CLI_DOCTOR_CHILD_H
#define EP_CLI_DOCTOR_CHILD_H

#include "base/error.h"
#include "base/time_limit.h"

typedef struct child_work {
    void (*run)(const void *input, void *result); /* the result starts as zeros */
    const void *input;
    size_t result_size;
    ep_allowance allowance;
} child_work;

/*
 * The child ends by SIGKILL, with whatever it left open. One that never answers gives
 * EP_ERROR_HUNG, one that crashes EP_ERROR_DEVICE, and one that meets the deadline EP_TIMEOUT.
 */
ep_status run_in_child(const child_work *work, void *result, ep_error *error);

/* For a child: past that time it counts as hung, even if it computes. 0 lifts the limit. */
void expect_an_answer_within(double seconds);

/* A thread that is starting may hold a sanitizer's lock, on which a forked child would hang. */
void let_new_threads_settle(void);

/* No child outlasts this, in seconds since the command began. At first there is none. */
void set_children_deadline(double seconds);

#endif
