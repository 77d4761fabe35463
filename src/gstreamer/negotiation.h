/* Agrees on caps and buffers with the neighbours, and holds the filter to what was agreed. */
#ifndef EP_GSTREAMER_NEGOTIATION_H
#define EP_GSTREAMER_NEGOTIATION_H

#include "gstreamer/instance.h"

void negotiation_install(GstVideoFilterClass *class);

/* Takes changed properties into `next`, and has the output negotiated again if they bear on it. It
 * fails while a value is out of range. */
bool negotiation_take_changes(GstEdgepipe *self, ep_error *error);

/* Puts `next` in force if the caps allow it, and otherwise asks upstream for other caps. */
void negotiation_settle(GstEdgepipe *self);

/* The filter in force, with the range that the output's caps name if it is to follow them. */
filter negotiation_filter(const GstEdgepipe *self);

#endif
