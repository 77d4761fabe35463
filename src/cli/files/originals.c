#include "cli/files/originals.h"

#include "base/files.h"
#include "cli/files/note.h"
#include "cli/messages.h"
#include "image/y4m.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    LOCK_WAIT_MILLISECONDS = 1000
};

static const char FOREIGN[] = "was not made by edgepipe", UNREADABLE[] = "cannot be read";

/* Whether this is what a power cut can leave of an output: a header that ends before its note. */
static bool is_cut_off_output(FILE *file, off_t size)
{
    if (size > NOTE_SIZE || PNG_ENCODER.is_whole(file) || JPEG_ENCODER.is_whole(file))
        return false;
    image_reader image;
    ep_error error;
    rewind(file);
    const bool is_cut = image_open(&image, file, (image_rules){0}, &error) == EP_ERROR_IO;
    const bool is_of_an_output_format = image.format && image_encoder_named(image.format);
    image_close(&image);
    return is_cut && is_of_an_output_format;
}

/* Cameras' raw files and a few others, whose signatures edgepipe does not know. */
static bool is_named_like_other_image(const char *path)
{
    static const char PATTERN[] =
        "*.@(cr3|crw|mrw|orf|raf|rw2|rwl|x3f|jxl|j2k|pam|pfm|tga|exr|hdr|psd|xcf|qoi|ico|pcx|svg)";
    return fnmatch(PATTERN, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static bool holds_original(const char *path, FILE *file, off_t size)
{
    if (image_has_signature(file))
        return !note_is_in(file, NOTE_MARK) && !is_cut_off_output(file, size);
    char line[Y4M_LINE_SIZE];
    if (fgets(line, sizeof line, file) && strncmp(line, Y4M_MAGIC, strlen(Y4M_MAGIC)) == 0)
        return !y4m_has_own_tag(line);
    return is_named_like_other_image(path);
}

/* Sets *why to the reason for keeping the file, or to NULL if there is none. */
static ep_status examine(const char *path, const char **why, ep_error *error)
{
    struct stat status;
    FILE *file = ep_open_regular_stream(path, &status);
    if (!file) {
        *why = errno == EACCES ? UNREADABLE : NULL;
        return errno == EACCES || errno == ENOENT ? EP_OK : ep_fail_io(error, "examine", path);
    }
    *why = holds_original(path, file, status.st_size) ? FOREIGN : ferror(file) ? UNREADABLE : NULL;
    fclose(file);
    return EP_OK;
}

bool is_original(const char *path)
{
    const char *why;
    return examine(path, &why, NULL) == EP_OK && why == FOREIGN;
}

/* An empty file reserves the name, since not every file system has RENAME_NOREPLACE. */
static ep_status reserve_backup_name(const char *path, ep_path *backup, ep_error *error)
{
    for (unsigned number = 0;; number++) {
        *backup = number ? ep_path_of("%s.~%u~", path, number) : ep_path_of("%s~", path);
        const int file = open(backup->text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (file >= 0) {
            close(file);
            return EP_OK;
        }
        if (errno != EEXIST)
            return ep_fail_io(error, "make a backup of", path);
    }
}

static ep_status back_up(const char *path, const char *why, ep_path *kept, ep_error *error)
{
    ep_path backup;
    EP_TRY(reserve_backup_name(path, &backup, error));
    if (rename(path, backup.text) != 0) {
        const ep_status status =
            errno == ENOENT ? EP_OK : ep_fail_io(error, "make a backup of", path);
        unlink(backup.text);
        return status;
    }
    *kept = backup;
    say(QUIET, "warning: %s %s, so it is kept as %s (--overwrite would replace it)", path, why,
        backup.text);
    return EP_OK;
}

/*
 * Locks an original, so that of two runs that want its name, the second does not back up the first
 * one's output. Such a backup would do no harm, so the wait for the lock is short. Gives the
 * descriptor to close afterwards, or -1.
 */
static int lock_original(const char *path)
{
    struct stat status;
    const int file = ep_open_regular(path, 0, &status);
    for (int waited = 0; file >= 0 && waited < LOCK_WAIT_MILLISECONDS; waited++) {
        if (flock(file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            break;
        usleep(1000);
    }
    return file;
}

ep_status set_original_aside(const char *path, ep_path *kept, ep_error *error)
{
    struct stat status;
    const char *why = NULL;
    kept->text[0] = '\0';
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0)
        EP_TRY(examine(path, &why, error));
    if (!why)
        return EP_OK;
    const int lock = lock_original(path);
    ep_status result = examine(path, &why, error);
    if (result == EP_OK && why)
        result = back_up(path, why, kept, error);
    if (lock >= 0)
        close(lock);
    return result;
}
