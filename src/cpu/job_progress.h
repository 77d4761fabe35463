/* A native job's way through its steps, and the bands into which each step is cut. */
#ifndef EP_CPU_JOB_PROGRESS_H
#define EP_CPU_JOB_PROGRESS_H

#include "base/list.h"
#include "cpu/band.h"
#include "cpu/deal.h"
#include "cpu/finish.h"

typedef struct ep_progress {
    ep_finishing finishing;
    const ep_step *step;    /* the bands of the first are filtered too */
    int thickest, thinnest; /* the rows of this step's bands */
    int next_row;           /* the first that no thread has taken */
    atomic_int rows_left;   /* not yet finished */
    EP_LINK_OF(ep_progress) link;
} ep_progress;

void ep_progress_begin(ep_progress *progress, const ep_job *job, const ep_row_kernels *kernels);

/* Goes on to the next step, once no rows are left. */
void ep_progress_advance(ep_progress *progress);

/* How many threads the unclaimed rows could keep busy. */
int ep_progress_bands(const ep_progress *progress);

/* Takes the next rows, or as many as are left. */
ep_stretch ep_progress_claim(ep_progress *progress, int rows);

/* Whether the step is serial, and the frame so large that a change of cores pays. */
bool ep_progress_wants_big_core(const ep_progress *progress);

/* Does this step on a band that has been claimed. Any number of threads may do so at once. */
void ep_progress_run(const ep_progress *progress, ep_stretch band, ep_band_scratch *scratch);

/* Whether they were the step's last. If not, `progress` may be gone as soon as this is called. */
bool ep_progress_count_finished(ep_progress *progress, int rows);

static inline const ep_job *ep_job_of(const ep_progress *progress)
{
    return progress->finishing.job;
}

static inline bool ep_progress_is_done(const ep_progress *progress)
{
    return progress->step->kind == EP_STEP_END;
}

static inline int ep_unclaimed_rows(const ep_progress *progress)
{
    return ep_job_of(progress)->input.height - progress->next_row;
}

#endif
