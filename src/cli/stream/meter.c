#include "cli/stream/meter.h"

#include "base/wait.h"
#include "cli/messages.h"

#include <inttypes.h>
#include <stdio.h>

static const double REDRAW_SECONDS = 0.5;

meter meter_start(void)
{
    return (meter){.is_shown = status_line_is_shown(), .last_drawn = ep_now()};
}

void meter_step(meter *meter)
{
    const double now = ep_now(), elapsed = now - meter->last_drawn;
    meter->frames++;
    if (!meter->is_shown || elapsed < REDRAW_SECONDS)
        return;
    char line[64];
    snprintf(line, sizeof line, "%" PRIu64 " frames  %.1f/s", meter->frames,
             (double)(meter->frames - meter->frames_drawn) / elapsed);
    status_line_show(line);
    meter->frames_drawn = meter->frames;
    meter->last_drawn = now;
}
