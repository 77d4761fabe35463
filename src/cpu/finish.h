/* The last steps of a job, which run on the host whichever back end did the rest. */
#ifndef EP_CPU_FINISH_H
#define EP_CPU_FINISH_H

#include "cpu/rows.h"
#include "filter/backend.h"

typedef struct ep_finishing {
    const ep_job *job;
    const ep_row_kernels *kernels;
    const ep_image *output; /* the job's own, or the caller's for which that stands in */
} ep_finishing;

/* How a step may be shared among threads. */
typedef enum ep_step_kind {
    EP_STEP_OWN_ROWS, /* any band, as soon as the operation has done that band */
    EP_STEP_BANDS,    /* bands that meet at even rows */
    EP_STEP_BRIEF,    /* all rows at once */
    EP_STEP_SERIAL,   /* the same, and long enough to be worth a big core */
    EP_STEP_END,
} ep_step_kind;

typedef struct ep_step {
    ep_step_kind kind;
    void (*run)(const ep_finishing *finishing, int first_row, int end_row); /* under no mutex */
} ep_step;

/*
 * Each must have ended on every row before the next begins. The first, and no other, is of the kind
 * EP_STEP_OWN_ROWS. Together they write the output, and use up the work memory.
 */
const ep_step *ep_steps_of(const ep_plan *plan);

/* Takes all the steps on this thread, with the frame as one band. */
void ep_finish_on_host(const ep_job *job, const ep_row_kernels *kernels, const ep_image *output);

#endif
