#include "cli/run/option_words.h"

#include "base/text.h"
#include "cli/run/image_frames.h"
#include "options/values.h"

static void add_filter(const ep_params *params, char *words, size_t size)
{
    for (const ep_option *option = ep_options(); option->name; option++) {
        if (option->scope != EP_SCOPE_FILTER || ep_option_is_off(option, params))
            continue;
        ep_append(words, size, "%s%s", *words ? " " : "", option->name);
        if (option->kind != EP_OPTION_FLAG)
            ep_append(words, size, "=%s", ep_option_text(option, params).text);
    }
}

void option_words(const options *options, const image_encoder *encoder, char *words, size_t size)
{
    *words = '\0';
    add_filter(&options->params, words, size);
    if (reading_rules(options, encoder).keeps_alpha)
        ep_append(words, size, " background=alpha");
    else if (options->background == NO_BACKGROUND)
        ep_append(words, size, " background=none");
    else
        ep_append(words, size, " background=%d", options->background);
    const region crop = options->crop;
    if (crop.width)
        ep_append(words, size, " crop=%dx%d+%d+%d", crop.width, crop.height, crop.left, crop.top);
    if (options->most_width)
        ep_append(words, size, " resize=%dx%d", options->most_width, options->most_height);
    ep_append(words, size, " format=%s", encoder->name);
    if (encoder == &JPEG_ENCODER)
        ep_append(words, size, " quality=%d", options->settings.quality);
    if (encoder == &PNG_ENCODER && options->settings.is_small)
        ep_append(words, size, " small");
}
