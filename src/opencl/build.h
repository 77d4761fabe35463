/* Building a program, from source or from a binary, within a time limit. */
#ifndef EP_OPENCL_BUILD_H
#define EP_OPENCL_BUILD_H

#include "opencl/passes.h"

enum {
    EP_CL_OPTIONS_SIZE = 512
};

extern const char ep_filter_source[]; /* the text of kernels/, which CMake embeds */

typedef struct ep_cl_binary {
    uint8_t *bytes; /* from malloc */
    size_t size;
} ep_cl_binary;

typedef struct ep_cl_program {
    cl_program handle;
    ep_cl_kernel kernels[EP_KERNEL_COUNT];
    ep_cl_binary binary; /* empty if the driver gave none */
} ep_cl_program;

typedef struct ep_cl_recipe {
    ep_cl_device device;
    cl_context context;
    const char *source; /* static */
    char options[EP_CL_OPTIONS_SIZE];
    bool is_filter; /* only then is it stored, and tried on the known frame */
    ep_plan plan;
    ep_cl_tuning tuning;
    bool ignores_pixels;   /* see EP_OPEN_UNCHECKED */
    bool wants_binary;     /* reading one back costs some drivers a second compilation */
    ep_cl_program program; /* names the kernels. A binary here is used instead of the source */
} ep_cl_recipe;

/* How kernels learn the values of a gain and threshold. */
typedef enum ep_cl_levels {
    EP_CL_LEVELS_AS_ARGUMENTS,
    EP_CL_LEVELS_AS_CONSTANTS, /* the benchmark's baseline, and the tunings of release 0.1 */
} ep_cl_levels;

/*
 * The compiler's options for a plan and a variant. With a NULL variant they are the key of a
 * stored tuning result, which must stay as it is for the plans that a release has known.
 */
void ep_cl_build_options(const ep_plan *plan, const ep_cl_variant *variant, ep_cl_levels levels,
                         char options[EP_CL_OPTIONS_SIZE]);

/* Builds, and filters a known frame. The recipe's binary passes to *program, or is freed. */
ep_status ep_cl_build(const ep_cl_recipe *recipe, double timeout, const ep_hooks *hooks,
                      ep_cl_program *program, ep_error *error);

void ep_cl_program_release(const ep_cl_api *api, ep_cl_program *program);

#endif
