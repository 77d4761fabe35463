#include "pipeline/selection.h"

#include "base/text.h"
#include "base/threads.h"
#include "opencl/filters.h"
#include "opencl/import.h"

/* How long closing waits for a build while the process does not compute. */
static const double IDLE_BUILD_SECONDS = 1;

static bool is_automatic(const ep_selection *selection)
{
    return selection->backends->native && selection->backends->has_opencl;
}

static void release_both(const ep_candidates *candidates)
{
    ep_filter_release(candidates->native);
    ep_filter_release(candidates->opencl);
}

static ep_candidates retain_current(ep_selection *selection)
{
    ep_monitor_enter(&selection->monitor);
    const ep_candidates current = selection->current;
    ep_filter_retain(current.native);
    ep_filter_retain(current.opencl);
    ep_monitor_leave(&selection->monitor);
    return current;
}

static bool lacks_gpu_filter(const ep_selection *selection, const ep_candidates *candidates)
{
    bool is_wanted = false;
    for (int way = 0; way < EP_WAY_COUNT; way++)
        is_wanted |= (selection->ways & 1U << way) && candidates->choice.wants_gpu[way];
    return is_wanted && !candidates->opencl && !candidates->obstacle[0];
}

/* A GPU that fails once is not asked again; one that another program has is, for the next filter.
 */
static ep_status try_gpu(ep_selection *selection, ep_candidates *candidates, const ep_hooks *hooks,
                         ep_error *cause)
{
    if (ep_backends_prepare_opencl(selection->backends, &candidates->native->plan, NULL, hooks,
                                   &candidates->opencl, cause) == EP_OK)
        return EP_OK;
    ep_append(candidates->obstacle, sizeof candidates->obstacle, "%s", cause->message);
    if (cause->status != EP_ERROR_LOCK && cause->status != EP_CANCELLED)
        ep_flow_lose(selection->backends->flow, cause);
    return cause->status;
}

/* Within the monitor. *candidates are then those to release. */
static void exchange(ep_selection *selection, ep_candidates *candidates)
{
    const ep_candidates replaced = selection->current;
    const ep_filter *opencl = candidates->opencl;
    selection->current = *candidates;
    *candidates = replaced;
    if (opencl && !selection->kernel_origin) {
        selection->kernel_origin = opencl->kernel_origin;
        ep_append(selection->kernel_reason, sizeof selection->kernel_reason, "%s",
                  opencl->kernel_reason);
    }
}

static bool is_abandoned(void *selection)
{
    return ((ep_selection *)selection)->abandons_build;
}

/* The caller's callbacks may only run within the caller's calls, so this has none. */
static void build_current(ep_selection *selection)
{
    const ep_hooks hooks = {.cancelled = is_abandoned, .user = selection};
    ep_candidates built = retain_current(selection);
    ep_error cause;
    if (lacks_gpu_filter(selection, &built))
        try_gpu(selection, &built, &hooks, &cause);
    ep_monitor_enter(&selection->monitor);
    if (built.native == selection->current.native)
        exchange(selection, &built);
    ep_monitor_leave(&selection->monitor);
    release_both(&built);
}

static void *build_until_current(void *argument)
{
    ep_selection *selection = argument;
    ep_monitor_enter(&selection->monitor);
    while (lacks_gpu_filter(selection, &selection->current) && !selection->is_closing) {
        ep_monitor_leave(&selection->monitor);
        build_current(selection);
        ep_monitor_enter(&selection->monitor);
    }
    selection->is_building = false;
    ep_monitor_notify(&selection->monitor);
    ep_monitor_leave(&selection->monitor);
    return NULL;
}

