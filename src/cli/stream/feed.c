/*
 * One thread cannot copy frames out of a file as fast as many cores filter them, so several read
 * side by side. Each takes the next frame's number, and submits only after all earlier frames.
 * Frames are acquired in the order of their numbers, so none waits for memory that a later one
 * holds.
 */
#include "cli/stream/feed.h"

#include "base/threads.h"
#include "base/wait.h"

enum {
    THREADS_PER_READER = 2,
    MAX_READERS = 8,
};

typedef struct feed {
    source *source;
    ep_context *context;

    pthread_mutex_t claiming; /* guards the source's claims, and their count */
    uint64_t claimed;

    ep_monitor monitor; /* guards the rest */
    uint64_t settled;   /* frames that were submitted or given up */
    ep_error end;       /* the error of the earliest frame that failed */
} feed;

typedef struct reader {
    feed *feed;
    pthread_t thread;
    cursor cursor;
    ep_frame *frame;
    uint8_t spare[SOURCE_SPARE_BYTES];
} reader;

static ep_status read_next(reader *reader, ep_error *error)
{
    feed *feed = reader->feed;
    const video_layout *layout = &feed->source->layout;
    const ep_image pooled =
        ep_image_of(layout->filtered_as, layout->width, layout->height, NULL, 0);
    pthread_mutex_lock(&feed->claiming);
    reader->cursor.frame = ++feed->claimed;
    ep_status status =
        ep_acquire_image(feed->context, &pooled, NULL, 0, EP_FOREVER, &reader->frame, error);
    if (status == EP_OK)
        status = source_claim_frame(feed->source, &reader->cursor, error);
    pthread_mutex_unlock(&feed->claiming);
    EP_TRY(status);
    return source_read_frame(feed->source, &reader->cursor, reader->frame, error);
}

/* After one frame has failed, none that follows it is submitted. */
static bool submit_in_turn(const reader *reader, ep_status status, ep_error *error)
{
    feed *feed = reader->feed;
    ep_monitor_enter(&feed->monitor);
    while (feed->settled + 1 != reader->cursor.frame)
        ep_monitor_wait(&feed->monitor);
    if (feed->end.status == EP_OK &&
        (status != EP_OK || ep_submit(feed->context, reader->frame, error) != EP_OK))
        feed->end = *error;
    const bool is_submitted = feed->end.status == EP_OK;
    feed->settled++;
    ep_monitor_notify(&feed->monitor);
    ep_monitor_leave(&feed->monitor);
    return is_submitted;
}

static void *read_frames(void *argument)
{
    reader *reader = argument;
    ep_error error;
    reader->cursor.spare = reader->spare;
    while (submit_in_turn(reader, read_next(reader, &error), &error))
        continue;
    ep_release(reader->feed->context, reader->frame);
    return NULL;
}

static int readers_wanted(const feed *feed)
{
    ep_info info;
    ep_get_info(feed->context, &info);
    return feed->source->is_file ? EP_MIN(info.threads / THREADS_PER_READER, MAX_READERS) : 1;
}

/* This thread reads too, so the stream goes on even if no other can be started. */
void feed_frames(source *source, ep_context *context, ep_error *end)
{
    static reader readers[MAX_READERS]; /* too large for the stack */
    feed feed = {.source = source, .context = context, .claiming = PTHREAD_MUTEX_INITIALIZER};
    ep_monitor_init(&feed.monitor);
    for (int i = 0; i < MAX_READERS; i++)
        readers[i].feed = &feed;

    const int wanted = readers_wanted(&feed);
    int started = 1;
    while (started < wanted &&
           ep_thread_start(&readers[started].thread, read_frames, &readers[started], NULL) == EP_OK)
        started++;
    read_frames(&readers[0]);
    while (--started > 0)
        pthread_join(readers[started].thread, NULL);

    ep_monitor_destroy(&feed.monitor);
    *end = feed.end;
}
