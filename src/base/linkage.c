#include "base/linkage.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* A line reads "START-END permissions offset device inode PATH". */
static bool maps_address(const char *line, uintptr_t address)
{
    char *dash;
    return strtoull(line, &dash, 16) <= address && address < strtoull(dash + 1, NULL, 16);
}

/* Not from dladdr(), which knows nothing in a static program, and may give a relative path. */
ep_path ep_own_file(void)
{
    static const char MAPS[] = "/proc/self/maps";
    ep_path path = {""};
    FILE *maps = fopen(MAPS, "re");
    if (!maps)
        return path;
    char *line = NULL;
    for (size_t size = 0; !path.text[0] && getline(&line, &size, maps) > 0;) {
        const char *name = strchr(line, '/');
        if (name && maps_address(line, (uintptr_t)MAPS))
            path = ep_path_of("%.*s", (int)strcspn(name, "\n"), name);
    }
    free(line);
    fclose(maps);
    return path;
}
