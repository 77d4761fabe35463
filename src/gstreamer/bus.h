/* Brings the library's errors, scores and log to the bus. */
#ifndef EP_GSTREAMER_BUS_H
#define EP_GSTREAMER_BUS_H

#include "edgepipe.h"

#include <gst/gst.h>

GST_DEBUG_CATEGORY_EXTERN(edgepipe_debug);
#define GST_CAT_DEFAULT edgepipe_debug

/* Fills in *error, which may be NULL, and returns false. */
bool refuse(ep_error *error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Posts an error, unless a flush or a stop cancelled the call. Returns what upstream is told. */
GstFlowReturn post_failure(GstElement *element, const ep_error *error);

void post_score(GstElement *element, double sharpness, GstClockTime timestamp);

void post_log(GstElement *element, ep_log_level level, const char *message);

#endif
