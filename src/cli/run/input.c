#include "cli/run/input.h"

#include "base/files.h"
#include "image/note.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static FILE *piped;

bool is_piped(const char *operand)
{
    return strcmp(operand, "-") == 0;
}

bool is_folder(const char *operand)
{
    struct stat status;
    return !is_piped(operand) && stat(operand, &status) == 0 && S_ISDIR(status.st_mode);
}

ep_status input_save_piped(ep_error *error)
{
    char bytes[1 << 16];
    EP_TRY(ep_open_scratch(&piped, error));
    for (size_t size; !ferror(piped) && (size = fread(bytes, 1, sizeof bytes, stdin)) > 0;)
        fwrite(bytes, 1, size, piped);
    if (ferror(stdin))
        return ep_fail_io(error, "read", "standard input");
    return !ferror(piped) && fflush(piped) == 0
               ? EP_OK
               : ep_fail_io(error, "write", "a temporary file for standard input");
}

ep_status input_open(input *input, const char *path, image_rules rules, ep_error *error)
{
    *input = (struct input){.path = path, .audience = audience_of(path)};
    if (!is_piped(path))
        input->file = ep_open_regular_stream(path, &input->status);
    else if (fstat(fileno(piped), &input->status) == 0 && lseek(fileno(piped), 0, SEEK_SET) == 0)
        input->file = fdopen(fcntl(fileno(piped), F_DUPFD_CLOEXEC, 0), "rb");
    if (!input->file)
        return ep_fail(error, EP_ERROR_IO, "%s",
                       errno == EMEDIUMTYPE ? "not a regular file; for a pipe, give - as INPUT"
                                            : strerror(errno));
    setvbuf(input->file, input->buffer, _IOFBF, sizeof input->buffer);
    return image_open(&input->image, input->file, rules, error);
}

void input_close(input *input)
{
    image_close(&input->image);
    if (input->file)
        fclose(input->file);
}

int input_count_pages(const char *path)
{
    input input;
    const bool is_open = input_open(&input, path, (image_rules){0}, NULL) == EP_OK;
    const int count = is_open ? input.image.pages.count : 1;
    input_close(&input);
    return count;
}

ep_status input_sum(input *input, ep_error *error)
{
    if (!input->is_summed)
        EP_TRY(note_checksum(input->file, &input->checksum, error));
    input->is_summed = true;
    return EP_OK;
}

ep_status input_check_unchanged(const input *input, ep_error *error)
{
    struct stat now;
    return fstat(fileno(input->file), &now) == 0 && ep_same_content(&now, &input->status)
               ? EP_OK
               : ep_fail(error, EP_ERROR_IO, CHANGED_MEANWHILE);
}

origin input_origin(input *input)
{
    const metadata metadata = input->image.metadata;
    input->image.metadata = (struct metadata){0};
    return (origin){.path = input->path,
                    .audience = input->audience,
                    .checksum = input->checksum,
                    .metadata = metadata,
                    .page = input->image.page,
                    .is_damaged = input->image.damage[0]};
}
