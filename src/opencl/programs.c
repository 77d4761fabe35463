#include "opencl/programs.h"

#include "opencl/sources.h"

#include <string.h>

typedef struct search {
    ep_opencl *self;
    ep_cl_identity identity;
    ep_cl_tuning tuning;
} search;

static ep_cl_recipe recipe_for(const ep_opencl *self, const char *source,
                               const ep_cl_tuning *tuning)
{
    ep_cl_recipe recipe = {.device = self->device,
                           .context = self->context,
                           .source = source,
                           .plan = self->plan,
                           .tuning = *tuning,
                           .ignores_pixels = self->mode == EP_OPEN_UNCHECKED};
    ep_cl_build_options(&self->plan, tuning->variant, recipe.options);
    return recipe;
}

/* From the source if `binary` is empty. */
static ep_status build_filter(ep_opencl *self, ep_cl_binary binary, ep_error *error)
{
    ep_cl_recipe recipe = recipe_for(self, ep_filter_source, &self->tuning);
    ep_cl_program *program = &recipe.program;
    if (self->tuning.variant->two_pass)
        program->kernels[program->kernel_count++] = (ep_cl_kernel){.name = "sum_columns"};
    program->kernels[program->kernel_count++] = (ep_cl_kernel){.name = "filter", .slides = true};
    program->binary = binary;
    recipe.wants_binary = self->store.folders[EP_PLACE_CACHE].text[0];
    return ep_cl_build(&recipe, self->build_timeout, &self->hooks, &self->program, error);
}

static ep_status try_binary(void *user, const void *bytes, size_t size, ep_error *error)
{
    const search *search = user;
    ep_cl_binary binary;
    ep_error cause;
    EP_TRY(ep_cl_parse_binary(bytes, size, &search->identity, &binary, error));
    const ep_status status = build_filter(search->self, binary, &cause);
    if (status == EP_ERROR_DEVICE)
        return ep_fail(error, EP_ERROR_IO, "the driver refused it: %.*s",
                       (int)strcspn(cause.message, "\n"), cause.message);
    return status == EP_OK ? EP_OK : ep_pass_on(error, &cause);
}

static ep_status try_tuning(void *user, const void *bytes, size_t size, ep_error *error)
{
    search *search = user;
    EP_TRY(ep_cl_parse_tuning(bytes, size, &search->identity, &search->tuning, error));
    if (!ep_cl_variant_serves(search->tuning.variant, &search->self->plan) ||
        !ep_cl_variant_suits(search->tuning.variant, &search->self->device))
        return ep_fail(error, EP_ERROR_IO, "its variant is not for this filter and device");
    return EP_OK;
}

static ep_status load_binary(ep_opencl *self, ep_error *error)
{
    search search = {.self = self,
                     .identity =
                         ep_cl_identity_of(&self->device, &self->plan, self->tuning.variant)};
    ep_status status = EP_ERROR_IO;
    self->no_binary.message[0] = '\0';
    for (ep_cl_place place = 0; place < EP_PLACE_COUNT && status == EP_ERROR_IO; place++)
        status = ep_cl_store_search(&self->store, place, &search.identity, EP_CL_BINARY_EXTENSION,
                                    try_binary, &search, &self->no_binary, error);
    if (status == EP_ERROR_IO && !self->no_binary.message[0])
        ep_describe(&self->no_binary, status, "none is stored for this device and these options");
    return status;
}

static ep_status build_and_cache(ep_opencl *self, ep_error *error)
{
    ep_log(&self->hooks, EP_LOG_NOTICE, "building the kernels from source; no binary served: %s",
           self->no_binary.message);
    EP_TRY(build_filter(self, (ep_cl_binary){0}, error));
    ep_path saved;
    ep_error failure;
    if (self->program.binary.bytes && ep_opencl_save_binary(self, NULL, &saved, &failure) != EP_OK)
        ep_log(&self->hooks, EP_LOG_WARNING, "the kernel cache is not updated: %s",
               failure.message);
    ep_cl_store_trim_cache(&self->store);
    return EP_OK;
}

ep_status ep_opencl_use_tuning(ep_opencl *self, const ep_cl_tuning *tuning, ep_error *error)
{
    const bool is_built = self->program.handle && tuning->variant == self->tuning.variant;
    self->tuning = *tuning;
    if (is_built)
        return EP_OK;
    ep_cl_program_release(&self->device.api, &self->program);
    const ep_status status = load_binary(self, error);
    self->base.variant = tuning->variant->name;
    self->base.kernel_origin = status == EP_OK ? "binary" : "source";
    self->base.kernel_reason = status == EP_OK ? "" : self->no_binary.message;
    return status == EP_ERROR_IO ? build_and_cache(self, error) : status;
}

ep_status ep_opencl_load_kernels(ep_opencl *self, ep_error *error)
{
    /* What `tune` measured on this very board outranks what came with the package. */
    static const ep_cl_place ORDER[] = {EP_PLACE_GIVEN, EP_PLACE_CACHE, EP_PLACE_INSTALLED};
    search search = {.self = self, .identity = ep_cl_identity_of(&self->device, &self->plan, NULL)};
    ep_error reason = {0};
    ep_status status = EP_ERROR_IO;
    for (size_t i = 0; i < EP_COUNT(ORDER) && status == EP_ERROR_IO; i++)
        status = ep_cl_store_search(&self->store, ORDER[i], &search.identity,
                                    EP_CL_TUNING_EXTENSION, try_tuning, &search, &reason, error);
    if (status != EP_OK && status != EP_ERROR_IO)
        return status;
    self->is_tuned = status == EP_OK;
    if (!self->is_tuned) {
        search.tuning = ep_cl_default_tuning(&self->device, &self->plan);
        if (reason.message[0])
            ep_log(&self->hooks, EP_LOG_NOTICE, "running untuned: %s", reason.message);
    }
    return ep_opencl_use_tuning(self, &search.tuning, error);
}

ep_status ep_opencl_load_textbook(ep_opencl *self, ep_error *error)
{
    if (self->textbook.handle)
        return EP_OK;
    ep_cl_recipe recipe = recipe_for(self, ep_textbook_source, &self->tuning);
    recipe.is_baseline = true;
    recipe.program =
        (ep_cl_program){.kernel_count = 2, .kernels = {{.name = "gaussian"}, {.name = "sobel"}}};
    return ep_cl_build(&recipe, self->build_timeout, &self->hooks, &self->textbook, error);
}

static const char *folder_or_cache(const ep_opencl *self, const char *folder)
{
    return folder ? folder : self->store.folders[EP_PLACE_CACHE].text;
}

ep_status ep_opencl_save_binary(const ep_opencl *self, const char *folder, ep_path *saved,
                                ep_error *error)
{
    if (!self->program.binary.bytes)
        return ep_fail(error, EP_ERROR_DEVICE, "the driver gave no binary");
    const ep_cl_identity identity =
        ep_cl_identity_of(&self->device, &self->plan, self->tuning.variant);
    return ep_cl_store_save(folder_or_cache(self, folder), &identity, &self->program.binary, NULL,
                            saved, error);
}

ep_status ep_opencl_save_tuning(const ep_opencl *self, const char *folder, ep_path *saved,
                                ep_error *error)
{
    const ep_cl_identity identity = ep_cl_identity_of(&self->device, &self->plan, NULL);
    return ep_cl_store_save(folder_or_cache(self, folder), &identity, NULL, &self->tuning, saved,
                            error);
}
