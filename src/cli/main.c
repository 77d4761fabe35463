#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/lifecycle.h"
#include "cli/limits.h"
#include "cli/messages.h"

#include <limits.h>
#include <locale.h>
#include <string.h>

#define EXAMPLES "\n\nExamples:"
#define EXAMPLE(arguments) "\n  edgepipe " arguments

/* clang-format off */
static const command COMMANDS[] = {
    {RUN, "run", "INPUT... OUTPUT\n-o OUTPUT INPUT...",
     "Filter an image to a file, or images and folders to a folder." EXAMPLES
     EXAMPLE("run photos edges")
     EXAMPLE("run --canny 50,150 photo.jpg lines.png")
     "\vAn INPUT or OUTPUT of - is one image on standard input or output.",
     2, UINT_MAX, run_command},
    {SCORE, "score", "INPUT...",
     "Print the sharpness of images, and of those in folders." EXAMPLES
     EXAMPLE("score photo.jpg")
     EXAMPLE("score photos | sort -n | head")
     "\vSharpness is the variance of the Laplacian: the lower, the more blurred.",
     1, UINT_MAX, run_command},
    {STREAM, "stream", "[INPUT [OUTPUT]]",
     "Filter Y4M or raw video; standard input and output by default." EXAMPLES
     EXAMPLE("stream video.y4m edges.y4m")
     EXAMPLE("stream --size 1280x720 --pixel-format nv12 <video.nv12 >edges.raw"),
     0, 2, stream_command},
    {BENCH, "bench", "[FOLDER]",
     "Measure frame throughput, and the stages of a job on FOLDER." EXAMPLES
     EXAMPLE("bench --report before.json")
     EXAMPLE("bench --compare before.json photos"),
     0, 1, bench_command},
    {PRECOMPILE, "precompile", "DIR",
     "Save kernel binaries for this device and filter in DIR." EXAMPLES
     EXAMPLE("precompile kernels")
     EXAMPLE("precompile --canny 50,150 kernels"),
     1, 1, precompile_command},
    {TUNE, "tune", NULL,
     "Time the kernel variants and the devices, and remember the best." EXAMPLES
     EXAMPLE("tune")
     EXAMPLE("tune --canny 50,150"),
     0, 0, tune_command},
    {DOCTOR, "doctor", NULL,
     "List devices, clocks and temperatures, and check that all works." EXAMPLES
     EXAMPLE("doctor")
     EXAMPLE("doctor --full --report board.json")
     "\vOnly with --full does it take the lock, set clocks or pause to cool.",
     0, 0, doctor_command},
};

static void print_usage(FILE *to)
{
    fputs("Usage: edgepipe COMMAND [OPTION...] [ARGUMENT...]\n"
          "Blur, sobel and Canny on OpenCL or the CPU, with the same bytes on each." EXAMPLES
          EXAMPLE("run photos edges")
          EXAMPLE("doctor")
          "\n\nCommands:\n", to);
    /* clang-format on */
    for (size_t i = 0; i < EP_COUNT(COMMANDS); i++)
        fprintf(to, "  %-11s %.*s\n", COMMANDS[i].name, (int)strcspn(COMMANDS[i].help, "\n"),
                COMMANDS[i].help);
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
