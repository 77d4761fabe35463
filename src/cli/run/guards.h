/* What is checked before the files of a plan are written. */
#ifndef EP_CLI_RUN_GUARDS_H
#define EP_CLI_RUN_GUARDS_H

#include "cli/run/file_pairs.h"

/*
 * Gives EP_ERROR_ARGUMENT if an output would replace an input, or any image in INPUT that has no
 * note, or if the report or the events would go to an input or output. Where several inputs have
 * the same output, all but the first get a refusal.
 *
 * The pairs of a live list are only some of the run's. They are also refused what could harm any
 * other file in INPUT, and each refusal fails its input alone. No names are remembered, so the
 * guards miss two folders of OUTPUT that are links to one place outside it.
 */
ep_status guard_pairs(file_pairs *pairs, const options *options, bool is_live, ep_error *error);

#endif
