/*
 * Whether two names are one place, for files that exist and for those that are yet to be written.
 *
 * Neither spelling nor inode numbers settle that. FAT ignores case, FUSE may number each spelling
 * differently, and a deleted file's number is soon another's. So numbers count only if they are
 * equal at this moment, and names that differ only by case are put to the file system with a hidden
 * probe file. The probe goes beside `written`, since `other` may be read-only, and is removed at
 * once. Where no probe can be made, no output can be made either.
 */
#ifndef EP_CLI_FILES_PLACE_H
#define EP_CLI_FILES_PLACE_H

#include "base/files.h"

/* Whether the names lead, through any symbolic or hard links, to one file or folder. */
bool same_place(const char *written, const char *other);

/* The same, but a symbolic link is not its target, and hard links are one place only if asked. */
bool same_entry(const char *written, const char *other, bool joins_links);

/* Whether two folders are the same, even through two mounts. It may have to write a probe file. */
bool same_folder(const char *written, const char *other);

/*
 * Gives EP_ERROR_ARGUMENT if a file that exists has another name on the disk, as IMG_1 has for
 * img_1 on FAT. The folders on the way count too if asked.
 */
ep_status place_check_spelling(const char *path, bool with_folders, ep_error *error);

/* The absolute path with every link followed, as far as it exists and beyond: realpath -m. */
ep_path place_resolve(const char *path);

/* Adds `text` to `hash`. Texts that differ only by case give the same result. */
uint64_t place_hash(uint64_t hash, const char *text);

#endif
