/* From the operands of `run` to pairs of files that are safe to write. */
#ifndef EP_CLI_RUN_OPERANDS_H
#define EP_CLI_RUN_OPERANDS_H

#include "cli/run/file_list.h"
#include "cli/run/file_pairs.h"

typedef struct run_plan {
    file_pairs pairs; /* all of the run's, or those of a live list's latest names */
    file_list list;
    names arrivals; /* from the list, and not paired yet */
    ep_path swept;
    const image_encoder *encoder;
    bool names_its_output; /* as a file */
    bool has_tree;         /* among the inputs, so OUTPUT is made even if nothing goes into it */
} run_plan;

/* Gives EP_ERROR_ARGUMENT for wrong usage, and creates nothing. Free the plan even if it fails. */
ep_status run_plan_make(run_plan *plan, const options *options, ep_error *error);
void run_plan_free(run_plan *plan);

/* Makes OUTPUT ready for the pairs. */
ep_status run_plan_prepare(run_plan *plan, const options *options, ep_error *error);

/* Puts the arrivals in place of the pairs, and takes them through the same steps. */
ep_status run_plan_take_arrivals(run_plan *plan, const options *options, ep_error *error);

#endif
