/*
 * Makes refused caps an error on the bus. GStreamer leaves that to upstream, and Rockchip's decoder
 * ignores it: the pipeline would end well, with no frames. The element gets neither those caps nor
 * the buffers after them, so it looks for the pad upstream that is left holding them.
 */
#ifndef EP_GSTREAMER_REFUSAL_H
#define EP_GSTREAMER_REFUSAL_H

#include "gstreamer/instance.h"

/* Says what is wrong with the caps and what to do, once until other caps are taken. */
void refusal_post(GstEdgepipe *self, const GstCaps *caps);

/* Takes an answered accept-caps query. Caps that upstream only asks about are no error. */
void refusal_check_query(GstEdgepipe *self, GstQuery *query);

/* For caps that never came as far as a query, or for which there was no output. */
void refusal_check_at_end(GstEdgepipe *self);

#endif
