#include "inspect/tuning.h"

#include "opencl/filters.h"
#include "pipeline/context.h"

static ep_opencl *opencl_of(const ep_context *context)
{
    return ep_opencl_of(context->engine->backends.opencl);
}

static const ep_filter *filter_of(const ep_context *context)
{
    return ep_selection_only(&context->selection);
}

ep_status ep_open_unchecked(const ep_params *params, ep_context **context, ep_error *error)
{
    return ep_open_as(params, EP_OPEN_UNCHECKED, context, error);
}

bool ep_has_kernel_cache(const ep_params *params)
{
    ep_cl_store store;
    ep_cl_store_init(&store, params);
    return store.folders[EP_PLACE_CACHE].text[0];
}

ep_kernel_facts ep_describe_kernels(ep_context *context)
{
    const ep_cl_device *device = &opencl_of(context)->device;
    const ep_plan *plan = &filter_of(context)->plan;
    const ep_cl_tuning untuned = ep_cl_default_tuning(device, plan);
    ep_kernel_facts facts = {.has_own_memory = !device->facts.has_unified_memory,
                             .untuned = {untuned.variant->name, untuned.rows_per_item,
                                         untuned.group_width, untuned.group_height}};
    const ep_cl_variant *variant;
    for (int i = 0; facts.variant_count < EP_MAX_VARIANTS && (variant = ep_cl_variant_at(i)); i++)
        if (ep_cl_variant_serves(variant, plan) && ep_cl_variant_suits(variant, device))
            facts.variants[facts.variant_count++] = variant->name;
    return facts;
}

int ep_tallest_tile(ep_context *context, const ep_tuning *tuning, int width, int height)
{
    const ep_cl_tuning unlimited = {.variant = ep_cl_variant_named(tuning->variant),
                                    .rows_per_item = EP_MAX_SIDE};
    return ep_cl_tile_rows(&unlimited, &opencl_of(context)->device, width, height);
}

ep_status ep_use_tuning(ep_context *context, const ep_tuning *tuning, ep_error *error)
{
    const ep_cl_tuning wanted = {ep_cl_variant_named(tuning->variant), tuning->rows_per_item,
                                 tuning->group_width, tuning->group_height};
    ep_filter *filter;
    EP_TRY(ep_cl_filter_with_tuning(opencl_of(context), &filter_of(context)->plan, &wanted,
                                    &context->hooks, &filter, error));
    /* Frames that were made for the other variant would be reused, and cost what it needed. */
    if (filter->variant != filter_of(context)->variant)
        ep_pool_free_idle(&context->engine->pool);
    ep_selection_replace(&context->selection, filter);
    return EP_OK;
}

ep_status ep_save_binary(ep_context *context, const char *folder, ep_path *saved, ep_error *error)
{
    const ep_opencl *self = opencl_of(context);
    const ep_cl_filter *filter = (const ep_cl_filter *)filter_of(context);
    const ep_cl_binary *binary = &filter->program->built.binary;
    if (!binary->bytes)
        return ep_fail(error, EP_ERROR_DEVICE, "the driver gave no binary");
    const ep_cl_identity identity = ep_cl_identity_of(
        &self->device, &filter->base.plan, filter->tuning.variant, EP_CL_LEVELS_AS_ARGUMENTS);
    return ep_cl_store_save(&self->store, folder, &identity, &ep_cl_binary_file, binary, saved,
                            error);
}

ep_status ep_save_tuning(ep_context *context, const char *folder, ep_path *saved, ep_error *error)
{
    const ep_opencl *self = opencl_of(context);
    const ep_cl_filter *filter = (const ep_cl_filter *)filter_of(context);
    const ep_cl_identity identity =
        ep_cl_identity_of(&self->device, &filter->base.plan, NULL, EP_CL_LEVELS_AS_ARGUMENTS);
    return ep_cl_store_save(&self->store, folder, &identity, &ep_cl_tuning_file, &filter->tuning,
                            saved, error);
}

ep_status ep_save_timings(ep_context *context, const ep_timings *timings, ep_path *saved,
                          ep_error *error)
{
    const ep_opencl *self = opencl_of(context);
    const ep_cl_identity identity = ep_cl_identity_of(&self->device, &filter_of(context)->plan,
                                                      NULL, EP_CL_LEVELS_AS_ARGUMENTS);
    return ep_cl_store_save(&self->store, NULL, &identity, &ep_cl_timings_file, timings, saved,
                            error);
}
