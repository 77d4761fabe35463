#include "opencl/program_cache.h"

#include <stdlib.h>
#include <string.h>

void ep_cl_cache_init(ep_cl_program_cache *cache)
{
    *cache = (ep_cl_program_cache){0};
    pthread_mutex_init(&cache->mutex, NULL);
}

void ep_cl_cache_destroy(ep_cl_program_cache *cache, const ep_cl_api *api)
{
    for (int i = 0; i < EP_CL_CACHED_PROGRAMS; i++)
        ep_cl_shared_program_release(api, cache->programs[i]);
    pthread_mutex_destroy(&cache->mutex);
}

/* Moves the programs before `vacated` one place back, to make room for this one. */
static void put_first(ep_cl_program_cache *cache, ep_cl_shared_program *program, int vacated)
{
    for (int i = vacated; i > 0; i--)
        cache->programs[i] = cache->programs[i - 1];
    cache->programs[0] = program;
    atomic_fetch_add(&program->references, 1);
}

ep_cl_shared_program *ep_cl_cache_find(ep_cl_program_cache *cache, const char *options)
{
    ep_cl_shared_program *found = NULL;
    pthread_mutex_lock(&cache->mutex);
    for (int i = 0; i < EP_CL_CACHED_PROGRAMS && cache->programs[i] && !found; i++) {
        if (strcmp(cache->programs[i]->options, options) == 0) {
            found = cache->programs[i];
            put_first(cache, found, i);
        }
    }
    pthread_mutex_unlock(&cache->mutex);
    return found;
}

void ep_cl_cache_add(ep_cl_program_cache *cache, const ep_cl_api *api,
                     ep_cl_shared_program *program)
{
    pthread_mutex_lock(&cache->mutex);
    ep_cl_shared_program *oldest = cache->programs[EP_CL_CACHED_PROGRAMS - 1];
    put_first(cache, program, EP_CL_CACHED_PROGRAMS - 1);
    pthread_mutex_unlock(&cache->mutex);
    ep_cl_shared_program_release(api, oldest);
}

void ep_cl_shared_program_release(const ep_cl_api *api, ep_cl_shared_program *program)
{
    if (!program || atomic_fetch_sub(&program->references, 1) != 1)
        return;
    ep_cl_program_release(api, &program->built);
    free(program);
}
