/*
 * The threads that run native code. They take bands one at a time, so a big core simply takes more
 * of them than a little one. Each band is from the oldest job of the lane that has had the least.
 *
 * Bands are claimed under a mutex, except for the last rows of the only job, which are dealt out
 * (cpu/deal.h). An idle thread either lingers, watching for the next deal, or sleeps until woken.
 */
#ifndef EP_CPU_TEAM_H
#define EP_CPU_TEAM_H

#include "cpu/job_progress.h"

typedef struct ep_team ep_team;

/* Lowers *threads if the system will not start that many. */
ep_status ep_team_open(int *threads, const char *sysfs_root, ep_team **opened, ep_error *error);
void ep_team_close(ep_team *team);

/* `progress` must stay where it is until the job has been waited for. */
void ep_team_start(ep_team *team, const ep_job *job, const ep_row_kernels *kernels,
                   ep_progress *progress);

/* If the job is an awaited one, this thread works on it in the place of one of the team's. */
void ep_team_wait(ep_team *team, ep_progress *progress);

#endif
