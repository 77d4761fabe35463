/* The element's context in the library, and what it keeps from frame to frame. */
#ifndef EP_GSTREAMER_DEVICE_H
#define EP_GSTREAMER_DEVICE_H

#include "gstreamer/imports.h"
#include "gstreamer/settings.h"

/* The filter's options, and a number that changes whenever they do. */
typedef struct filter {
    ep_params params;
    guint serial;
    bool follows_caps; /* range=auto: `params` say full until negotiation_filter() decides */
} filter;

/* Other threads may use the atomics and device_stats(). The rest is the streaming thread's. */
typedef struct device {
    GstElement *element;
    atomic_bool is_flushing, is_stopping; /* either ends a wait in the library */
    settings *settings;                   /* as they were at the start */
    ep_params params;                     /* made from those */
    filter filter;                        /* the context's */
    ep_context *context; /* NULL before the first frame; changed under the element's lock */
    imports imports;
    atomic_ullong frames;
} device;

/* Copies and checks the settings. It opens nothing, so a change of state never waits. */
bool device_start(device *device, GstElement *element, const settings *settings, ep_error *error);

/* Opens the context if need be, and gives it this filter. */
bool device_prepare(device *device, const filter *filter, ep_error *error);

/* It may be called at any time after the struct was zeroed. */
void device_stop(device *device);

/* The caller holds the element's lock. */
GstStructure *device_stats(const device *device);

#endif
