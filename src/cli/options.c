#include "cli/options.h"

#include "cli/messages.h"

#include <argp.h>
#include <argz.h>
#include <errno.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const EDGES_NAMES[] = {"l1", "l2", "x", "y", "none", NULL};
const char *const BORDER_NAMES[] = {"reflect101", "replicate", NULL};
static const char *const DEVICE_NAMES[] = {"auto", "gpu", "opencl", "cpu", NULL};

typedef struct option_spec option_spec;

/* Stores the value in `field`, or returns false if it is not one of those in the option's help. */
typedef bool value_parser(const option_spec *spec, const char *text, void *field);

struct option_spec {
    unsigned commands;
    const char *name, *value, *help; /* a heading has only its help */
    value_parser *parse;
    size_t offset;
    double lowest, highest;
};

static bool parse_flag(const option_spec *spec, const char *text, void *field)
{
    (void)spec, (void)text;
    return *(bool *)field = true;
}

static bool parse_text(const option_spec *spec, const char *text, void *field)
{
    (void)spec;
    *(const char **)field = text;
    return *text;
}

static bool parse_glob(const option_spec *spec, const char *text, void *field)
{
    (void)spec;
    globs *globs = field;
    return *text && argz_add(&globs->argz, &globs->size, text) == 0;
}

static bool parse_real(const option_spec *spec, const char *text, void *field)
{
    char *end;
    double value = strtod(text, &end);
    if (end != text && *end == '/')
        value /= strtod(end + 1, &end);
    *(double *)field = value;
    return end != text && !*end && value >= spec->lowest && value <= spec->highest;
}

static bool parse_count(const option_spec *spec, const char *text, void *field)
{
    char *end;
    const long long value = strtoll(text, &end, 10);
    *(uint64_t *)field = (uint64_t)value;
    return end != text && !*end && (double)value >= spec->lowest && (double)value <= spec->highest;
}

static bool parse_int(const option_spec *spec, const char *text, void *field)
{
    uint64_t value;
    const bool is_valid = parse_count(spec, text, &value);
    *(int *)field = (int)value;
    return is_valid;
}

static bool parse_mib(const option_spec *spec, const char *text, void *field)
{
    const bool is_valid = parse_count(spec, text, field);
    *(uint64_t *)field <<= 20;
    return is_valid;
}

static bool find_word(const char *const *words, const char *text, unsigned *index)
{
    for (*index = 0; words[*index]; ++*index)
        if (strcasecmp(words[*index], text) == 0)
            return true;
    return false;
}

static bool parse_edges(const option_spec *spec, const char *text, void *field)
{
    (void)spec;
    return find_word(EDGES_NAMES, text, field);
}

static bool parse_border(const option_spec *spec, const char *text, void *field)
{
    (void)spec;
    return find_word(BORDER_NAMES, text, field);
}

static bool parse_device(const option_spec *spec, const char *text, void *field)
{
    static const char NUMBERED[] = "opencl:";
    ep_params *params = field;
    params->device_index = -1;
    if (strncasecmp(text, NUMBERED, strlen(NUMBERED)) != 0)
        return find_word(DEVICE_NAMES, text, &params->device);
    params->device = EP_DEVICE_OPENCL;
    return parse_int(spec, text + strlen(NUMBERED), &params->device_index);
}

static bool parse_background(const option_spec *spec, const char *text, void *field)
{
    *(int *)field = NO_BACKGROUND;
    return strcasecmp(text, "none") == 0 || parse_int(spec, text, field);
}

static bool parse_encoder(const option_spec *spec, const char *text, void *field)
{
    (void)spec;
    return (*(const image_encoder **)field = image_encoder_named(text)) != NULL;
}

static bool parse_pixels(const option_spec *spec, const char *text, void *field)
{
    (void)spec;
    return (*(const pixel_format **)field = pixel_format_named(text)) != NULL;
}

static bool parse_size(const option_spec *spec, const char *text, void *field)
{
    video_layout *layout = field;
    char width[16];
    const size_t length = strcspn(text, "xX");
    snprintf(width, sizeof width, "%.*s", (int)length, text);
    return text[length] && parse_int(spec, width, &layout->width) &&
           parse_int(spec, text + length + 1, &layout->height) &&
           layout->width * layout->height <= EP_MAX_PIXELS;
}

