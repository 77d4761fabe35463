#include "cli/files/occupant.h"

#include "cli/files/place.h"
#include "image/own_image.h"
#include "image/y4m.h"

#include <jansson.h>
#include <string.h>

#define REPORT_START "{\n  \"frames\": {\n    \"done\": "

static bool is_own_video_or_report(FILE *file)
{
    char start[Y4M_LINE_SIZE + 1] = "";
    rewind(file);
    if (fread(start, 1, Y4M_LINE_SIZE, file) && strncmp(start, Y4M_MAGIC, strlen(Y4M_MAGIC)) == 0)
        return y4m_has_own_tag(start);
    rewind(file);
    /* Reports that were appended to one file are no single document. */
    json_t *report =
        strncmp(start, REPORT_START, strlen(REPORT_START)) == 0 ? json_loadf(file, 0, NULL) : NULL;
    const bool is_report = json_object_get(report, "pool") != NULL;
    json_decref(report);
    return is_report;
}

static ep_status refuse(const char *path, const char *why, ep_error *error)
{
    return ep_fail(error, EP_ERROR_ARGUMENT, "%s %s; --overwrite replaces it", path, why);
}

static ep_status check_content(const occupant *found, FILE *file, const char *path, ep_error *error)
{
    const int version = found->note.version;
    const integrity state = version == NOTE_VERSION ? note_verify(file) : FILE_CHANGED;
    if (version == 1 || state == FILE_INTACT || state == FILE_HOLED)
        return EP_OK;
    /* A power cut can leave an output that ends before its note. */
    bool is_damaged = false;
    if (version == NOTE_VERSION ||
        (found->status.st_size < NOTE_IS_KNOWN_BY && own_image_encoder(file)))
        EP_TRY(own_image_is_damaged(file, state == FILE_SHORTER, &is_damaged, error));
    if (is_damaged || file_is_blank(file) || is_own_video_or_report(file))
        return EP_OK;
    return refuse(path,
                  version == NOTE_VERSION ? "was changed after edgepipe wrote it"
                                          : "is there, and bears no mark of edgepipe's",
                  error);
}

ep_status occupant_check(occupant *found, const char *path, bool overwrites, const note *coming,
                         ep_error *error)
{
    *found = (occupant){0};
    if (lstat(path, &found->status) != 0 || S_ISLNK(found->status.st_mode))
        return EP_OK;
    if (!S_ISREG(found->status.st_mode))
        return ep_fail(error, EP_ERROR_ARGUMENT, "%s is there, and is not a regular file", path);
    FILE *file = ep_open_regular_stream(path, &(struct stat){0});
    if (file && own_image_encoder(file))
        found->note = note_read(file);
    found->is_of_other_input =
        coming && found->note.version == NOTE_VERSION && found->note.input != coming->input;
    ep_status status = place_check_spelling(path, found->is_of_other_input, error);
    if (status == EP_OK && !overwrites)
        status =
            file ? check_content(found, file, path, error) : refuse(path, "cannot be read", error);
    if (file)
        fclose(file);
    return status;
}

bool occupant_is_unchanged(const occupant *found, const char *path)
{
    struct stat now = {0};
    lstat(path, &now);
    return !now.st_mode == !found->status.st_mode && now.st_ino == found->status.st_ino &&
           ep_same_content(&now, &found->status);
}
