/* A vendor's library as some boards ship it: the loader's first question is never answered. */
#include <unistd.h>

__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *name);

void *clGetExtensionFunctionAddress(const char *name)
{
    (void)name;
    for (;;)
        pause();
}