static bool parse_pair(const option_spec *spec, const char *text, double *first, double *second)
{
    char start[64];
    const size_t length = strcspn(text, ",");
    snprintf(start, sizeof start, "%.*s", (int)length, text);
    return text[length] && length < sizeof start && parse_real(spec, start, first) &&
           parse_real(spec, text + length + 1, second);
}

static bool parse_canny(const option_spec *spec, const char *text, void *field)
{
    ep_params *params = field;
    return parse_pair(spec, text, &params->canny_low, &params->canny_high);
}

static bool parse_window(const option_spec *spec, const char *text, void *field)
{
    window *window = field;
    window->kind = strcasecmp(text, "auto") == 0 ? AUTO_WINDOW : FIXED_WINDOW;
    return window->kind == AUTO_WINDOW ||
           (parse_pair(spec, text, &window->low, &window->high) && window->low < window->high);
}

static bool parse_depth(const option_spec *spec, const char *text, void *field)
{
    int bits;
    const bool is_valid = parse_int(spec, text, &bits);
    *(window *)field = window_of_depth(bits);
    return is_valid;
}

#define ALL (RUN | STREAM | BENCH | PRECOMPILE | TUNE | DOCTOR)
#define HEADING(commands, text)                                                                    \
    {                                                                                              \
        commands, NULL, NULL, text, NULL, 0, 0, 0                                                  \
    }
#define FIELD(parser, field) parse_##parser, offsetof(options, field), 0, 0
#define RANGE(parser, field, lowest, highest)                                                      \
    parse_##parser, offsetof(options, field), lowest, highest
#define A_YEAR 3.2e7

