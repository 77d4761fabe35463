#include "inspect/textbook.h"

#include "opencl/programs.h"
#include "opencl/storage.h"

extern const char ep_textbook_source[];

ep_status ep_textbook_program(ep_opencl *self, const ep_plan *plan, const ep_hooks *hooks,
                              ep_cl_shared_program **program, ep_error *error)
{
    ep_cl_recipe recipe = {.device = self->device,
                           .context = self->context,
                           .source = ep_textbook_source,
                           .program.kernels = {{.name = "gaussian"}, {.name = "sobel"}}};
    ep_cl_build_options(plan, NULL, EP_CL_LEVELS_AS_CONSTANTS, recipe.options);
    return ep_cl_program_of(self, &recipe, hooks, program, error);
}

ep_status ep_launch_textbook(const ep_opencl *self, const ep_cl_shared_program *program,
                             const ep_job *job, ep_error *error)
{
    const ep_cl_kernel *kernels = program->built.kernels;
    ep_cl_storage *storage = (ep_cl_storage *)job->storage;
    ep_cl_launch launch = ep_opencl_launch_of(self, job);
    launch.tuning = &(ep_cl_tuning){.group_width = 32, .group_height = 8};
    /* Strips would slow the baseline unfairly on a large GPU; a small one needs them. */
    if (self->device.facts.has_unified_memory)
        launch.work_per_sample *= launch.work_per_sample;
    cl_mem *scratch = &storage->device[EP_BLOCK_SCRATCH];
    if (!*scratch)
        EP_TRY(ep_cl_device_memory(self, storage->base.capacity[EP_BLOCK_INPUT], scratch, error));
    const ep_view plane = ep_view_of(&job->input, 0);
    ep_cl_pass pass = {.kernel = &kernels[0],
                       .plane = &plane,
                       .from = {storage->device[EP_BLOCK_INPUT], 0, (size_t)plane.stride},
                       .to = {storage->device[EP_BLOCK_OUTPUT], 0, (size_t)plane.stride},
                       .columns = (size_t)plane.width,
                       .rows_per_item = 1};
    EP_TRY(ep_cl_run_pass(&launch, &pass, error));
    pass.kernel = &kernels[1];
    pass.from = pass.to;
    pass.to.buffer = *scratch;
    return ep_cl_run_pass(&launch, &pass, error);
}