/* Within the monitor. An earlier builder has nothing left to do but return. */
static void build_if_lacking(ep_selection *selection)
{
    ep_error cause;
    if (!lacks_gpu_filter(selection, &selection->current) || selection->is_building)
        return;
    if (selection->has_builder)
        pthread_join(selection->builder, NULL);
    selection->has_builder = selection->is_building =
        ep_thread_start(&selection->builder, build_until_current, selection, &cause) == EP_OK;
    if (!selection->has_builder)
        ep_append(selection->current.obstacle, sizeof selection->current.obstacle, "%s",
                  cause.message);
}

/* Takes over the references. */
static void install(ep_selection *selection, ep_candidates candidates)
{
    ep_monitor_enter(&selection->monitor);
    exchange(selection, &candidates);
    build_if_lacking(selection);
    ep_monitor_leave(&selection->monitor);
    release_both(&candidates);
}

/* Under `auto`, it builds nothing. */
static ep_status prepare(ep_selection *selection, const ep_plan *plan, const ep_candidates *before,
                         ep_candidates *next, ep_error *error)
{
    ep_backends *backends = selection->backends;
    ep_backend *native = backends->native;
    if (!native)
        return ep_backends_prepare_opencl(backends, plan, before->opencl, selection->hooks,
                                          &next->opencl, error);
    EP_TRY(native->calls->prepare(native, plan, NULL, selection->hooks, &next->native, error));
    if (!backends->has_opencl)
        return EP_OK;
    if (before->native && ep_cl_share_a_tuning(&before->native->plan, plan))
        next->choice = before->choice;
    else
        ep_cl_choose(&backends->setup, plan, selection->threads, selection->hooks, &next->choice);
    if (backends->opencl && lacks_gpu_filter(selection, next))
        next->opencl = ep_cl_filter_if_built(backends->opencl, plan, before->opencl);
    return EP_OK;
}

ep_status ep_selection_change(ep_selection *selection, const ep_plan *plan, ep_error *error)
{
    const ep_candidates before = retain_current(selection);
    ep_candidates next = {0};
    const ep_status status = prepare(selection, plan, &before, &next, error);
    release_both(&before);
    if (status == EP_OK)
        install(selection, next);
    return status;
}

/* Only the caller can end this without a context. */
static ep_status await_gpu(ep_selection *selection, ep_candidates *first, ep_error *error)
{
    ep_error cause;
    const ep_status status = try_gpu(selection, first, selection->hooks, &cause);
    if (status == EP_ERROR_LOCK)
        ep_log(selection->hooks, EP_LOG_NOTICE, "using native code on the CPU: %s", cause.message);
    ep_backends_have_left_gpu(selection->backends, selection->hooks);
    return status == EP_CANCELLED ? ep_pass_on(error, &cause) : EP_OK;
}

ep_status ep_selection_open(ep_selection *selection, ep_backends *backends, const ep_hooks *hooks,
                            unsigned ways, int threads, const ep_plan *plan, ep_error *error)
{
    const unsigned all_ways = (1U << EP_WAY_COUNT) - 1;
    ways = ways & all_ways ? ways & all_ways : all_ways;
    *selection = (ep_selection){.backends = backends,
                                .hooks = hooks,
                                .ways = ways,
                                .threads = threads,
                                .latest_way = (ep_way)__builtin_ctz(ways)};
    ep_monitor_init(&selection->monitor);
    ep_candidates first = {0};
    EP_TRY(prepare(selection, plan, &selection->current, &first, error));
    const ep_status status =
        lacks_gpu_filter(selection, &first) ? await_gpu(selection, &first, error) : EP_OK;
    install(selection, first);
    return status;
}

void ep_selection_close(ep_selection *selection)
{
    const ep_allowance allowance = {IDLE_BUILD_SECONDS, EP_FOREVER};
    ep_time_limit limit = ep_time_limit_start(allowance, CLOCK_PROCESS_CPUTIME_ID);
    ep_monitor_enter(&selection->monitor);
    selection->is_closing = true;
    while (selection->is_building && (ep_monitor_wait_until(&selection->monitor, limit.deadline,
                                                            &(ep_hooks){0}, NULL) == EP_OK ||
                                      ep_time_limit_extend(&limit)))
        continue;
    selection->abandons_build = true;
    ep_monitor_leave(&selection->monitor);
    if (selection->has_builder)
        pthread_join(selection->builder, NULL);
    release_both(&selection->current);
    ep_monitor_destroy(&selection->monitor);
}

