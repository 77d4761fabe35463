/* What the command line asks for. */
#ifndef EP_CLI_OPTIONS_H
#define EP_CLI_OPTIONS_H

#include "base/files.h"
#include "image/image.h"
#include "image/video.h"

/* Exit statuses. Where several apply, the highest is used. */
typedef enum outcome {
    ALL_DONE = 0,
    SOME_FAILED = 1,
    WRONG_USAGE = 2,
    NOT_SERVED = 3,
} outcome;

typedef enum command_id {
    RUN = 1 << 0,
    STREAM = 1 << 1,
    BENCH = 1 << 2,
    PRECOMPILE = 1 << 3,
    TUNE = 1 << 4,
    DOCTOR = 1 << 5,
    SCORE = 1 << 6,
} command_id;

typedef struct write_rules {
    bool overwrites; /* whatever is there, and not only edgepipe's own files */
    bool syncs;
} write_rules;

typedef struct globs {
    char *argz; /* as glibc's argz functions keep a list */
    size_t size;
} globs;

typedef struct options {
    ep_params params;      /* with the filter's defaults spelled out */
    char *const *operands; /* all but the output; the first is NULL if there is none */
    size_t operand_count;
    const char *output; /* of run and stream: from -o, or the last operand */
    const char *report;
    write_rules writing;
    bool quiet, verbose;

    /* For run and score: */
    const image_encoder *encoder; /* NULL unless it is given */
    image_settings settings;
    int background;
    bool has_background; /* whether it was given */
    int page;            /* 0 for all */
    region crop;
    int most_width, most_height; /* from --resize */
    bool lenient, resume, null, json;
    const char *files_from, *events;
    globs excluded;

    video_layout video; /* for stream; bench, tune and doctor use its size */

    /* For bench and doctor: */
    int frames;
    double seconds;
    const char *compare;
    bool full;
} options;

typedef struct command {
    command_id id;
    const char *name, *operands;
    const char *help; /* a line of summary, examples and, after any \v, what follows the options */
    unsigned least_operands, most_operands;
    outcome (*run)(const options *options);
} command;

/* Stores a value in `base`, or gives false if it is not one of those in the option's help. */
typedef bool value_parser(const ep_option *option, const char *text, void *base);

typedef struct command_option {
    unsigned commands; /* that take it; 0 ends the table */
    char letter;       /* of its short form, or 0 */
    value_parser *parser;
    ep_option option; /* its offset is in `options` */
} command_option;

extern const command_option COMMAND_OPTIONS[];

/* A message of the library's, which names options without their dashes. */
ep_path with_dashes(const char *message);

/* Whether the result is a blurred picture, with no gain or threshold. */
bool is_blur_alone(const ep_params *params);

#endif