/* clang-format off */
static const option_spec OPTIONS[] = {
    HEADING(ALL, "Filter:"),
    {ALL, "blur", "N", "gaussian size: odd, 1 (off) to 63 [5, or from --sigma]",
     RANGE(int, params.blur, 1, 63)},
    {ALL, "sigma", "S", "gaussian sigma: 0 to 10; 0 derives it from the size [0]",
     RANGE(real, params.sigma, 0, 10)},
    {ALL, "edges", "KIND", "l1, l2, x, y, or none for the blur alone [l1]",
     FIELD(edges, params.edges)},
    {ALL, "gain", "G", "multiplies the result: 1/256 to 64 [1]",
     RANGE(real, params.gain, 1.0 / 256, 64)},
    {ALL, "threshold", "T", "0 to 255: above it is white, the rest black [off]",
     RANGE(int, params.threshold, 0, 255)},
    {ALL, "canny", "LOW,HIGH", "thin edges by Canny's method, with two thresholds from 0 up [off]",
     RANGE(canny, params, 0, DBL_MAX)},
    {ALL, "color", NULL, "blur each channel and keep the colours; implies --edges none",
     FIELD(flag, color)},
    {ALL, "colour", NULL, "the same as --color",
     FIELD(flag, color)},
    {ALL, "border", "RULE", "reflect101 or replicate [reflect101]",
     FIELD(border, params.border)},

    HEADING(RUN | STREAM | BENCH, "Files:"),
    {RUN | STREAM | BENCH, "window", "LOW,HIGH",
     "the values of black and white in samples of more than 8 bits, LOW below HIGH; or auto, "
     "for each picture's own [the top 8 bits, unless that is in doubt]",
     RANGE(window, window, -1e300, 1e300)},
    {RUN | STREAM | BENCH, "depth", "N", "the window 0,2^N-1, for a camera of 9 to 16 bits",
     RANGE(depth, window, 9, 16)},
    {RUN | BENCH, "format", "FORMAT", "png, jpeg, pgm or ppm [png; for one file, OUTPUT's extension]",
     FIELD(encoder, encoder)},
    {RUN | BENCH, "quality", "Q", "of JPEG output: 1 to 100 [95]",
     RANGE(int, settings.quality, 1, 100)},
    {RUN | BENCH, "small", NULL, "smaller PNG files, written more slowly",
     FIELD(flag, settings.is_small)},
    {RUN | BENCH, "background", "B",
     "grey under transparency: 0 to 255, or none to drop it [128; with --color, PNG keeps alpha]",
     RANGE(background, background, 0, 255)},
    {RUN | BENCH, "page", "N", "only this page or channel, from 1, under the plain name [all]",
     RANGE(int, page, 1, INT_MAX)},
    {RUN | BENCH, "lenient", NULL, "filter what can be read of a damaged image, with a warning",
     FIELD(flag, lenient)},
    {RUN, "resume", NULL, "skip outputs that are intact, and of the same input and options",
     FIELD(flag, resume)},
    {RUN | BENCH, "exclude", "GLOB", "skip files and folders with such a name; it may be repeated",
     FIELD(glob, excluded)},
    {RUN, "files-from", "LIST", "only these names, relative to INPUT or absolute; - is standard input",
     FIELD(text, files_from)},
    {RUN, "null", NULL, "names in the list end in NUL, not in a newline",
     FIELD(flag, null)},

    HEADING(STREAM, "Raw frames (without --size, the input is Y4M):"),
    {STREAM, "size", "WxH", "the picture: up to 32768 a side and 2^28 pixels",
     RANGE(size, video, 1, EP_MAX_SIDE)},
    {STREAM, "pixel-format", "F",
     "gray, nv12, nv21, nv16, nv24, yuv420p, yuyv, uyvy, rgb24, bgr24, rgba, bgra, gray16le, "
     "p010 or nv15, or ffmpeg's, GStreamer's or V4L2's name for one [gray]",
     FIELD(pixels, video.format)},
    {STREAM, "stride", "BYTES", "from one row to the next [no padding]",
     RANGE(count, video.stride, 1, 1 << 20)},
    {STREAM, "rows", "N", "in the first plane, with its padding [the height]",
     RANGE(count, video.rows, 1, 1 << 20)},
    {STREAM, "frame-bytes", "N", "from one frame to the next [what the rest implies]",
     RANGE(count, video.frame_bytes, 1, 1e13)},

    HEADING(BENCH | TUNE, "Measuring:"),
    {BENCH | TUNE, "size", "WxH", "of the frames: up to 32768 a side and 2^28 pixels [1920x1080]",
     RANGE(size, video, 1, EP_MAX_SIDE)},
    {BENCH, "frames", "N", "in each measurement, 1 or more [half a second's worth]",
     RANGE(int, frames, 1, INT_MAX)},
    {BENCH, "seconds", "S", "sustain the host measurement this long, and show its rate over time",
     RANGE(real, seconds, 0.001, A_YEAR)},

    HEADING(ALL, "Device:"),
    {ALL, "device", "DEVICE", "auto, gpu, opencl, opencl:N or cpu [auto]",
     RANGE(device, params, 0, INT_MAX)},
    {ALL, "threads", "N", "for codecs and native code: 1 to 1024 [one per core]",
     RANGE(int, params.threads, 1, 1024)},
    {ALL, "memory", "MIB", "whole mebibytes for frames and decoders [what can be spared]",
     RANGE(mib, params.memory_bytes, 1, 1e12)},

    HEADING(ALL, "Kernels:"),
    {ALL, "binaries", "DIR", "searched first for kernel binaries and tuning results",
     FIELD(text, params.binaries_dir)},
    {ALL, "cache-dir", "DIR", "keeps binaries and tuning results [~/.cache/edgepipe]",
     FIELD(text, params.cache_dir)},
    {ALL, "build-timeout", "SECONDS", "for the driver's compiler, above 0 [120]",
     RANGE(real, params.build_timeout, 1e-9, A_YEAR)},

    HEADING(ALL, "Board:"),
    {ALL, "lock-file", "PATH", "the GPU lock [/var/lock/gpu.lock]",
     FIELD(text, params.lock_file)},
    {ALL, "lock-timeout", "SECONDS", "how long to wait for the lock; 0 tries once [60]",
     RANGE(real, params.lock_timeout, 0, A_YEAR)},
    {ALL, "no-lock", NULL, "do not take the GPU lock",
     FIELD(flag, params.no_lock)},
    {ALL, "governor", "NAME", "the GPU's devfreq governor for this run",
     FIELD(text, params.governor)},
    {ALL, "min-freq", "MHZ", "the GPU's lowest clock for this run",
     RANGE(int, params.min_mhz, 1, 100000)},
    {ALL, "max-freq", "MHZ", "the GPU's highest clock for this run",
     RANGE(int, params.max_mhz, 1, 100000)},
    {ALL, "state-dir", "DIR", "holds the record that restores the clocks [/run/edgepipe]",
     FIELD(text, params.state_dir)},
    {ALL, "batch", "FRAMES", "between temperature checks, 1 or more [16]",
     RANGE(int, params.batch, 1, INT_MAX)},
    {ALL, "max-temp", "CELSIUS", "pause here until 5 degrees cooler: 0 to 200 [80]",
     RANGE(real, params.max_celsius, 0, 200)},
    {ALL, "cool-timeout", "SECONDS", "the longest pause for cooling [600]",
     RANGE(real, params.cool_timeout, 0, A_YEAR)},
    {ALL, "sysfs-root", "DIR", "where sysfs is mounted [/sys]",
     FIELD(text, params.sysfs_root)},

    HEADING(ALL, "Output:"),
    {RUN | STREAM, "output", "OUTPUT", "where to write; every other argument is then an input",
     FIELD(text, output)},
    {ALL, "report", "FILE", "write a JSON report; - is standard output",
     FIELD(text, report)},
    {ALL, "overwrite", NULL, "also replace files that edgepipe did not make, or that were edited",
     FIELD(flag, writing.overwrites)},
    {RUN | STREAM, "sync", NULL, "put each output on the disk before it gets its name",
     FIELD(flag, writing.syncs)},
    {ALL, "quiet", NULL, "only errors and warnings",
     FIELD(flag, quiet)},
    {ALL, "verbose", NULL, "say more of what happens",
     FIELD(flag, verbose)},
};
/* clang-format on */

