#include "pipeline/rescue.h"

#include <string.h>

ep_filter *ep_fallback_for(ep_backends *backends, const ep_filter *failed, ep_status status,
                           const ep_hooks *hooks)
{
    ep_backend *native = backends->native;
    ep_filter *filter = NULL;
    if (!native || failed->backend == native ||
        (status != EP_ERROR_DEVICE && status != EP_ERROR_MEMORY))
        return NULL;
    ep_backends_have_left_gpu(backends, hooks);
    native->calls->prepare(native, &failed->plan, NULL, hooks, &filter, NULL);
    return filter;
}

/* An input of the caller's is still whole, but one in the pool must be got back from the device. */
static ep_status move_storage(const ep_job *failed, ep_job *job)
{
    ep_backend *native = job->filter->backend;
    EP_TRY(native->calls->create(native, job->needs, &job->storage, NULL));
    if (job->needs[EP_BLOCK_PICTURE])
        memcpy(job->storage->blocks[EP_BLOCK_PICTURE], failed->storage->blocks[EP_BLOCK_PICTURE],
               job->needs[EP_BLOCK_PICTURE]);
    const ep_status status =
        job->input_route == EP_ROUTE_POOLED
            ? ep_calls_of(failed)->salvage(failed, job->storage->blocks[EP_BLOCK_INPUT])
            : EP_OK;
    ep_storage *spare = status == EP_OK ? failed->storage : job->storage;
    spare->backend->calls->destroy(spare);
    return status;
}

bool ep_rescue(ep_backends *backends, ep_frame_record *record, ep_status status,
               const ep_hooks *hooks)
{
    ep_job job = {.lane = record->job.lane,
                  .filter = ep_fallback_for(backends, record->job.filter, status, hooks),
                  .callers_input = &record->input,
                  .callers_output = &record->output,
                  .is_awaited = record->job.is_awaited};
    if (!job.filter)
        return false;
    ep_job_route(&job);
    const bool is_moved = move_storage(&record->job, &job) == EP_OK;
    ep_filter_release(is_moved ? record->job.filter : job.filter);
    if (!is_moved)
        return false;
    ep_job_place(&job);
    record->job = job;
    record->is_lost = false;
    record->is_rescued = true;
    ep_hand_loans_to_cpu(&record->loans);
    return true;
}
