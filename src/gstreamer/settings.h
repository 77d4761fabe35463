/* The element's writable properties, which are the library's options. */
#ifndef EP_GSTREAMER_SETTINGS_H
#define EP_GSTREAMER_SETTINGS_H

#include "edgepipe.h"

#include <glib-object.h>

/* A GValue for each property, by its id less 1. */
typedef GArray settings;

/* Installs the properties with ids from 1 up, and returns the first id that is left. */
guint settings_install(GObjectClass *class);

/* A copy of `from`, or the defaults if that is NULL. Free it with g_array_unref(). */
settings *settings_new(const settings *from);

/* Whether it has changed the filter. */
bool settings_set(settings *settings, guint id, const GValue *value);
void settings_get(const settings *settings, guint id, GValue *value);

/* Whether `range` is at its default, which only the element has. */
bool settings_range_is_auto(const settings *settings);

/*
 * Sets the filter's options in *params, and the others too if asked; it borrows their strings. It
 * fails for a value that is out of range, and does not ask whether they go together.
 */
bool settings_to_params(const settings *settings, bool is_filter_alone, ep_params *params,
                        ep_error *error);

/* Copies the options that ep_set_filter() reads. */
void copy_filter(const ep_params *from, ep_params *to);

/* What a filter makes of a frame. Each but the first keeps the input's caps. */
typedef enum mode {
    MODE_GREY,
    MODE_COLOR,
    MODE_OVERLAY,
    MODE_SCORE,
} mode;

static inline mode mode_of(const ep_params *filter)
{
    return filter->score          ? MODE_SCORE
           : filter->overlay >= 0 ? MODE_OVERLAY
           : filter->color        ? MODE_COLOR
                                  : MODE_GREY;
}

/* Whether it keeps its input's range of levels. Every other filter gives that of `range`. */
static inline bool filter_keeps_levels(const ep_params *filter)
{
    return mode_of(filter) != MODE_GREY ||
           (filter->edges == EP_EDGES_NONE && filter->gain == 1 && filter->threshold < 0);
}

#endif
