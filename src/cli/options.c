/* The options that are the command's alone. Those of the library are in options/table.c. */
#include "cli/options.h"

#include "base/text.h"
#include "options/values.h"

#include <argz.h>
#include <limits.h>
#include <string.h>

static bool parse_glob(const ep_option *option, const char *text, void *base)
{
    globs *globs = (void *)((char *)base + option->offset);
    return *text && argz_add(&globs->argz, &globs->size, text) == 0;
}

static bool parse_count(const ep_option *option, const char *text, void *base)
{
    double count;
    if (!ep_option_parse_numbers(option, text, 0, &count, 1))
        return false;
    *(uint64_t *)((char *)base + option->offset) = (uint64_t)count;
    return true;
}

static bool parse_background(const ep_option *option, const char *text, void *base)
{
    ((options *)base)->background = NO_BACKGROUND;
    return strcasecmp(text, "none") == 0 || ep_option_parse(option, text, base);
}

static bool parse_encoder(const ep_option *option, const char *text, void *base)
{
    (void)option;
    return (((options *)base)->encoder = image_encoder_named(text)) != NULL;
}

static bool parse_pixels(const ep_option *option, const char *text, void *base)
{
    (void)option;
    return (((options *)base)->video.format = pixel_format_named(text)) != NULL;
}

static bool parse_sides(const ep_option *option, const char *text, double sides[2])
{
    return ep_option_parse_numbers(option, text, strchr(text, 'X') ? 'X' : 'x', sides, 2);
}

static bool parse_size(const ep_option *option, const char *text, void *base)
{
    double sides[2];
    if (!parse_sides(option, text, sides))
        return false;
    ((options *)base)->video.width = (int)sides[0];
    ((options *)base)->video.height = (int)sides[1];
    return sides[0] * sides[1] <= EP_MAX_PIXELS;
}

static bool parse_resize(const ep_option *option, const char *text, void *base)
{
    double sides[2];
    if (ep_option_parse_numbers(option, text, 0, sides, 1))
        sides[1] = sides[0];
    else if (!parse_sides(option, text, sides))
        return false;
    ((options *)base)->most_width = (int)sides[0];
    ((options *)base)->most_height = (int)sides[1];
    return true;
}

static bool parse_crop(const ep_option *option, const char *text, void *base)
{
    char size[32];
    double sides[2], corner[2];
    const size_t length = strcspn(text, "+");
    snprintf(size, sizeof size, "%.*s", (int)length, text);
    if (!text[length] || length >= sizeof size || !parse_sides(option, size, sides) ||
        !ep_option_parse_numbers(option, text + length + 1, '+', corner, 2))
        return false;
    ((options *)base)->crop =
        (region){(int)corner[0], (int)corner[1], (int)sides[0], (int)sides[1]};
    return sides[0] * sides[1] > 0 &&
           EP_MAX(corner[0] + sides[0], corner[1] + sides[1]) <= EP_MAX_SIDE;
}

#define ALL (RUN | SCORE | STREAM | BENCH | PRECOMPILE | TUNE | DOCTOR)
#define AT(kind_, field) .kind = EP_OPTION_##kind_, .offset = offsetof(options, field)
#define RANGE(lowest_, highest_) .lowest = (lowest_), .highest = (highest_)
#define FILES "Files:"
#define RAW "Raw frames (without --size, the input is Y4M):"
#define MEASURING "Measuring:"
#define OUTPUT "Output:"

