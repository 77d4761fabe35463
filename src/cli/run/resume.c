#include "cli/run/resume.h"

#include "base/files.h"
#include "cli/files/note.h"

enum {
    SECOND = 1000000000,       /* in nanoseconds */
    EXFAT_TICK = SECOND / 100, /* also that of FAT's change times, on some kernels */
};

/*
 * The latest moment that a file's modification time can stand for. FAT rounds it down to two
 * seconds, some file systems to one, and exFAT to a hundredth. A round time may also have been set
 * by a program, as tar does, but no program can set the change time: that shows the true precision.
 */
static struct timespec latest_change(const struct stat *file)
{
    struct timespec time = file->st_mtim;
    if (file->st_ctim.tv_nsec % EXFAT_TICK != 0 || time.tv_nsec % EXFAT_TICK != 0)
        return time;
    if (time.tv_nsec == 0)
        return (struct timespec){time.tv_sec | 1, SECOND - 1};
    time.tv_nsec += EXFAT_TICK - 1;
    return time;
}

static bool is_earlier(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec < b.tv_sec : a.tv_nsec < b.tv_nsec;
}

bool is_up_to_date(const char *output, const struct stat *input, const image_encoder *encoder,
                   const char *note)
{
    struct stat status;
    FILE *file = ep_open_regular_stream(output, &status);
    if (!file)
        return false;
    const bool result = !is_earlier(status.st_mtim, latest_change(input)) &&
                        note_is_in(file, note) && encoder->is_whole(file);
    fclose(file);
    return result;
}
