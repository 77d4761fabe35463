#include "pipeline/matching.h"

#include "base/wait.h"
#include "board/lock.h"
#include "options/values.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct ep_listing {
    char *options;
    ep_engine *engine; /* NULL until it is allocated */
    bool is_open;
    EP_LINK_OF(ep_listing) link;
};

static EP_LIST_OF(ep_listing) listings;
static pthread_mutex_t listings_mutex = PTHREAD_MUTEX_INITIALIZER;

static void enter_listings(void)
{
    pthread_mutex_lock(&listings_mutex);
}

static void leave_listings(void)
{
    pthread_mutex_unlock(&listings_mutex);
}

static void forget_in_child(void)
{
    EP_LIST_CLEAR(&listings);
    leave_listings();
}

static void watch_for_forks(void)
{
    pthread_atfork(enter_listings, leave_listings, forget_in_child);
}

/* Everything that an engine keeps or acts on, as text. NULL if memory is short. */
static char *describe_options(const ep_params *params)
{
    char *options = NULL;
    size_t size;
    FILE *stream = open_memstream(&options, &size);
    if (!stream)
        return NULL;
    for (const ep_option *option = ep_options(); option->name; option++)
        if (option->scope == EP_SCOPE_DEVICE)
            fprintf(stream, "%d%s\n", ep_option_is_off(option, params),
                    ep_option_text(option, params).text);
    const bool has_failed = ferror(stream);
    if (fclose(stream) == 0 && !has_failed)
        return options;
    free(options);
    return NULL;
}

static ep_match try_joining_or_listing(ep_listing *own, ep_try_joining *try_joining,
                                       ep_engine **engine)
{
    enter_listings();
    ep_listing *match = listings.first;
    while (match && strcmp(match->options, own->options) != 0)
        match = match->link.next;
    ep_match result = EP_MATCH_SETTLED;
    if (!match)
        EP_LIST_PREPEND(&listings, own, link);
    else if (!match->engine)
        result = EP_MATCH_IS_BUSY;
    else if ((result = try_joining(match->engine, match->is_open)) == EP_MATCH_SETTLED)
        *engine = match->engine;
    leave_listings();
    return result;
}

/* A match that waits for the lock does so for this caller too, whose own timeout then counts. */
static ep_status await_turn(const ep_params *params, ep_listing *own, ep_try_joining *try_joining,
                            ep_engine **engine, ep_error *error)
{
    const ep_hooks hooks = ep_hooks_of(params);
    const double deadline = ep_deadline(params->lock_timeout);
    ep_match result;
    while ((result = try_joining_or_listing(own, try_joining, engine)) != EP_MATCH_SETTLED) {
        if (result == EP_MATCH_AWAITS_LOCK && ep_now() >= deadline)
            return ep_lock_timed_out(params, error);
        EP_TRY(ep_pause(INFINITY, &hooks, error));
    }
    return EP_OK;
}

static void free_listing(ep_listing *listing)
{
    free(listing->options);
    free(listing);
}

ep_status ep_join_or_list(const ep_params *params, ep_try_joining *try_joining, ep_engine **engine,
                          ep_listing **listing, ep_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    *engine = NULL;
    ep_listing *own = calloc(1, sizeof *own);
    if (!own)
        return ep_out_of_memory(error);
    own->options = describe_options(params);
    const ep_status status = own->options ? await_turn(params, own, try_joining, engine, error)
                                          : ep_out_of_memory(error);
    if (status == EP_OK && !*engine)
        *listing = own;
    else
        free_listing(own);
    return status;
}

void ep_listing_publish(ep_listing *listing, ep_engine *engine, bool is_open)
{
    if (!listing)
        return;
    enter_listings();
    listing->engine = engine;
    listing->is_open = is_open;
    leave_listings();
}

void ep_listing_remove(ep_listing *listing)
{
    if (!listing)
        return;
    enter_listings();
    EP_LIST_REMOVE(&listings, listing, link);
    leave_listings();
    free_listing(listing);
}
