#include "base/linkage.h"

#include <link.h>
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

/* The first object is the program, and the walk ends there. */
static int check_for_linker(struct dl_phdr_info *program, size_t size, void *has_linker)
{
    (void)size;
    for (int i = 0; i < program->dlpi_phnum; i++)
        *(bool *)has_linker |= program->dlpi_phdr[i].p_type == PT_INTERP;
    return 1;
}

bool ep_is_static_program(void)
{
    bool has_linker = false;
    dl_iterate_phdr(check_for_linker, &has_linker);
    return !has_linker;
}
