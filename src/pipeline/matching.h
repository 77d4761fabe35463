/* The engines that contexts with `share_matching` can find, by the options that opened them. */
#ifndef EP_PIPELINE_MATCHING_H
#define EP_PIPELINE_MATCHING_H

#include "base/error.h"

typedef struct ep_listing ep_listing;
struct ep_engine;

/*
 * Either joins a matching engine and sets *engine, or sets *listing and leaves it to the caller to
 * open one. It waits while another thread is opening or closing a match.
 */
ep_status ep_join_or_list(const ep_params *params, struct ep_engine **engine, ep_listing **listing,
                          ep_error *error);

/* Both ignore a NULL listing. It must be removed before its engine is freed. */
void ep_listing_publish(ep_listing *listing, struct ep_engine *engine, bool is_open);
void ep_listing_remove(ep_listing *listing);

#endif
