/* One claim of `doctor --full`: what is tried, and what came of it. */
#ifndef EP_CLI_DOCTOR_CLAIM_H
#define EP_CLI_DOCTOR_CLAIM_H

#include "base/opencl_facts.h"
#include "cli/options.h"
#include "inspect/board_facts.h"

enum {
    MAX_FIGURES = 12
};

/* Each has kernels of its own. */
typedef enum family {
    FAMILY_DEFAULT,
    FAMILY_WIDE_BLUR,
    FAMILY_CANNY,
    FAMILY_LEVELS,
    FAMILY_COLOUR,
    FAMILY_GRADIENTS,
} family;

/* What all claims are tried on. */
typedef struct subject {
    ep_params params;           /* the device under test, the default filter, no lock, no clocks */
    ep_params locking;          /* native code that takes the lock, and sets no clocks */
    const ep_device_facts *gpu; /* the OpenCL device, or NULL */
    const ep_board_facts *board;
    int width, height;
} subject;

typedef struct trial {
    const subject *subject;
    family family;
    ep_way way;
    double seconds;  /* of measuring */
    double patience; /* seconds for a context's frames, even if the driver keeps a core busy */
} trial;

/* Plain data, which a child fills in for its parent. */
typedef struct evidence {
    ep_error outcome;
    char note[256];
    int figure_count;
    struct figure {
        char name[32];
        double value;
    } figures[MAX_FIGURES];
} evidence;

/*
 * EP_ERROR_DEVICE and EP_ERROR_HUNG refute the claim. Any other failure says why it could not be
 * tried.
 */
typedef ep_status claim_test(const trial *trial, evidence *evidence, ep_error *error);

#define refute(error, ...) ep_fail((error), EP_ERROR_DEVICE, __VA_ARGS__)
#define skip(error, ...) ep_fail((error), EP_ERROR_NO_DEVICE, __VA_ARGS__)

/* For a child. The build has the library's time limit, and what follows has the trial's. */
ep_status open_on_trial(const trial *trial, const ep_params *params, ep_context **context,
                        ep_error *error);

void add_figure(evidence *evidence, const char *name, double value);

/* The subject's parameters with that filter. */
ep_params params_for(const subject *subject, family family);

#endif
