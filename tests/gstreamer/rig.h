/* The installed element in a GstHarness, with frames of noise and the reference to check them. */
#ifndef EP_TESTS_GSTREAMER_RIG_H
#define EP_TESTS_GSTREAMER_RIG_H

#include "support/contexts.h"

#include <gst/check/gstharness.h>
#include <gst/video/video.h>

#define VIDEO(format, size) "video/x-raw,framerate=30/1,format=" format "," size
#define SMALL "width=70,height=38"

typedef struct rig {
    GstHarness *harness;
    GstElement *element;
    GstBus *bus;
    GstVideoInfo input; /* as the caps say */
    GstVideoInfo whole; /* of the frames that are pushed, before any crop */
    ep_params expected; /* the filter that the outputs are held to */
    bool expects_color;
} rig;

/* Runs on the CPU, away from the real board, unless `properties` say otherwise. */
rig rig_start(const char *properties, const char *input_caps, const char *output_caps);
void rig_stop(rig *rig);
void rig_set_input(rig *rig, const char *caps);
void rig_restart_stream(rig *rig);

/* Answers the element's allocation query with a pool whose rows and planes are padded. */
GstBufferPool *rig_offer_pool(rig *rig, GstAllocator *allocator);

/* A layout with these many more pixels in each row, and more rows in each plane. */
GstVideoInfo padded(const GstVideoInfo *info, guint right, guint bottom);
GstBuffer *noise_buffer(const GstVideoInfo *layout, GstAllocator *allocator);
void add_video_meta(GstBuffer *buffer, const GstVideoInfo *layout);

void assert_filtered(const rig *rig, GstBuffer *input, GstBuffer *output);

/* Pushes the buffer, which it takes over, and checks and returns what comes out. */
GstBuffer *rig_filter(rig *rig, GstBuffer *input);
void rig_check(rig *rig, GstBuffer *input);
void rig_check_noise(rig *rig);

/* Pushes the buffer, which it takes over and which must pass through, and gives its score. */
double rig_score(rig *rig, GstBuffer *input);

GstVideoInfo rig_output(const rig *rig);
guint64 rig_count(const rig *rig, const char *name);

/* Waits for a message of this type, whose text must contain `words`. */
void assert_message(const rig *rig, GstMessageType type, const char *words);
void assert_no_message(const rig *rig, GstMessageType types);

#endif
