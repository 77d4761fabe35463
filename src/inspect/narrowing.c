#include "inspect/narrowing.h"

#include "cpu/greying.h"

ep_status ep_narrow(const ep_image *deep, ep_window window, uint8_t *to, ptrdiff_t stride,
                    ep_error *error)
{
    uint8_t levels[EP_LEVELS];
    const bool has_window = window.kind != EP_WINDOW_NONE;
    if (has_window)
        EP_TRY(ep_find_levels(deep, window, levels, error));
    ep_grey_plane(deep, has_window ? levels : NULL, (ep_view){.pixels = to, .stride = stride});
    return EP_OK;
}
