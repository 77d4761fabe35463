#include "cli/run/folder.h"

#include "image/image.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

static ep_status read_entries(DIR *listing, const kin *wanted, names *entries, ep_error *error)
{
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(listing);
        if (!entry)
            return errno ? ep_fail_io(error, "list", "this folder") : EP_OK;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            (!wanted || kin_includes(wanted, entry->d_name)))
            EP_TRY(names_add(entries, entry->d_name, error));
    }
}

ep_status folder_open(folder *folder, const char *path, const kin *wanted, ep_error *error)
{
    *folder = (struct folder){.path = ep_path_of("%s", path)};
    DIR *listing = opendir(path);
    if (!listing)
        return ep_fail_io(error, "list", "this folder");
    const ep_status status = read_entries(listing, wanted, &folder->entries, error);
    closedir(listing);
    names_sort(&folder->entries, stem_length);
    return status;
}

void folder_close(folder *folder)
{
    names_free(&folder->entries);
}

bool content_is(const char *path, bool (*test)(FILE *))
{
    struct stat status;
    FILE *file = ep_open_regular_stream(path, &status);
    if (!file)
        return false;
    const bool result = test(file);
    fclose(file);
    return result;
}

const char *why_name_is_skipped(const char *name)
{
    static const char *const SYSTEM_FOLDERS[] = {"@eaDir", "#recycle", "$RECYCLE.BIN",
                                                 "System Volume Information", "__MACOSX"};
    for (size_t i = 0; i < EP_COUNT(SYSTEM_FOLDERS); i++)
        if (strcasecmp(name, SYSTEM_FOLDERS[i]) == 0)
            return "a system's thumbnails or waste";
    return name[0] == '.' ? "hidden" : NULL;
}

entry_kind entry_kind_at(const char *path, const char **why)
{
    struct stat status;
    /* An entry that cannot be examined may be an image, so it must fail and not be skipped. */
    if (lstat(path, &status) != 0)
        return ENTRY_IMAGE;
    if (S_ISDIR(status.st_mode))
        return ENTRY_FOLDER;
    if (!S_ISREG(status.st_mode) && stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        *why = S_ISDIR(status.st_mode) ? "a link to a folder" : "not a regular file";
        return ENTRY_OTHER;
    }
    *why = "not an image";
    return image_has_extension(ep_path_name(path)) || content_is(path, image_has_signature)
               ? ENTRY_IMAGE
               : ENTRY_OTHER;
}

entry_kind folder_entry_kind(const folder *folder, const char *name, const char **why)
{
    *why = why_name_is_skipped(name);
    return *why ? ENTRY_OTHER
                : entry_kind_at(ep_path_of("%s/%s", folder->path.text, name).text, why);
}

/* The entry after `at`, or the first if that is NULL, that has the stem of `name`. Or NULL. */
static char **next_with_stem(const folder *folder, const char *name, char **at)
{
    const names *entries = &folder->entries;
    const size_t next =
        at ? (size_t)(at - entries->at) + 1 : names_find(entries, name, stem_length);
    return next < entries->count && names_compare(entries->at[next], name, stem_length) == 0
               ? entries->at + next
               : NULL;
}

/* Whether an entry of this kind has this name or, if `is_other`, another with its stem. */
static bool has_entry(const folder *folder, const char *name, bool is_other, entry_kind kind)
{
    const char *why;
    for (char **at = NULL; (at = next_with_stem(folder, name, at));)
        if ((strcmp(*at, name) != 0) == is_other && folder_entry_kind(folder, *at, &why) == kind)
            return true;
    return false;
}

static bool shares_stem(const folder *folder, const char *name)
{
    return has_entry(folder, name, true, ENTRY_IMAGE);
}

/* scan.p2.jpg would take the output name of scan.tif's second page. */
static bool shares_stem_with_page(const folder *folder, const char *name)
{
    const ep_path stem = ep_path_of("%.*s", (int)stem_length(name), name);
    const bool is_like_page = fnmatch("*.p+([0-9])", stem.text, FNM_EXTMATCH) == 0;
    for (char **at = NULL; is_like_page && (at = next_with_stem(folder, stem.text, at));)
        if (content_is(ep_path_join(folder->path.text, *at).text, image_may_have_pages))
            return true;
    return false;
}

static ep_status add_if_namesake(const folder *folder, const char *name, names *namesakes,
                                 ep_error *error)
{
    const char *why;
    return (shares_stem(folder, name) || shares_stem_with_page(folder, name)) &&
                   folder_entry_kind(folder, name, &why) == ENTRY_IMAGE
               ? names_add(namesakes, name, error)
               : EP_OK;
}

/* The image itself comes last: if it is a copy of another, the old output was the other's. */
ep_status folder_namesakes(const folder *folder, const char *name, names *namesakes,
                           ep_error *error)
{
    for (char **at = NULL; (at = next_with_stem(folder, name, at));)
        if (strcmp(*at, name) != 0)
            EP_TRY(add_if_namesake(folder, *at, namesakes, error));
    const names *entries = &folder->entries;
    const ep_path page = ep_path_of("%.*s.p", (int)stem_length(name), name);
    for (size_t i = names_find(entries, ep_path_of("%s.", page.text).text, stem_length);
         i < entries->count && strncmp(entries->at[i], page.text, strlen(page.text)) == 0; i++)
        EP_TRY(add_if_namesake(folder, entries->at[i], namesakes, error));
    return add_if_namesake(folder, name, namesakes, error);
}

ep_status folder_output_stem(const folder *folder, const char *name, const char *extension,
                             ep_path *stem, ep_error *error)
{
    const bool keeps_extension = shares_stem(folder, name) || shares_stem_with_page(folder, name);
    *stem = ep_path_of("%.*s", (int)(keeps_extension ? strlen(name) : stem_length(name)), name);
    const ep_path output = ep_path_of("%s.%s", stem->text, extension);
    /* If a.png exists, a.jpg is written as a.jpg.png, which a.jpg.gif would want too. */
    if (!keeps_extension && has_entry(folder, stem->text, false, ENTRY_IMAGE) &&
        shares_stem(folder, stem->text))
        return ep_fail(error, EP_ERROR_IO, "its output name %s collides with that of %s",
                       output.text, stem->text);
    if (has_entry(folder, output.text, false, ENTRY_FOLDER))
        return ep_fail(error, EP_ERROR_IO, "its output name %s collides with a folder",
                       output.text);
    return EP_OK;
}
