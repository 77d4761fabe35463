/* The engines that contexts with `share_matching` can find, by the options that opened them. */
#ifndef EP_PIPELINE_MATCHING_H
#define EP_PIPELINE_MATCHING_H

#include "base/error.h"

typedef struct ep_listing ep_listing;
typedef struct ep_engine ep_engine;

typedef enum ep_match {
    EP_MATCH_SETTLED, /* joined, or listed */
    EP_MATCH_IS_BUSY,
    EP_MATCH_AWAITS_LOCK,
} ep_match;

/* Runs under the listings' mutex, which keeps the engine from being freed. */
typedef ep_match ep_try_joining(ep_engine *engine, bool is_open);

/*
 * Either joins a matching engine and sets *engine, or sets *listing and leaves it to the caller to
 * open one. It waits while another thread is opening or closing a match.
 */
ep_status ep_join_or_list(const ep_params *params, ep_try_joining *try_joining, ep_engine **engine,
                          ep_listing **listing, ep_error *error);

/* Both ignore a NULL listing. It must be removed before its engine is freed. */
void ep_listing_publish(ep_listing *listing, ep_engine *engine, bool is_open);
void ep_listing_remove(ep_listing *listing);

#endif
