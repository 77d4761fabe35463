/*
 * The events of one frame's commands. All are waited for: after a kernel faults, a driver may still
 * complete the commands behind it, and hand back an earlier frame's pixels.
 */
#ifndef EP_OPENCL_TRACE_H
#define EP_OPENCL_TRACE_H

#include "opencl/api.h"

typedef struct ep_cl_trace {
    cl_uint count, capacity;
    cl_event *events;
    const char **names;
} ep_cl_trace;

/* Gives the place for the next command's event; NULL if `trace` is. */
ep_status ep_cl_trace_add(ep_cl_trace *trace, const char *name, cl_event **event, ep_error *error);

/* Releases the events, and keeps the room for the next frame's. */
void ep_cl_trace_clear(ep_cl_trace *trace, const ep_cl_api *api, const ep_hooks *hooks);

void ep_cl_trace_free(ep_cl_trace *trace, const ep_cl_api *api, const ep_hooks *hooks);

#endif
