#include "opencl/filters.h"

#include "opencl/programs.h"

#include <stdlib.h>
#include <string.h>

typedef struct tuning_search {
    const ep_opencl *self;
    const ep_plan *plan;
    ep_cl_identity identity;
    ep_cl_tuning tuning;
    ep_error reason; /* what was wrong with the files that were meant for this plan */
} tuning_search;

static ep_status try_tuning(void *user, const void *bytes, size_t size, ep_error *error)
{
    tuning_search *search = user;
    EP_TRY(ep_cl_parse_tuning(bytes, size, &search->identity, &search->tuning, error));
    if (!ep_cl_variant_serves(search->tuning.variant, search->plan) ||
        !ep_cl_variant_suits(search->tuning.variant, &search->self->device))
        return ep_fail(error, EP_ERROR_IO, "its variant is not for this filter and device");
    return EP_OK;
}

/*
 * Release 0.1 had the gain and threshold in a file's name. The one for these very values is
 * preferred, and those for others can only be found by reading them all.
 */
static ep_status search_place(tuning_search *search, ep_cl_place place, ep_error *error)
{
    const ep_cl_identity with_levels =
        ep_cl_identity_of(&search->self->device, search->plan, NULL, EP_CL_LEVELS_AS_CONSTANTS);
    const ep_cl_identity *names[] = {&search->identity, &with_levels, NULL};
    ep_status status = EP_ERROR_IO;
    for (size_t i = 0; i < EP_COUNT(names) && status == EP_ERROR_IO; i++)
        status = ep_cl_store_search(&search->self->store, place, names[i], &ep_cl_tuning_file,
                                    try_tuning, search, names[i] ? &search->reason : NULL, error);
    return status;
}

static ep_status find_tuning(const ep_opencl *self, const ep_plan *plan, const ep_hooks *hooks,
                             ep_cl_tuning *tuning, bool *is_stored, ep_error *error)
{
    /* What `tune` measured on this very board outranks what came with the package. */
    static const ep_cl_place ORDER[] = {EP_PLACE_GIVEN, EP_PLACE_CACHE, EP_PLACE_INSTALLED};
    tuning_search search = {
        .self = self,
        .plan = plan,
        .identity = ep_cl_identity_of(&self->device, plan, NULL, EP_CL_LEVELS_AS_ARGUMENTS)};
    ep_status status = EP_ERROR_IO;
    for (size_t i = 0; i < EP_COUNT(ORDER) && status == EP_ERROR_IO; i++)
        status = search_place(&search, ORDER[i], error);
    if (status != EP_OK && status != EP_ERROR_IO)
        return status;
    *is_stored = status == EP_OK;
    *tuning = *is_stored ? search.tuning : ep_cl_default_tuning(&self->device, plan);
    if (!*is_stored && search.reason.message[0])
        ep_log(hooks, EP_LOG_NOTICE, "running untuned: %s", search.reason.message);
    return EP_OK;
}

bool ep_cl_share_a_tuning(const ep_plan *a, const ep_plan *b)
{
    char key_a[EP_CL_OPTIONS_SIZE], key_b[EP_CL_OPTIONS_SIZE];
    ep_cl_build_options(a, NULL, EP_CL_LEVELS_AS_ARGUMENTS, key_a);
    ep_cl_build_options(b, NULL, EP_CL_LEVELS_AS_ARGUMENTS, key_b);
    return strcmp(key_a, key_b) == 0;
}

/* Takes over the reference to the program. */
static ep_status make_filter(ep_opencl *self, const ep_plan *plan, const ep_cl_tuning *tuning,
                             ep_cl_shared_program *program, ep_filter **prepared, ep_error *error)
{
    ep_cl_filter *filter = malloc(sizeof *filter);
    if (!filter) {
        ep_cl_shared_program_release(&self->device.api, program);
        return ep_out_of_memory(error);
    }
    *filter = (ep_cl_filter){
        .base = {.references = 1,
                 .backend = &self->base,
                 .plan = *plan,
                 .variant = tuning->variant->name,
                 .kernel_origin = program->is_from_binary ? "binary" : "source",
                 .kernel_reason = program->is_from_binary ? "" : program->no_binary.message},
        .tuning = *tuning,
        .program = program};
    *prepared = &filter->base;
    return EP_OK;
}

ep_status ep_cl_filter_with_tuning(ep_opencl *self, const ep_plan *plan, const ep_cl_tuning *tuning,
                                   const ep_hooks *hooks, ep_filter **prepared, ep_error *error)
{
    ep_cl_shared_program *program;
    EP_TRY(ep_cl_filter_program(self, plan, tuning, hooks, &program, error));
    return make_filter(self, plan, tuning, program, prepared, error);
}

static ep_status tuning_after(const ep_opencl *self, const ep_plan *plan, const ep_filter *previous,
                              const ep_hooks *hooks, ep_cl_tuning *tuning, bool *is_tuned,
                              ep_error *error)
{
    if (!previous || !ep_cl_share_a_tuning(&previous->plan, plan))
        return find_tuning(self, plan, hooks, tuning, is_tuned, error);
    *tuning = ((const ep_cl_filter *)previous)->tuning;
    *is_tuned = previous->is_tuned;
    return EP_OK;
}

ep_status ep_cl_filter_prepare(ep_backend *backend, const ep_plan *plan, const ep_filter *previous,
                               const ep_hooks *hooks, ep_filter **prepared, ep_error *error)
{
    ep_opencl *self = (ep_opencl *)backend;
    ep_cl_tuning tuning;
    bool is_tuned;
    EP_TRY(tuning_after(self, plan, previous, hooks, &tuning, &is_tuned, error));
    EP_TRY(ep_cl_filter_with_tuning(self, plan, &tuning, hooks, prepared, error));
    (*prepared)->is_tuned = is_tuned;
    return EP_OK;
}

ep_filter *ep_cl_filter_if_built(ep_backend *backend, const ep_plan *plan,
                                 const ep_filter *previous)
{
    ep_opencl *self = (ep_opencl *)backend;
    ep_cl_tuning tuning;
    bool is_tuned;
    char options[EP_CL_OPTIONS_SIZE];
    ep_filter *filter = NULL;
    if (tuning_after(self, plan, previous, NULL, &tuning, &is_tuned, NULL) != EP_OK)
        return NULL;
    ep_cl_build_options(plan, tuning.variant, EP_CL_LEVELS_AS_ARGUMENTS, options);
    ep_cl_shared_program *program = ep_cl_cache_find(&self->programs, options);
    if (program && make_filter(self, plan, &tuning, program, &filter, NULL) == EP_OK)
        filter->is_tuned = is_tuned;
    return filter;
}

void ep_cl_filter_forget(ep_filter *filter)
{
    ep_cl_shared_program_release(&((ep_opencl *)filter->backend)->device.api,
                                 ((ep_cl_filter *)filter)->program);
    free(filter);
}