enum {
    FIRST_KEY = 256 /* past the characters, which are the keys of short options */
};

static int key_of(const option_spec *spec)
{
    static const char *const WITH_SHORT_FORM[] = {"output", "quiet", "verbose", NULL};
    unsigned index;
    if (!spec->name)
        return 0;
    return find_word(WITH_SHORT_FORM, spec->name, &index) ? spec->name[0]
                                                          : FIRST_KEY + (int)(spec - OPTIONS);
}

typedef struct parse {
    const command *command;
    options *options;
    bool is_given[EP_COUNT(OPTIONS)];
} parse;

static void take_value(struct argp_state *state, const option_spec *spec, const char *text)
{
    parse *parse = state->input;
    parse->is_given[spec - OPTIONS] = true;
    if (spec->parse(spec, text, (char *)parse->options + spec->offset))
        return;
    char escaped[256];
    escape_text(text, true, escaped, sizeof escaped);
    argp_error(state, "--%s cannot be \"%s\" (%s: %s)", spec->name, escaped, spec->value,
               spec->help);
}

static bool is_given(const parse *parse, const char *name)
{
    for (size_t i = 0; i < EP_COUNT(OPTIONS); i++)
        if (parse->is_given[i] && strcmp(OPTIONS[i].name, name) == 0)
            return true;
    return false;
}

static const char *find_clash(const parse *parse)
{
    const options *options = parse->options;
    const ep_edges edges = options->params.edges;
    const bool has_canny = options->params.canny_low >= 0;
    const bool has_levels = options->params.gain != 1 || options->params.threshold >= 0;
    if (is_given(parse, "window") && is_given(parse, "depth"))
        return "--depth is a window, so it cannot go with --window";
    if (options->color && (has_canny || (edges != EP_EDGES_L1 && edges != EP_EDGES_NONE)))
        return "--color only blurs, so it cannot go with --canny, or with --edges other than none";
    if (options->color && has_levels)
        return "--color only blurs, so it cannot go with --gain or --threshold";
    if (has_canny && has_levels)
        return "--canny gives black and white, so it cannot go with --gain or --threshold";
    if (has_canny && edges != EP_EDGES_L1 && edges != EP_EDGES_L2)
        return "--canny takes its norm from --edges, which must be l1 or l2";
    return NULL;
}

