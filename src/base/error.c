#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void ep_describe(ep_error *error, ep_status status, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
}

ep_status ep_pass_on(ep_error *error, const ep_error *cause)
{
    if (error && cause->status != EP_OK)
        *error = *cause;
    return cause->status;
}

ep_hooks ep_hooks_of(const ep_params *params)
{
    return (ep_hooks){params->log, params->cancelled, params->user};
}

void ep_log(const ep_hooks *hooks, ep_log_level level, const char *format, ...)
{
    if (!hooks->log)
        return;
    char message[sizeof(ep_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    hooks->log(hooks->user, level, message);
}

void ep_append(char *text, size_t size, const char *format, ...)
{
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
}
