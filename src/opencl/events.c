#include "opencl/events.h"

#include <stdlib.h>

static ep_status grow(ep_cl_events *events, ep_error *error)
{
    const cl_uint capacity = 2 * events->capacity + 8;
    cl_event *handles = realloc(events->handles, capacity * sizeof(cl_event));
    if (!handles)
        return ep_out_of_memory(error);
    events->handles = handles;
    const char **names = realloc(events->names, capacity * sizeof *names);
    if (!names)
        return ep_out_of_memory(error);
    events->names = names;
    events->capacity = capacity;
    return EP_OK;
}

ep_status ep_cl_events_add(ep_cl_events *events, const char *name, cl_event **event,
                           ep_error *error)
{
    *event = NULL;
    if (!events)
        return EP_OK;
    if (events->count == events->capacity)
        EP_TRY(grow(events, error));
    events->names[events->count] = name;
    *event = &events->handles[events->count++];
    **event = NULL;
    return EP_OK;
}

void ep_cl_events_clear(ep_cl_events *events, const ep_cl_api *api)
{
    for (; events->count > 0; events->count--)
        EP_CL_TIDY(api, clReleaseEvent, events->handles[events->count - 1]);
}

void ep_cl_events_free(ep_cl_events *events, const ep_cl_api *api)
{
    ep_cl_events_clear(events, api);
    free(events->handles);
    free(events->names);
}
