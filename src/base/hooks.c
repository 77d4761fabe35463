#include "base/hooks.h"

#include <stdarg.h>
#include <stdio.h>

ep_hooks ep_hooks_of(const ep_params *params)
{
    return (ep_hooks){params->log, params->cancelled, params->user};
}

void ep_log(const ep_hooks *hooks, ep_log_level level, const char *format, ...)
{
    if (!hooks || !hooks->log)
        return;
    char message[sizeof(ep_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    hooks->log(hooks->user, level, message);
}

ep_status ep_check_cancelled(const ep_hooks *hooks, ep_error *error)
{
    if (hooks->cancelled && hooks->cancelled(hooks->user))
        return ep_fail(error, EP_CANCELLED, "cancelled");
    return EP_OK;
}
