/*
 * The events of one frame's commands. All are waited for: after a kernel faults, a driver may still
 * complete the commands behind it, and hand back an earlier frame's pixels.
 */
#ifndef EP_OPENCL_EVENTS_H
#define EP_OPENCL_EVENTS_H

#include "opencl/api.h"

typedef struct ep_cl_events {
    cl_uint count, capacity;
    cl_event *handles;
    const char **names;
} ep_cl_events;

/* Gives the place for the next command's event; NULL if `events` is. */
ep_status ep_cl_events_add(ep_cl_events *events, const char *name, cl_event **event,
                           ep_error *error);

/* Releases the events, and keeps the room for the next frame's. */
void ep_cl_events_clear(ep_cl_events *events, const ep_cl_api *api);

void ep_cl_events_free(ep_cl_events *events, const ep_cl_api *api);

#endif
