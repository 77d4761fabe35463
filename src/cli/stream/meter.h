/* The count of frames and their recent rate, on a terminal. */
#ifndef EP_CLI_STREAM_METER_H
#define EP_CLI_STREAM_METER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct meter {
    bool is_shown;
    uint64_t frames, frames_drawn;
    double last_drawn;
} meter;

meter meter_start(void);
void meter_step(meter *meter);

#endif
