/* How every failure is described and passed up: as a status and an ep_error. */
#ifndef EP_BASE_ERROR_H
#define EP_BASE_ERROR_H

#include "base/common.h"
#include "edgepipe.h"

/* Returns from the calling function unless `call` gives EP_OK. */
#define EP_TRY(call)                                                                               \
    do {                                                                                           \
        const ep_status tried = (call);                                                            \
        if (tried != EP_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

/* Describes a failure in *error, which may be NULL, and evaluates to its status. */
#define ep_fail(error, status, ...)                                                                \
    (ep_describe((error), (status), __VA_ARGS__), (ep_status)(status))
#define ep_out_of_memory(error) ep_fail((error), EP_ERROR_MEMORY, "out of memory")

EP_PRINTF(3) void ep_describe(ep_error *error, ep_status status, const char *format, ...);

/* Hands a failure that was stored in `cause` on to *error. */
ep_status ep_pass_on(ep_error *error, const ep_error *cause);

#endif
