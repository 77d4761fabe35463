#include "cli/run/piped_image.h"

#include "base/files.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool is_piped(const char *operand)
{
    return strcmp(operand, "-") == 0;
}

static ep_status copy_standard_input(FILE *to, ep_error *error)
{
    char bytes[1 << 16];
    for (size_t size; !ferror(to) && (size = fread(bytes, 1, sizeof bytes, stdin)) > 0;)
        fwrite(bytes, 1, size, to);
    if (ferror(stdin))
        return ep_fail_io(error, "read", "standard input");
    return !ferror(to) && fflush(to) == 0 && dup2(fileno(to), STDIN_FILENO) >= 0
               ? EP_OK
               : ep_fail_io(error, "write", "a temporary file for standard input");
}

ep_status piped_image_save(ep_error *error)
{
    FILE *file = tmpfile();
    if (!file)
        return ep_fail_io(error, "create", "a temporary file for standard input");
    const ep_status status = copy_standard_input(file, error);
    fclose(file);
    return status;
}

FILE *piped_image_open(void)
{
    return lseek(STDIN_FILENO, 0, SEEK_SET) == 0
               ? fdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "rb")
               : NULL;
}