static ep_way way_of(const ep_selection *selection, const ep_image *input)
{
    ep_backend *opencl = selection->backends->opencl;
    if (ep_is_pooled(input))
        return EP_WAY_QUEUE;
    const ep_memory *memory = input->planes[0].memory;
    return memory && (opencl ? ep_cl_reaches(opencl, input, false) : memory->is_coherent)
               ? EP_WAY_DMABUF
               : EP_WAY_PLAIN;
}

/* Within the monitor. */
static ep_filter *filter_of_latest(const ep_selection *selection, bool has_left_gpu)
{
    const ep_candidates *current = &selection->current;
    const bool is_on_gpu = current->opencl && current->choice.wants_gpu[selection->latest_way] &&
                           !has_left_gpu && !selection->was_refused;
    return is_on_gpu || !current->native ? current->opencl : current->native;
}

ep_filter *ep_selection_pick(ep_selection *selection, const ep_image *input)
{
    const ep_way way = way_of(selection, input);
    const bool has_left_gpu =
        is_automatic(selection) && ep_backends_have_left_gpu(selection->backends, selection->hooks);
    ep_monitor_enter(&selection->monitor);
    selection->latest_way = way;
    selection->ways |= 1U << way;
    build_if_lacking(selection);
    selection->was_refused = false;
    ep_filter *filter = ep_filter_retain(filter_of_latest(selection, has_left_gpu));
    ep_monitor_leave(&selection->monitor);
    return filter;
}

void ep_selection_note_refusal(ep_selection *selection)
{
    ep_monitor_enter(&selection->monitor);
    selection->was_refused = true;
    ep_monitor_leave(&selection->monitor);
}

static const char *reason_for_latest(const ep_selection *selection, const char *failure)
{
    const ep_candidates *current = &selection->current;
    const ep_way way = selection->latest_way;
    if (!is_automatic(selection))
        return selection->backends->absence[0] ? selection->backends->absence : "it was asked for";
    if (failure)
        return "the GPU has failed";
    if (selection->was_refused)
        return "the GPU had no room for the frame";
    if (!current->choice.wants_gpu[way] || current->opencl)
        return current->choice.reasons[way];
    return current->obstacle[0] ? current->obstacle : "the GPU's kernels are still being built";
}

void ep_selection_report(ep_selection *selection, ep_info *info)
{
    const char *failure =
        is_automatic(selection) ? ep_flow_failure(selection->backends->flow) : NULL;
    ep_monitor_enter(&selection->monitor);
    const ep_filter *filter = filter_of_latest(selection, failure != NULL);
    const bool is_native = filter == selection->current.native;
    info->device_name = filter->backend->name;
    info->backend = filter->backend->kind;
    info->device_type = filter->backend->type;
    info->variant = filter->variant;
    info->is_tuned = filter->is_tuned;
    info->kernel_origin = is_native ? NULL : selection->kernel_origin;
    info->kernel_reason = is_native ? "" : selection->kernel_reason;
    info->is_building = selection->is_building;
    info->gpu_failure = failure ? failure : "";
    ep_append(info->reason, sizeof info->reason, "%s", reason_for_latest(selection, failure));
    ep_monitor_leave(&selection->monitor);
}

ep_filter *ep_selection_only(const ep_selection *selection)
{
    return selection->current.opencl ? selection->current.opencl : selection->current.native;
}

void ep_selection_replace(ep_selection *selection, ep_filter *opencl)
{
    install(selection, (ep_candidates){.opencl = opencl});
}
