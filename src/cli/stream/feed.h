/* Keeps a context supplied with a source's frames, in their order. */
#ifndef EP_CLI_STREAM_FEED_H
#define EP_CLI_STREAM_FEED_H

#include "cli/stream/source.h"

/* Returns when no more can be submitted, with the reason in `end`: EP_END if all were. */
void feed_frames(source *source, ep_context *context, ep_error *end);

#endif
