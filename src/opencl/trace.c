#include "opencl/trace.h"

#include <stdlib.h>

static ep_status grow(ep_cl_trace *trace, ep_error *error)
{
    const cl_uint capacity = 2 * trace->capacity + 8;
    cl_event *events = realloc(trace->events, capacity * sizeof(cl_event));
    if (!events)
        return ep_out_of_memory(error);
    trace->events = events;
    const char **names = realloc(trace->names, capacity * sizeof *names);
    if (!names)
        return ep_out_of_memory(error);
    trace->names = names;
    trace->capacity = capacity;
    return EP_OK;
}

ep_status ep_cl_trace_add(ep_cl_trace *trace, const char *name, cl_event **event, ep_error *error)
{
    *event = NULL;
    if (!trace)
        return EP_OK;
    if (trace->count == trace->capacity)
        EP_TRY(grow(trace, error));
    trace->names[trace->count] = name;
    *event = &trace->events[trace->count++];
    **event = NULL;
    return EP_OK;
}

void ep_cl_trace_clear(ep_cl_trace *trace, const ep_cl_api *api, const ep_hooks *hooks)
{
    for (; trace->count > 0; trace->count--)
        EP_CL_TIDY(api, hooks, clReleaseEvent, trace->events[trace->count - 1]);
}

void ep_cl_trace_free(ep_cl_trace *trace, const ep_cl_api *api, const ep_hooks *hooks)
{
    ep_cl_trace_clear(trace, api, hooks);
    free(trace->events);
    free(trace->names);
}
