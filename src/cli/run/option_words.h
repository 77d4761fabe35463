#ifndef EP_CLI_RUN_OPTION_WORDS_H
#define EP_CLI_RUN_OPTION_WORDS_H

#include "cli/options.h"

/* For an output's note: every option that bears on its bytes, and nothing else. */
void option_words(const options *options, const image_encoder *encoder, char *words, size_t size);

#endif
