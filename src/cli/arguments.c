#include "cli/arguments.h"

#include "base/files.h"
#include "base/text.h"
#include "cli/help.h"
#include "cli/messages.h"
#include "options/rules.h"
#include "options/values.h"

#include <argp.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_OPTIONS = 128,
    FIRST_KEY = 256, /* past the characters, which are the keys of short options */
};

/* The library's options and the command's own, with argp's entry for each. */
typedef struct parse {
    const command *command;
    options *options;
    struct offer {
        const ep_option *option;
        value_parser *parser;
        void *base;
        int key;
        bool is_given;
    } offers[MOST_OPTIONS];
    int count;
    struct argp_option entries[3 * MOST_OPTIONS], *next_entry;
} parse;

static void offer(parse *parse, const ep_option *option, value_parser *parser, void *base, int key)
{
    key = key ? key : FIRST_KEY + parse->count;
    if (parse->count == 0 ||
        strcmp(option->heading, parse->offers[parse->count - 1].option->heading) != 0)
        *parse->next_entry++ = (struct argp_option){.doc = option->heading};
    parse->offers[parse->count++] = (struct offer){option, parser, base, key, false};
    const ep_option shown = help_for(parse->command->id, option);
    const int flags = shown.help ? 0 : OPTION_HIDDEN;
    *parse->next_entry++ =
        (struct argp_option){option->name, key, shown.values, flags, shown.help, 0};
    if (option->other_name)
        *parse->next_entry++ =
            (struct argp_option){option->other_name, .flags = flags | OPTION_ALIAS};
}

static void offer_options(parse *parse)
{
    parse->next_entry = parse->entries;
    for (const ep_option *option = ep_options(); option->name; option++)
        if (option->offset != offsetof(ep_params, score))
            offer(parse, option, ep_option_parse, &parse->options->params, 0);
    for (const command_option *own = COMMAND_OPTIONS; own->commands; own++)
        if (own->commands & parse->command->id)
            offer(parse, &own->option, own->parser, parse->options, own->letter);
    *parse->next_entry = (struct argp_option){.key = 'h', .doc = "The same as --help", .group = -1};
}

static void take_value(struct argp_state *state, struct offer *offer, const char *text)
{
    offer->is_given = true;
    if (offer->parser(offer->option, text ? text : "true", offer->base))
        return;
    char escaped[256];
    ep_error error;
    escape_text(text, true, escaped, sizeof escaped);
    ep_option_refuse(offer->option, escaped, &error);
    argp_error(state, "--%s", error.message);
}

static bool is_given(const parse *parse, const char *name)
{
    for (int i = 0; i < parse->count; i++)
        if (parse->offers[i].is_given && strcmp(parse->offers[i].option->name, name) == 0)
            return true;
    return false;
}

static void check_together(struct argp_state *state)
{
    const parse *parse = state->input;
    options *options = parse->options;
    ep_error error;
    if (ep_params_check(&options->params, &error) != EP_OK)
        argp_error(state, "%s", with_dashes(error.message).text);
    if (options->params.edges == EP_EDGES_GRADIENTS)
        argp_error(state, "gradients are no picture, so only the library and Python give them");
    options->has_background = is_given(parse, "background");
    ep_settle_filter(&options->params);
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
    parse *parse = state->input;
    for (int i = 0; i < parse->count; i++)
        if (key == parse->offers[i].key) {
            take_value(state, &parse->offers[i], text);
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

void arguments_parse(const command *command, int argc, char **argv, options *options)
{
    parse parse = {.command = command, .options = options};
    *options = (struct options){.operands = argv + argc, .settings.quality = 95, .background = 128};
    ep_params_init(&options->params);
    options->params.score = command->id == SCORE;
    offer_options(&parse);

    static char name[32];
    snprintf(name, sizeof name, "edgepipe %s", command->name);
    argv[0] = name;
    argp_err_exit_status = WRONG_USAGE;
    argp_program_version = "edgepipe " EP_VERSION;
    const struct argp parser = {.options = parse.entries,
                                .parser = take_argument,
                                .args_doc = command->operands,
                                .doc = command->help};
    const error_t failure = parse_with_safe_messages(&parser, argc, argv, &parse);
    if (failure) {
        say(QUIET, "%s", strerror(failure));
        exit(SOME_FAILED);
    }
    messages_set_verbosity(options->quiet ? QUIET : options->verbose ? VERBOSE : NORMAL);
}
