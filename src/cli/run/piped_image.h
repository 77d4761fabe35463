/* The operand -, which stands for one image on standard input or output. */
#ifndef EP_CLI_RUN_PIPED_IMAGE_H
#define EP_CLI_RUN_PIPED_IMAGE_H

#include "base/error.h"

#include <stdio.h>

bool is_piped(const char *operand);

/* Decoders must seek, so this puts a temporary file with all of standard input in its place. */
ep_status piped_image_save(ep_error *error);

/* Opens that file from its start, or gives NULL and errno. */
FILE *piped_image_open(void);

#endif
