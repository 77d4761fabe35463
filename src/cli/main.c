#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/lifecycle.h"
#include "cli/limits.h"
#include "cli/messages.h"

#include <limits.h>
#include <locale.h>
#include <string.h>

static const command COMMANDS[] = {
    {RUN, "run", "INPUT... OUTPUT\n-o OUTPUT INPUT...",
     "Filter an image to a file, or images and folders to a folder.\v"
     "An INPUT or OUTPUT of - is one image on standard input or output.",
     2, UINT_MAX, run_command},
    {SCORE, "score", "INPUT...",
     "Print the sharpness of images, and of those in folders.\v"
     "It is the variance of the Laplacian, with no blur unless one is asked for.",
     1, UINT_MAX, run_command},
    {STREAM, "stream", "[INPUT [OUTPUT]]",
     "Filter Y4M or raw video; standard input and output by default.", 0, 2, stream_command},
    {BENCH, "bench", "[FOLDER]", "Measure frame throughput, and the stages of a job on FOLDER.", 0,
     1, bench_command},
    {PRECOMPILE, "precompile", "DIR", "Save kernel binaries for this device and filter in DIR.", 1,
     1, precompile_command},
    {TUNE, "tune", NULL, "Time the kernel variants and the devices, and remember the best.", 0, 0,
     tune_command},
    {DOCTOR, "doctor", NULL, "List devices, clocks and temperatures, and check that all works.", 0,
     0, doctor_command},
};

static void print_usage(FILE *to)
{
    fputs("Usage: edgepipe COMMAND [OPTION...] [ARGUMENT...]\n"
          "Blur, sobel and Canny on OpenCL or the CPU, with the same bytes on each.\n\n",
          to);
    for (size_t i = 0; i < EP_COUNT(COMMANDS); i++)
        fprintf(to, "  %-11s %.*s\n", COMMANDS[i].name, (int)strcspn(COMMANDS[i].summary, "\v"),
                COMMANDS[i].summary);
    fputs("\n`edgepipe help COMMAND` lists a command's options.\n"
          "Exit status: 0 all done; 1 some input or output failed; 2 wrong usage;\n"
          "3 the device or board could not serve.\n",
          to);
}

int main(int argc, char **argv)
{
    /* Names are shown as UTF-8, and numbers read with a point, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    if (argc == 3 && strcmp(argv[1], "help") == 0) {
        argv[1] = argv[2];
        argv[2] = "--help";
    }
    const char *word = argc > 1 ? argv[1] : "";
    for (size_t i = 0; i < EP_COUNT(COMMANDS); i++) {
        if (strcmp(word, COMMANDS[i].name) == 0) {
            options options;
            arguments_parse(&COMMANDS[i], argc - 1, argv + 1, &options);
            limits_bound_memory(&options.params);
            run_and_exit(&COMMANDS[i], &options);
        }
    }
    if (strcmp(word, "--version") == 0 || strcmp(word, "-V") == 0) {
        printf("edgepipe %s\n", ep_version());
        return ALL_DONE;
    }
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        print_usage(stdout);
        return ALL_DONE;
    }
    if (argc > 1)
        say(QUIET, "\"%s\" is not a command", word);
    print_usage(stderr);
    return WRONG_USAGE;
}
