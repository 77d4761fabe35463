/* What is checked before a run writes anything. */
#ifndef EP_CLI_RUN_GUARDS_H
#define EP_CLI_RUN_GUARDS_H

#include "cli/run/file_pairs.h"

/* Gives EP_ERROR_ARGUMENT if an output or the report, which may be NULL, would replace an input. */
ep_status guard_inputs(const file_pairs *pairs, const char *report, ep_error *error);

/* The same if the report would replace an output. */
ep_status guard_outputs(const file_pairs *pairs, const char *report, ep_error *error);

/* The same if an output would replace an image without a note under `input`, even one that is not
 * read. */
ep_status guard_originals(const file_pairs *pairs, const char *input, ep_error *error);

/* Where several inputs have the same output, keeps the first, and fails and removes the others. */
ep_status drop_collisions(file_pairs *pairs, ep_error *error);

#endif
