/* What lies downstream of a pad, on any branch and in any bin. No query tells either of these. */
#ifndef EP_GSTREAMER_DOWNSTREAM_H
#define EP_GSTREAMER_DOWNSTREAM_H

#include <gst/gst.h>
#include <stdbool.h>

/* A muxer that has caps ends the stream if they change, even in colorimetry alone. */
bool downstream_holds_caps(GstPad *source);

/* Many video encoders leave the range out of their stream, and players then take it as limited. */
bool downstream_encodes_video(GstPad *source);

#endif
