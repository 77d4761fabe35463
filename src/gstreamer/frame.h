/* One frame's way from the input buffer to the output buffer. */
#ifndef EP_GSTREAMER_FRAME_H
#define EP_GSTREAMER_FRAME_H

#include "gstreamer/device.h"

#include <gst/video/gstvideofilter.h>

/* Uses the device's current filter, and the formats that `video` has negotiated. */
bool frame_filter(device *device, const GstVideoFilter *video, GstBuffer *input, GstBuffer *output,
                  ep_error *error);

bool frame_score(device *device, const GstVideoFilter *video, GstBuffer *input, double *sharpness,
                 ep_error *error);

#endif
