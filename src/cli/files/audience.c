#include "cli/files/audience.h"

#include "cli/standard_streams.h"

#include <unistd.h>

audience audience_of(const char *operand)
{
    struct stat input;
    if (stat(file_behind(operand, STDIN_FILENO).text, &input) != 0 ||
        !(S_ISREG(input.st_mode) || S_ISDIR(input.st_mode)))
        return (audience){ACCESSPERMS, 0};
    /* Whoever may read a file may enter the folder that is made for it. */
    const mode_t as_folder = (input.st_mode & 0666) | (input.st_mode & 0444) >> 2;
    return (audience){S_IRWXU | (S_ISDIR(input.st_mode) ? input.st_mode & ACCESSPERMS : as_folder),
                      input.st_gid};
}

/* Another group may hold members of the input's and strangers alike, and so may the others. */
static mode_t mode_for_group(audience audience, gid_t group)
{
    const mode_t common = audience.mode >> 3 & audience.mode & S_IRWXO;
    return group == audience.group ? audience.mode : S_IRWXU | common << 3 | common;
}

audience audience_of_operands(const options *options)
{
    audience all = {ACCESSPERMS, 0};
    for (size_t i = 0; i < options->operand_count; i++) {
        const audience next = audience_of(options->operands[i]);
        all = (audience){next.mode & mode_for_group(all, next.group), next.group};
    }
    return all;
}

mode_t audience_mode(audience audience, const char *path)
{
    struct stat folder;
    const bool inherits = stat(ep_path_parent(path).text, &folder) == 0 && folder.st_mode & S_ISGID;
    return mode_for_group(audience, inherits ? folder.st_gid : getegid());
}
