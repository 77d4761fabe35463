#include "cli/help.h"

#include <fnmatch.h>
#include <string.h>

#define BLUR "gaussian size: odd, 1 (off) to 63 "

/* clang-format off */
/* These are still taken, so that one list of options serves every command, or refused by name. */
static const struct {
    unsigned commands;
    const char *names;
} UNLISTED[] = {
    {SCORE, "@(edges|gain|threshold|canny|color|range|dilate|close)"},
    {SCORE | BENCH | PRECOMPILE | TUNE | DOCTOR, "overlay"},
    {PRECOMPILE | TUNE | DOCTOR, "@(window|depth)"},
    {PRECOMPILE, "@(dilate|close|threads|memory|batch|max-temp|cool-timeout)"},
    {PRECOMPILE, "@(governor|min-freq|max-freq|state-dir)"},
};

static const struct {
    unsigned commands;
    const char *name, *help, *values;
} REWORDED[] = {
    {SCORE, "blur", .help = BLUR "[from sigma; else 1]"},
    {~(unsigned)SCORE, "blur", .help = BLUR "[from sigma; else 5]"},
    {PRECOMPILE | TUNE, "device", "the OpenCL device [opencl]", "gpu|opencl|opencl:N"},
    {STREAM | TUNE | DOCTOR, "threads", .help = "for native code: 1 to 1024 [one per usable core]"},
    {STREAM | TUNE | DOCTOR, "memory", .help = "whole mebibytes for frames [what can be spared]"},
    {SCORE, "background", .help = "grey under transparency: 0 to 255, or none to drop it [128]"},
    {SCORE | BENCH, "page", .help = "only this page or channel, from 1 [all]"},
    {BENCH, "format", .help = "in which FOLDER's results are encoded [png]"},
    {STREAM, "output", .help = "where to write [standard output]"},
    {~(unsigned)(RUN | STREAM), "overwrite",
     .help = "let the report replace a file that edgepipe did not make"},
};
/* clang-format on */

ep_option help_for(command_id command, const ep_option *option)
{
    ep_option shown = *option;
    for (size_t i = 0; i < EP_COUNT(REWORDED); i++)
        if (REWORDED[i].commands & command && strcmp(REWORDED[i].name, option->name) == 0) {
            shown.help = REWORDED[i].help;
            shown.values = REWORDED[i].values ? REWORDED[i].values : option->values;
        }
    for (size_t i = 0; i < EP_COUNT(UNLISTED); i++)
        if (UNLISTED[i].commands & command &&
            fnmatch(UNLISTED[i].names, option->name, FNM_EXTMATCH) == 0)
            shown.help = NULL;
    return shown;
}
