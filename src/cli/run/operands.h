/* From the operands of `run` to pairs of files that are safe to write. It creates no output. */
#ifndef EP_CLI_RUN_OPERANDS_H
#define EP_CLI_RUN_OPERANDS_H

#include "cli/run/file_pairs.h"

typedef struct run_plan {
    file_pairs pairs;
    const image_encoder *encoder;
    bool names_its_output; /* as a file */
    bool has_tree;         /* among the inputs, so OUTPUT is made even if nothing goes into it */
} run_plan;

/* Gives EP_ERROR_ARGUMENT for wrong usage. Free the pairs even if it fails. */
ep_status run_plan_make(run_plan *plan, const options *options, ep_error *error);

#endif
