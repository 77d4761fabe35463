/* The folders that hold kernel binaries, tuning results and timings. */
#ifndef EP_OPENCL_STORE_H
#define EP_OPENCL_STORE_H

#include "base/files.h"
#include "opencl/store_format.h"

typedef enum ep_cl_place {
    EP_PLACE_GIVEN,
    EP_PLACE_INSTALLED,
    EP_PLACE_CACHE,
    EP_PLACE_COUNT,
} ep_cl_place;

typedef struct ep_cl_store {
    ep_path folders[EP_PLACE_COUNT]; /* in the order of search; empty where there is none */
    uid_t library_owner; /* who could change the code anyway, and so may supply binaries */
} ep_cl_store;

void ep_cl_store_init(ep_cl_store *store, const ep_params *params);

/* Tries a file's bytes. EP_ERROR_IO says why they won't do; any other failure ends the search. */
typedef ep_status ep_cl_try_file(void *user, const void *bytes, size_t size, ep_error *error);

/*
 * Offers each trustworthy file in `place` that is named for the identity's device and options, or
 * for any if `identity` is NULL, until one fits. If none does, this gives EP_ERROR_IO and adds to
 * `reason`, unless that is NULL, what was wrong with those that there were.
 */
ep_status ep_cl_store_search(const ep_cl_store *store, ep_cl_place place,
                             const ep_cl_identity *identity, const ep_cl_file_kind *kind,
                             ep_cl_try_file *try_file, void *user, ep_error *reason,
                             ep_error *error);

/* Saves a file in `folder`, which is created, or in the cache if it is NULL. */
ep_status ep_cl_store_save(const ep_cl_store *store, const char *folder,
                           const ep_cl_identity *identity, const ep_cl_file_kind *kind,
                           const void *contents, ep_path *saved, ep_error *error);

/* Removes the binaries that were used longest ago, until the cache is within its bound. */
void ep_cl_store_trim_cache(const ep_cl_store *store);

#endif
