#include "cli/files/note.h"

#include "base/text.h"
#include "inspect/filter.h"

#include <math.h>
#include <string.h>

enum {
    NOTE_FORMAT = 1
};

void note_compose(const options *options, const image_encoder *encoder, char note[NOTE_SIZE])
{
    const ep_params *params = &options->params;
    snprintf(note, NOTE_SIZE, NOTE_MARK " %d: blur=%d sigma=%.15g edges=%s gain=%.15g", NOTE_FORMAT,
             ep_blur_in_force(params), params->sigma, EDGES_NAMES[params->edges],
             rint(256 * params->gain) / 256);
    if (params->threshold >= 0)
        ep_append(note, NOTE_SIZE, " threshold=%d", params->threshold);
    if (params->canny_low >= 0)
        ep_append(note, NOTE_SIZE, " canny=%.15g,%.15g",
                  fmin(params->canny_low, params->canny_high),
                  fmax(params->canny_low, params->canny_high));
    if (options->color)
        ep_append(note, NOTE_SIZE, " color");
    ep_append(note, NOTE_SIZE, " border=%s", BORDER_NAMES[params->border]);
    if (options->background == NO_BACKGROUND)
        ep_append(note, NOTE_SIZE, " background=none");
    else
        ep_append(note, NOTE_SIZE, " background=%d", options->background);
    const window window = options->window;
    if (window_depth(window))
        ep_append(note, NOTE_SIZE, " depth=%d", window_depth(window));
    else if (window.kind == FIXED_WINDOW)
        ep_append(note, NOTE_SIZE, " window=%.17g,%.17g", window.low, window.high);
    else if (window.kind == AUTO_WINDOW)
        ep_append(note, NOTE_SIZE, " window=auto");
    ep_append(note, NOTE_SIZE, " format=%s", encoder->name);
    if (encoder == &JPEG_ENCODER)
        ep_append(note, NOTE_SIZE, " quality=%d", options->settings.quality);
    ep_append(note, NOTE_SIZE,
              encoder == &PNG_ENCODER && options->settings.is_small ? " small." : ".");
}

bool note_is_in(FILE *file, const char *note)
{
    char head[2 * NOTE_SIZE];
    rewind(file);
    const size_t size = fread(head, 1, sizeof head, file);
    return memmem(head, size, note, strlen(note)) != NULL;
}