static void check_together(struct argp_state *state)
{
    const parse *parse = state->input;
    ep_params *params = &parse->options->params;
    const char *clash = find_clash(parse);
    ep_error error;
    parse->options->has_background = is_given(parse, "background");
    if (parse->options->color)
        params->edges = EP_EDGES_NONE;
    if (clash || ep_params_check(params, &error) != EP_OK)
        argp_error(state, "%s", clash ? clash : error.message);
}

static void take_operands(struct argp_state *state)
{
    const parse *parse = state->input;
    const command *command = parse->command;
    options *options = parse->options;
    options->operands = state->argv + state->next;
    options->operand_count = (size_t)(state->argc - state->next);
    state->next = state->argc;
    for (size_t i = 0; i < options->operand_count; i++)
        if (!*options->operands[i])
            argp_error(state, "an argument is empty");
    const size_t count = options->operand_count + (options->output != NULL);
    if (count > command->most_operands)
        argp_error(state, "too many arguments");
    if (command->id & (RUN | STREAM) && !options->output && count >= 2)
        options->output = options->operands[--options->operand_count];
}

static void check_operands(struct argp_state *state)
{
    const parse *parse = state->input;
    const options *options = parse->options;
    const char *usage = parse->command->operands;
    if (options->operand_count + (options->output != NULL) < parse->command->least_operands)
        argp_error(state, "expected %.*s", (int)strcspn(usage, "\n"), usage);
}

static error_t take_argument(int key, char *text, struct argp_state *state)
{
    for (size_t i = 0; i < EP_COUNT(OPTIONS); i++)
        if (OPTIONS[i].name && key == key_of(&OPTIONS[i])) {
            take_value(state, &OPTIONS[i], text);
            return 0;
        }
    switch (key) {
    case 'h':
        argp_state_help(state, state->out_stream, ARGP_HELP_STD_HELP);
        return 0;
    case ARGP_KEY_ARGS:
        take_operands(state);
        return 0;
    case ARGP_KEY_END:
        check_operands(state);
        check_together(state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* getopt prints an unknown option on stderr as it was typed. glibc lets a program replace stderr.
 */
static error_t parse_with_safe_messages(const struct argp *parser, int argc, char **argv,
                                        parse *parse)
{
    FILE *plain = stderr, *escaping = escaping_stream(plain);
    if (!escaping)
        return ENOMEM;
    stderr = escaping;
    const error_t failure = argp_parse(parser, argc, argv, 0, NULL, parse);
    stderr = plain;
    fclose(escaping);
    return failure;
}

void options_parse(const command *command, int argc, char **argv, options *options)
{
    struct argp_option table[EP_COUNT(OPTIONS) + 2] = {{0}}, *entry = table;
    for (const option_spec *spec = OPTIONS; spec < OPTIONS + EP_COUNT(OPTIONS); spec++)
        if (spec->commands & command->id)
            *entry++ = (struct argp_option){
                .name = spec->name, .key = key_of(spec), .arg = spec->value, .doc = spec->help};
    *entry = (struct argp_option){.key = 'h', .doc = "The same as --help", .group = -1};
    *options = (struct options){.operands = argv + argc, .settings.quality = 95, .background = 128};
    ep_params_init(&options->params);

    static char name[32];
    snprintf(name, sizeof name, "edgepipe %s", command->name);
    argv[0] = name;
    argp_err_exit_status = WRONG_USAGE;
    argp_program_version = "edgepipe " EP_VERSION;
    const struct argp parser = {.options = table,
                                .parser = take_argument,
                                .args_doc = command->operands,
                                .doc = command->summary};
    const error_t failure = parse_with_safe_messages(
        &parser, argc, argv, &(parse){.command = command, .options = options});
    if (failure) {
        say(QUIET, "%s", strerror(failure));
        exit(SOME_FAILED);
    }
    messages_set_verbosity(options->quiet ? QUIET : options->verbose ? VERBOSE : NORMAL);
}

bool is_blur_alone(const ep_params *params)
{
    return params->edges == EP_EDGES_NONE && params->gain == 1 && params->threshold < 0;
}
