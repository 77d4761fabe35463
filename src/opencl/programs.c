#include "opencl/programs.h"

#include <stdlib.h>
#include <string.h>

typedef struct request {
    ep_opencl *self;
    const ep_hooks *hooks;
    ep_cl_recipe recipe;
    ep_cl_identity identity;
    ep_cl_shared_program *program; /* being made */
} request;

/* From the source if `binary` is empty. */
static ep_status build(request *request, ep_cl_binary binary, ep_error *error)
{
    request->recipe.program.binary = binary;
    return ep_cl_build(&request->recipe, request->self->build_timeout, request->hooks,
                       &request->program->built, error);
}

static ep_status try_binary(void *user, const void *bytes, size_t size, ep_error *error)
{
    request *request = user;
    ep_cl_binary binary;
    ep_error cause;
    EP_TRY(ep_cl_parse_binary(bytes, size, &request->identity, &binary, error));
    const ep_status status = build(request, binary, &cause);
    if (status == EP_ERROR_DEVICE)
        return ep_fail(error, EP_ERROR_IO, "the driver refused it: %.*s",
                       (int)strcspn(cause.message, "\n"), cause.message);
    return status == EP_OK ? EP_OK : ep_pass_on(error, &cause);
}

/* EP_ERROR_IO if none could be used. */
static ep_status load_binary(request *request, ep_error *error)
{
    ep_error *reason = &request->program->no_binary;
    ep_status status = EP_ERROR_IO;
    for (ep_cl_place place = 0; place < EP_PLACE_COUNT && status == EP_ERROR_IO; place++)
        status = ep_cl_store_search(&request->self->store, place, &request->identity,
                                    &ep_cl_binary_file, try_binary, request, reason, error);
    if (status == EP_ERROR_IO && !reason->message[0])
        ep_describe(reason, status, "no binary is stored for this device and these options");
    return status;
}

static ep_status load_or_build_filter(request *request, ep_error *error)
{
    const ep_cl_store *store = &request->self->store;
    ep_cl_shared_program *program = request->program;
    const ep_cl_recipe *recipe = &request->recipe;
    request->identity = ep_cl_identity_of(&recipe->device, &recipe->plan, recipe->tuning.variant,
                                          EP_CL_LEVELS_AS_ARGUMENTS);
    const ep_status status = load_binary(request, error);
    program->is_from_binary = status == EP_OK;
    if (status != EP_ERROR_IO)
        return status;
    ep_log(request->hooks, EP_LOG_NOTICE, "building the kernels from source: %s",
           program->no_binary.message);
    EP_TRY(build(request, (ep_cl_binary){0}, error));
    const ep_cl_binary *binary = &program->built.binary;
    ep_path saved;
    ep_error failure;
    if (binary->bytes && ep_cl_store_save(store, NULL, &request->identity, &ep_cl_binary_file,
                                          binary, &saved, &failure) != EP_OK)
        ep_log(request->hooks, EP_LOG_WARNING, "the kernel cache is not updated: %s",
               failure.message);
    ep_cl_store_trim_cache(store);
    return EP_OK;
}

/* No lock is held in a build. Two threads that want one program may both make it, to no harm. */
ep_status ep_cl_program_of(ep_opencl *self, const ep_cl_recipe *recipe, const ep_hooks *hooks,
                           ep_cl_shared_program **found, ep_error *error)
{
    if ((*found = ep_cl_cache_find(&self->programs, recipe->options)))
        return EP_OK;
    ep_cl_shared_program *program = calloc(1, sizeof *program);
    if (!program)
        return ep_out_of_memory(error);
    atomic_init(&program->references, 1);
    memcpy(program->options, recipe->options, sizeof program->options);
    request request = {.self = self, .hooks = hooks, .recipe = *recipe, .program = program};
    const ep_status status = recipe->is_filter ? load_or_build_filter(&request, error)
                                               : build(&request, (ep_cl_binary){0}, error);
    if (status != EP_OK) {
        free(program);
        return status;
    }
    ep_cl_cache_add(&self->programs, &self->device.api, program);
    *found = program;
    return EP_OK;
}

ep_status ep_cl_filter_program(ep_opencl *self, const ep_plan *plan, const ep_cl_tuning *tuning,
                               const ep_hooks *hooks, ep_cl_shared_program **program,
                               ep_error *error)
{
    ep_cl_recipe recipe = {.device = self->device,
                           .context = self->context,
                           .source = ep_filter_source,
                           .is_filter = true,
                           .plan = *plan,
                           .tuning = *tuning,
                           .ignores_pixels = self->mode == EP_OPEN_UNCHECKED,
                           .wants_binary = self->store.folders[EP_PLACE_CACHE].text[0]};
    ep_cl_build_options(plan, tuning->variant, EP_CL_LEVELS_AS_ARGUMENTS, recipe.options);
    ep_cl_name_kernels(plan, tuning->variant, recipe.program.kernels);
    return ep_cl_program_of(self, &recipe, hooks, program, error);
}
