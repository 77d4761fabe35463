#include "cli/run/option_words.h"

#include "base/text.h"
#include "cli/run/image_frames.h"
#include "inspect/filter_facts.h"

#include <math.h>

void option_words(const options *options, const image_encoder *encoder, char *words, size_t size)
{
    const ep_params *params = &options->params;
    snprintf(words, size, "blur=%d sigma=%.15g edges=%s gain=%.15g", ep_blur_in_force(params),
             params->sigma, EDGES_NAMES[params->edges], rint(256 * params->gain) / 256);
    if (params->threshold >= 0)
        ep_append(words, size, " threshold=%d", params->threshold);
    if (params->canny_low >= 0)
        ep_append(words, size, " canny=%.15g,%.15g", fmin(params->canny_low, params->canny_high),
                  fmax(params->canny_low, params->canny_high));
    if (options->color)
        ep_append(words, size, " color");
    ep_append(words, size, " border=%s", BORDER_NAMES[params->border]);
    if (reading_rules(options, encoder).keeps_alpha)
        ep_append(words, size, " background=alpha");
    else if (options->background == NO_BACKGROUND)
        ep_append(words, size, " background=none");
    else
        ep_append(words, size, " background=%d", options->background);
    const window window = options->window;
    if (window_depth(window))
        ep_append(words, size, " depth=%d", window_depth(window));
    else if (window.kind == FIXED_WINDOW)
        ep_append(words, size, " window=%.17g,%.17g", window.low, window.high);
    else if (window.kind == AUTO_WINDOW)
        ep_append(words, size, " window=auto");
    ep_append(words, size, " format=%s", encoder->name);
    if (encoder == &JPEG_ENCODER)
        ep_append(words, size, " quality=%d", options->settings.quality);
    if (encoder == &PNG_ENCODER && options->settings.is_small)
        ep_append(words, size, " small");
}