/* clang-format off */
const command_option COMMAND_OPTIONS[] = {
    {RUN | SCORE | BENCH, 0, parse_crop,
     {"crop", "only this part of the upright picture: 1x1 or more, within 32768 a side [all]",
      FILES, .values = "WxH+X+Y", AT(INTEGER, crop), RANGE(0, EP_MAX_SIDE)}},
    {RUN | SCORE | BENCH, 0, parse_resize,
     {"resize", "shrink to fit this box of 1 to 32768 a side, keeping the shape; N is NxN [off]",
      FILES, .values = "WxH|N", AT(INTEGER, most_width), RANGE(1, EP_MAX_SIDE)}},
    {RUN | BENCH, 0, parse_encoder,
     {"format", "of the outputs [png; for one file, OUTPUT's extension]",
      FILES, .values = "png|jpeg|pgm|ppm"}},
    {RUN | BENCH, 0, ep_option_parse,
     {"quality", "of JPEG output: 1 to 100 [95]",
      FILES, .values = "Q", AT(INTEGER, settings.quality), RANGE(1, 100)}},
    {RUN | BENCH, 0, ep_option_parse,
     {"small", "smaller PNG files, written more slowly", FILES, AT(FLAG, settings.is_small)}},
    {RUN | SCORE | BENCH, 0, parse_background,
     {"background", "grey under transparency: 0 to 255, or none to drop it [128; with --color, "
      "PNG keeps alpha]", FILES, .values = "B|none", AT(INTEGER, background), RANGE(0, 255)}},
    {RUN | SCORE | BENCH, 0, ep_option_parse,
     {"page", "only this page or channel, from 1, under the plain name [all]",
      FILES, .values = "N", AT(INTEGER, page), RANGE(1, INT_MAX)}},
    {RUN | SCORE | BENCH, 0, ep_option_parse,
     {"lenient", "filter what can be read of a damaged image, with a warning",
      FILES, AT(FLAG, lenient)}},
    {RUN, 0, ep_option_parse,
     {"resume", "skip outputs that are intact, and of the same input and options",
      FILES, AT(FLAG, resume)}},
    {RUN | SCORE | BENCH, 0, parse_glob,
     {"exclude", "skip files and folders with such a name; it may be repeated",
      FILES, .values = "GLOB", AT(WORD, excluded)}},
    {RUN | SCORE, 0, ep_option_parse,
     {"files-from", "only these names, relative to INPUT or absolute; - is standard input, and a "
      "pipe's names are done as they arrive",
      FILES, .values = "LIST", AT(PATH, files_from)}},
    {RUN | SCORE, 0, ep_option_parse,
     {"null", "names in the list end in NUL, not in a newline", FILES, AT(FLAG, null)}},

    {STREAM, 0, parse_size,
     {"size", "the picture: up to 32768 a side and 2^28 pixels",
      RAW, .values = "WxH", RANGE(1, EP_MAX_SIDE)}},
    {STREAM, 0, parse_pixels,
     /* As values, these would make a line that is too long for argp, which cuts it. */
     {"pixel-format", "gray, nv12, nv21, nv16, nv24, yuv420p, yuyv, uyvy, rgb24, bgr24, rgba, "
      "bgra, gray16le, p010, nv15, or ffmpeg's, GStreamer's or V4L2's name for one [gray]",
      RAW, .values = "FORMAT"}},
    {STREAM, 0, parse_count,
     {"stride", "from one row to the next, up to 2^20 [no padding]",
      RAW, .values = "BYTES", AT(INTEGER, video.stride), RANGE(1, 1 << 20)}},
    {STREAM, 0, parse_count,
     {"rows", "in the first plane, with its padding, up to 2^20 [the height]",
      RAW, .values = "N", AT(INTEGER, video.rows), RANGE(1, 1 << 20)}},
    {STREAM, 0, parse_count,
     {"frame-bytes", "from one frame to the next [what the rest implies]",
      RAW, .values = "N", AT(INTEGER, video.frame_bytes), RANGE(1, 1e13)}},

    {DOCTOR, 0, ep_option_parse,
     {"full", "also try every claim of the manual, in under five minutes, and store the choice "
      "for --device auto", MEASURING, AT(FLAG, full)}},
    {DOCTOR, 0, ep_option_parse,
     {"seconds", "of sustained load, from 0.001; under 60, the other measurements shrink with it "
      "[60]",
      MEASURING, .values = "S", AT(REAL, seconds), RANGE(0.001, 3.2e7)}},
    {BENCH | TUNE | DOCTOR, 0, parse_size,
     {"size", "of the frames: up to 32768 a side and 2^28 pixels [1920x1080]",
      MEASURING, .values = "WxH", RANGE(1, EP_MAX_SIDE)}},
    {BENCH, 0, ep_option_parse,
     {"frames", "in each measurement, 1 or more [half a second's worth]",
      MEASURING, .values = "N", AT(INTEGER, frames), RANGE(1, INT_MAX)}},
    {BENCH, 0, ep_option_parse,
     {"seconds", "sustain the host measurement this long, and show its rate over time [off]",
      MEASURING, .values = "S", AT(REAL, seconds), RANGE(0.001, 3.2e7)}},
    {BENCH, 0, ep_option_parse,
     {"compare", "set this run beside a saved report",
      MEASURING, .values = "FILE", AT(PATH, compare)}},

    {RUN | STREAM, 'o', ep_option_parse,
     {"output", "where to write; every other argument is then an input",
      OUTPUT, .values = "OUTPUT", AT(PATH, output)}},
    {SCORE, 0, ep_option_parse,
     {"json", "lines of JSON, with input, width, height and sharpness", OUTPUT, AT(FLAG, json)}},
    {ALL, 0, ep_option_parse,
     {"report", "write a JSON report; - is standard output",
      OUTPUT, .values = "FILE", AT(PATH, report)}},
    {RUN, 0, ep_option_parse,
     {"events", "append a line of JSON as each input ends; - is standard output",
      OUTPUT, .values = "FILE", AT(PATH, events)}},
    {ALL, 0, ep_option_parse,
     {"overwrite", "also replace files that edgepipe did not make, or that were edited",
      OUTPUT, AT(FLAG, writing.overwrites)}},
    {RUN | STREAM, 0, ep_option_parse,
     {"sync", "put each output on the disk before it gets its name",
      OUTPUT, AT(FLAG, writing.syncs)}},
    {ALL, 'q', ep_option_parse, {"quiet", "only errors and warnings", OUTPUT, AT(FLAG, quiet)}},
    {ALL, 'v', ep_option_parse, {"verbose", "say more of what happens", OUTPUT, AT(FLAG, verbose)}},
    {0},
};
/* clang-format on */

ep_path with_dashes(const char *message)
{
    ep_path words = ep_path_of("%s", message), dashed = {""};
    for (char *rest = words.text, *word; (word = strsep(&rest, " "));) {
        const bool is_option =
            ep_option_named(ep_path_of("%.*s", (int)strcspn(word, ","), word).text);
        ep_append(dashed.text, sizeof dashed.text, "%s%s%s", is_option ? "--" : "", word,
                  rest ? " " : "");
    }
    return dashed;
}

bool is_blur_alone(const ep_params *params)
{
    return params->edges == EP_EDGES_NONE && params->gain == 1 && params->threshold < 0;
}
