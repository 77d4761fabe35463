#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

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
