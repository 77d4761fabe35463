/*
 * Spaces frames out so that the board stays just below its limit. It is a PI controller of the
 * least time from one frame to the next. It only calculates: the gate gives it the time and the
 * temperature, and does the waiting.
 */
#ifndef EP_BOARD_PACER_H
#define EP_BOARD_PACER_H

#include <stdbool.h>

typedef struct ep_pacer {
    double target;          /* the temperature to hold */
    double celsius, lagged; /* the latest reading, and a mean of those before it; or NaN */
    double read_at;
    int frames;    /* since then */
    bool has_held; /* a frame back, since then */

    double steady_spacing; /* seconds a frame that seem to hold the target; 0 on a cool board */
    double spacing;        /* the same, corrected for the latest reading */

    double last_turn;
    int last_frames;
    double held_since; /* NaN while no frame is held back */
    double paced_seconds;
} ep_pacer;

ep_pacer ep_pacer_for(double max_celsius);

/* Whether the board is so warm that the next reading cannot wait for the end of a batch. */
bool ep_pacer_needs_reading(const ep_pacer *pacer, double now);

/* NaN, for a sensor that has failed, leaves the spacing as it is. */
void ep_pacer_observe(ep_pacer *pacer, double celsius, double now);

/* Counts the frames if they may go now. Otherwise *turn is the time to ask again. */
bool ep_pacer_admit(ep_pacer *pacer, int frames, double now, double *turn);

#endif
