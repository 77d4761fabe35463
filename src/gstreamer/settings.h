/* The element's writable properties, which mirror the command's options. */
#ifndef EP_GSTREAMER_SETTINGS_H
#define EP_GSTREAMER_SETTINGS_H

#include "gstreamer/filter.h"

#include <glib-object.h>

/* It owns its strings, those in `params` too. */
typedef struct settings {
    filter_options filter; /* first, so that an offset tells its properties from the rest */
    char *device;
    int memory_mib;
    ep_params params; /* every other property */
} settings;

/* Installs the properties with ids from 1 up, and returns the first id that is left. */
guint settings_install(GObjectClass *class);

void settings_init(settings *settings);
void settings_copy(settings *to, const settings *from);
void settings_clear(settings *settings);

void settings_set(settings *settings, guint id, const GValue *value);
void settings_get(const settings *settings, guint id, GValue *value);

/* Checks them all. *params borrows the strings. */
bool settings_to_params(const settings *settings, ep_params *params, ep_error *error);

#endif
