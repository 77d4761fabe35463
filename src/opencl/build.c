#include "opencl/build.h"

#include "base/text.h"
#include "opencl/guard.h"
#include "opencl/known_frame.h"

#include <stdio.h>
#include <stdlib.h>

static const char DOING[] = "building the kernels";

/* The guarded thread may outlive the caller, so it holds its own copies and references. */
typedef struct build {
    ep_cl_recipe recipe;
    ep_error failure, binary_failure;
} build;

static void append_taps(const ep_plan *plan, const ep_cl_variant *variant,
                        char options[EP_CL_OPTIONS_SIZE])
{
    /* The fused kernel stays within 16 bits if taps in their lowest terms sum to 16 at most. */
    const bool reduces = variant && !variant->two_pass && plan->spare_bits >= 4;
    const int shift = reduces ? plan->spare_bits : 0;
    ep_append(options, EP_CL_OPTIONS_SIZE, " -DRADIUS=%d -DTAP_BITS=%d -DTAPS=", plan->radius,
              8 - shift);
    for (int k = 0; k <= 2 * plan->radius; k++)
        ep_append(options, EP_CL_OPTIONS_SIZE, "%s%d", k ? "," : "", plan->taps[k] >> shift);
}

void ep_cl_build_options(const ep_plan *plan, const ep_cl_variant *variant, ep_cl_levels levels,
                         char options[EP_CL_OPTIONS_SIZE])
{
    const char *macro = ep_cl_operation_macro(plan);
    snprintf(options, EP_CL_OPTIONS_SIZE, "-DEDGES=%d -DREPLICATE=%d",
             (int)(macro ? EP_EDGES_NONE : plan->edges), plan->border == EP_BORDER_REPLICATE);
    if (macro)
        ep_append(options, EP_CL_OPTIONS_SIZE, " -D%s=%d", macro,
                  plan->edges == EP_EDGES_L1 ? 1 : 2);
    if (levels == EP_CL_LEVELS_AS_CONSTANTS)
        ep_append(options, EP_CL_OPTIONS_SIZE, " -DGAIN=%d -DGAIN_LIMIT=%d -DCUTOFF=%d", plan->gain,
                  plan->gain_limit, plan->cutoff);
    else if (variant)
        ep_append(options, EP_CL_OPTIONS_SIZE, " -DLEVELS=%d", (int)plan->levels);
    /* A tuning serves both ranges, and the host gives Canny's pixels theirs. */
    if (plan->is_limited && !macro && (variant || levels == EP_CL_LEVELS_AS_CONSTANTS))
        ep_append(options, EP_CL_OPTIONS_SIZE, " -DLIMITED");
    append_taps(plan, variant, options);
    if (variant)
        ep_append(options, EP_CL_OPTIONS_SIZE, " -DTWO_PASS=%d -DWORDS=%d", variant->two_pass,
                  variant->tile_width / 8);
}

static ep_status create_program(ep_cl_recipe *recipe, ep_error *error)
{
    const ep_cl_api *api = &recipe->device.api;
    ep_cl_program *program = &recipe->program;
    const unsigned char *bytes = program->binary.bytes;
    if (bytes)
        return EP_CL_NEW(program->handle, api, DOING, error, clCreateProgramWithBinary,
                         recipe->context, 1, &recipe->device.id, &program->binary.size, &bytes,
                         NULL);
    return EP_CL_NEW(program->handle, api, DOING, error, clCreateProgramWithSource, recipe->context,
                     1, &recipe->source, NULL);
}

