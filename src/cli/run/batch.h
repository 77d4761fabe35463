/* Which files a run reads, and where each goes. Making the batch leaves nothing behind. */
#ifndef EP_CLI_RUN_BATCH_H
#define EP_CLI_RUN_BATCH_H

#include "cli/options.h"
#include "cli/run/names.h"

typedef struct batch {
    names inputs, outputs; /* paths, in pairs; those of one folder are together */
} batch;

/* Adds one pair. */
ep_status batch_add(batch *batch, const char *input, const char *output, ep_error *error);

/*
 * Adds the images under `input`, or those of them that `listed` names if it is not NULL. What is
 * passed over, or cannot be done, goes to the report.
 */
ep_status batch_add_tree(batch *batch, const char *input, const char *output,
                         const image_encoder *encoder, names *listed, ep_error *error);

void batch_free(batch *batch);

#endif
