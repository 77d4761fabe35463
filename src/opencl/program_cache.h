/* The programs that were used last stay built, so that going back to a filter builds nothing. */
#ifndef EP_OPENCL_PROGRAM_CACHE_H
#define EP_OPENCL_PROGRAM_CACHE_H

#include "opencl/build.h"

#include <pthread.h>

enum {
    EP_CL_CACHED_PROGRAMS = 8
};

/* A built program, which filters and the cache hold by reference. */
typedef struct ep_cl_shared_program {
    atomic_int references;
    ep_cl_program built;
    char options[EP_CL_OPTIONS_SIZE];
    bool is_from_binary;
    ep_error no_binary; /* otherwise, why no stored binary could be used */
} ep_cl_shared_program;

typedef struct ep_cl_program_cache {
    pthread_mutex_t mutex;                                 /* never held in a call to the driver */
    ep_cl_shared_program *programs[EP_CL_CACHED_PROGRAMS]; /* the most recently used first */
} ep_cl_program_cache;

void ep_cl_cache_init(ep_cl_program_cache *cache);
void ep_cl_cache_destroy(ep_cl_program_cache *cache, const ep_cl_api *api);

/* A new reference to the program that was built with these options, or NULL. */
ep_cl_shared_program *ep_cl_cache_find(ep_cl_program_cache *cache, const char *options);

/* The cache takes a reference of its own. */
void ep_cl_cache_add(ep_cl_program_cache *cache, const ep_cl_api *api,
                     ep_cl_shared_program *program);

/* NULL is ignored. */
void ep_cl_shared_program_release(const ep_cl_api *api, ep_cl_shared_program *program);

#endif
