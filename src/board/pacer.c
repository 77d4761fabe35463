#include "board/pacer.h"

#include <math.h>

static const double SENSOR_STEP = 1;
/* Even such a sensor then has a reading between the target and the limit. */
static const double BELOW_LIMIT = 1.5;
/* Far less than a board's time constant, so that one which levels off in time is left alone. */
static const double FORECAST_SECONDS = 2;

/*
 * Frames may take microseconds or seconds, so both gains act on the logarithm of the spacing. They
 * are for each degree by which the forecast exceeds the target.
 */
static const double GAIN = 0.3;
static const double GAIN_PER_SECOND = 0.6;

static const double WARM_WITHIN = 15; /* degrees of the target */
static const double WARM_READING_SECONDS = 0.05;
static const double LONGEST_WAIT = 0.25;
static const double WIDEST_SPACING = 1;

ep_pacer ep_pacer_for(double max_celsius)
{
    return (ep_pacer){
        .target = max_celsius - BELOW_LIMIT, .celsius = NAN, .lagged = NAN, .held_since = NAN};
}

bool ep_pacer_needs_reading(const ep_pacer *pacer, double now)
{
    return pacer->celsius > pacer->target - WARM_WITHIN &&
           now >= pacer->read_at + WARM_READING_SECONDS;
}

/* The board is expected to change by as much as it just has, but one step shows no trend. */
static double forecast(ep_pacer *pacer, double celsius, double elapsed)
{
    if (isnan(pacer->lagged))
        pacer->lagged = celsius;
    pacer->lagged += (celsius - pacer->lagged) * elapsed / (FORECAST_SECONDS + elapsed);
    pacer->celsius = celsius;
    const double change = celsius - pacer->lagged;
    return celsius + copysign(fmax(fabs(change) - SENSOR_STEP, 0), change);
}

static void adjust(ep_pacer *pacer, double excess, double elapsed)
{
    /* A spacing that holds nothing back has no effect, so start from the frames' own pace. */
    if (excess > 0 && pacer->frames > 0 && !pacer->has_held)
        pacer->steady_spacing = fmax(pacer->steady_spacing, elapsed / pacer->frames);
    if (pacer->steady_spacing == 0)
        return;
    const double growth = exp(GAIN_PER_SECOND * excess * fmin(elapsed, FORECAST_SECONDS));
    pacer->steady_spacing = fmin(pacer->steady_spacing * growth, WIDEST_SPACING);
    pacer->spacing = pacer->steady_spacing * exp(GAIN * excess);
}

void ep_pacer_observe(ep_pacer *pacer, double celsius, double now)
{
    const double elapsed = now - pacer->read_at;
    if (!isnan(celsius))
        adjust(pacer, forecast(pacer, celsius, elapsed) - pacer->target, elapsed);
    pacer->read_at = now;
    pacer->frames = 0;
    pacer->has_held = false;
}

bool ep_pacer_admit(ep_pacer *pacer, int frames, double now, double *turn)
{
    const double asked = fmin(pacer->held_since, now);
    const double due = pacer->last_turn + pacer->last_frames * pacer->spacing;
    /* A reading may narrow the spacing during a wait, but cannot undo the wait so far. */
    *turn = fmin(fmax(due, fmax(asked, pacer->read_at)), asked + LONGEST_WAIT);
    pacer->has_held |= *turn > asked;
    if (*turn > now) {
        pacer->held_since = asked;
        return false;
    }
    pacer->paced_seconds += *turn - asked;
    pacer->held_since = NAN;
    /* Not `now`, or every late wake-up would add to the spacing. */
    pacer->last_turn = *turn;
    pacer->last_frames = frames;
    pacer->frames += frames;
    return true;
}
