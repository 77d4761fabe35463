/* Who may use an input, so that no one else may use what is made of it. */
#ifndef EP_CLI_FILES_AUDIENCE_H
#define EP_CLI_FILES_AUDIENCE_H

#include "cli/options.h"

#include <sys/stat.h>

typedef struct audience {
    mode_t mode; /* as for a folder */
    gid_t group;
} audience;

/* A pipe, a device or what is missing holds no one back. An operand of - is standard input. */
audience audience_of(const char *operand);

/* Those whom every operand allows. */
audience audience_of_operands(const options *options);

/* The mode for a new folder at `path`, before the umask. A file's lacks the bits to execute. */
mode_t audience_mode(audience audience, const char *path);

#endif
