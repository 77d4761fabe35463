/* The test driver, as a test reaches it once the library has loaded it. */
#ifndef EP_TESTS_LOADED_DRIVER_H
#define EP_TESTS_LOADED_DRIVER_H

#include "support/test_driver.h"

#include <dlfcn.h>
#include <stdlib.h>

static inline void *driver_symbol(const char *name)
{
    const char *path = getenv("EDGEPIPE_OPENCL_LIBRARY");
    void *symbol = path ? dlsym(dlopen(path, RTLD_NOW), name) : NULL;
    if (!symbol)
        abort();
    return symbol;
}

#define IN_DRIVER(name) (__extension__(__typeof__(name) *) driver_symbol(#name))

static inline const driver_counters *driver(void)
{
    return IN_DRIVER(test_driver_counters)();
}

#endif
