/* Which formats go in and out, in each mode, and which output is best. */
#ifndef EP_GSTREAMER_CAPS_H
#define EP_GSTREAMER_CAPS_H

#include "gstreamer/settings.h"

#include <gst/video/video.h>

GstPadTemplate *caps_pad_template(GstPadDirection direction);

/* What the other pad can have while the pad of `direction` has `caps`. */
GstCaps *caps_across(const GstCaps *caps, GstPadDirection direction, mode mode);

/* Fixes one of `choices`, which it takes over. `downstream` is in the next element's own order. */
GstCaps *caps_choose_output(GstCaps *choices, const GstCaps *input, const GstCaps *downstream,
                            const ep_params *filter);

/* Whether the very first colorimetry in the next element's caps is of limited range. */
bool caps_ask_for_limited(const GstCaps *downstream);

bool caps_take_input(GstVideoFormat format, mode mode);
char *caps_list_inputs(mode mode); /* for people to read */
bool caps_formats_suit(GstVideoFormat input, GstVideoFormat output, mode mode);
bool caps_are_dmabuf(const GstCaps *caps);
bool caps_are_compressed(const GstCaps *caps);

/* The library's name for a format that the element takes. */
ep_format caps_layout(GstVideoFormat format);

#endif
