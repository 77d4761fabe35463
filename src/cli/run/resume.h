/* Which outputs --resume may keep. */
#ifndef EP_CLI_RUN_RESUME_H
#define EP_CLI_RUN_RESUME_H

#include "image/image.h"

#include <sys/stat.h>

/* Whether the output has its end, has this note, and was written after its input last changed. */
bool is_up_to_date(const char *output, const struct stat *input, const image_encoder *encoder,
                   const char *note);

#endif