static ep_status append_build_log(const ep_cl_recipe *recipe, ep_error *error)
{
    const ep_cl_api *api = &recipe->device.api;
    size_t size = 0;
    EP_TRY(EP_CL(api, DOING, NULL, clGetProgramBuildInfo, recipe->program.handle, recipe->device.id,
                 CL_PROGRAM_BUILD_LOG, 0, NULL, &size));
    char *log = calloc(1, size + 1);
    if (!log)
        return EP_ERROR_MEMORY;
    const ep_status status = EP_CL(api, DOING, NULL, clGetProgramBuildInfo, recipe->program.handle,
                                   recipe->device.id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    if (status == EP_OK && *log)
        ep_append(error->message, sizeof error->message, ":\n%s", log);
    free(log);
    return status;
}

static ep_status compile(ep_cl_recipe *recipe, ep_error *error)
{
    const ep_cl_api *api = &recipe->device.api;
    ep_cl_program *program = &recipe->program;
    EP_TRY(create_program(recipe, error));
    if (EP_CL(api, DOING, error, clBuildProgram, program->handle, 1, &recipe->device.id,
              recipe->options, NULL, NULL) != EP_OK) {
        if (append_build_log(recipe, error) != EP_OK)
            ep_append(error->message, sizeof error->message, " (its log could not be read)");
        return error->status;
    }
    for (int i = 0; i < EP_KERNEL_COUNT; i++) {
        ep_cl_kernel *kernel = &program->kernels[i];
        if (!kernel->name)
            continue;
        EP_TRY(EP_CL_NEW(kernel->handle, api, DOING, error, clCreateKernel, program->handle,
                         kernel->name));
        EP_TRY(EP_CL(api, DOING, error, clGetKernelWorkGroupInfo, kernel->handle, recipe->device.id,
                     CL_KERNEL_WORK_GROUP_SIZE, sizeof kernel->max_group, &kernel->max_group,
                     NULL));
    }
    return EP_OK;
}

static ep_status read_binary(const ep_cl_api *api, ep_cl_program *program, ep_error *error)
{
    static const char SAVING[] = "saving the kernels";
    size_t size = 0;
    EP_TRY(EP_CL(api, SAVING, error, clGetProgramInfo, program->handle, CL_PROGRAM_BINARY_SIZES,
                 sizeof size, &size, NULL));
    if (size == 0)
        return ep_fail(error, EP_ERROR_DEVICE, "the driver gives no binary");
    uint8_t *bytes = calloc(1, size);
    if (!bytes)
        return ep_out_of_memory(error);
    const ep_status status = EP_CL(api, SAVING, error, clGetProgramInfo, program->handle,
                                   CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL);
    if (status == EP_OK)
        program->binary = (ep_cl_binary){bytes, size};
    else
        free(bytes);
    return status;
}

static void run_build(void *data)
{
    build *build = data;
    ep_cl_recipe *recipe = &build->recipe;
    const ep_cl_launch launch = {.device = &recipe->device,
                                 .plan = &recipe->plan,
                                 .tuning = &recipe->tuning,
                                 .kernels = recipe->program.kernels,
                                 .work_per_sample = 1};
    if (compile(recipe, &build->failure) != EP_OK || !recipe->is_filter ||
        ep_cl_filter_known_frame(&launch, recipe->context, EP_FORMAT_BGR, recipe->ignores_pixels,
                                 &build->failure) != EP_OK)
        return;
    /* Only now: Arm's driver compiles when a kernel is created, and PoCL when it is launched. */
    if (recipe->wants_binary && !recipe->program.binary.bytes)
        read_binary(&recipe->device.api, &recipe->program, &build->binary_failure);
}

static void release_build(void *data)
{
    build *build = data;
    const ep_cl_api *api = &build->recipe.device.api;
    ep_cl_program_release(api, &build->recipe.program);
    EP_CL_TIDY(api, clReleaseContext, build->recipe.context);
}

ep_status ep_cl_build(const ep_cl_recipe *recipe, double timeout, const ep_hooks *hooks,
                      ep_cl_program *program, ep_error *error)
{
    static const ep_guarded_work BUILD = {DOING, sizeof(build), run_build, release_build};
    build build = {.recipe = *recipe};
    if (EP_CL(&recipe->device.api, DOING, error, clRetainContext, recipe->context) != EP_OK) {
        free(recipe->program.binary.bytes);
        return EP_ERROR_DEVICE;
    }
    EP_TRY(ep_run_guarded(&BUILD, &build, (ep_allowance){timeout, timeout}, hooks, error));
    if (build.binary_failure.status != EP_OK)
        ep_log(hooks, EP_LOG_WARNING, "the kernels cannot be saved: %s",
               build.binary_failure.message);
    if (build.failure.status == EP_OK) {
        *program = build.recipe.program;
        build.recipe.program = (ep_cl_program){0};
    }
    release_build(&build);
    return ep_pass_on(error, &build.failure);
}

void ep_cl_program_release(const ep_cl_api *api, ep_cl_program *program)
{
    for (int i = 0; i < EP_KERNEL_COUNT; i++)
        EP_CL_TIDY(api, clReleaseKernel, program->kernels[i].handle);
    EP_CL_TIDY(api, clReleaseProgram, program->handle);
    free(program->binary.bytes);
    *program = (ep_cl_program){0};
}
