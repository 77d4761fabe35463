/* What is checked before a run writes anything. */
#ifndef EP_CLI_RUN_GUARDS_H
#define EP_CLI_RUN_GUARDS_H

#include "cli/run/file_pairs.h"

/*
 * Gives EP_ERROR_ARGUMENT if an output would replace an input, or any image in INPUT that has no
 * note, or if the report would replace an input or output. Where several inputs have the same
 * output, it keeps the first, and fails and removes the others.
 */
ep_status guard_pairs(file_pairs *pairs, const options *options, ep_error *error);

#endif
