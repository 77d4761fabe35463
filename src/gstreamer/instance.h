/*
 * The element's state. A change of the filter passes through four copies, because properties are
 * set one at a time and from any thread, and because another mode may need other caps first:
 *
 *     settings -> requested -> next -> in_force
 */
#ifndef EP_GSTREAMER_INSTANCE_H
#define EP_GSTREAMER_INSTANCE_H

#include "gstreamer/device.h"

#include <gst/video/gstvideofilter.h>

typedef struct GstEdgepipe {
    GstVideoFilter video;

    /* Under the object's lock. */
    settings *settings;
    filter requested; /* the last of the settings whose values went together */
    bool has_changes; /* since the streaming thread last looked */
    bool has_refused; /* caps, since the last that it took */

    /* Written by the streaming thread under that lock. */
    filter in_force; /* the last of `next` that the caps allowed */
    bool has_caps;

    /* The streaming thread's. */
    filter next; /* `requested`, held still during a frame or a negotiation */
    bool awaits_caps;
    device device;
} GstEdgepipe;

typedef struct GstEdgepipeClass {
    GstVideoFilterClass video;
} GstEdgepipeClass;

GType gst_edgepipe_get_type(void);

#endif
