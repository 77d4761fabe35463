/* Every option, once. The command, the element, Python, the note and the report all read this. */
#include "options/values.h"

#include <limits.h>
#include <math.h>

#define A_YEAR 3.2e7
#define AT(field) .offset = offsetof(ep_params, field)
#define FLAG(field) .kind = EP_OPTION_FLAG, AT(field), .highest = 1
#define TEXT(kind_, field, values_) .kind = EP_OPTION_##kind_, AT(field), .values = (values_)
#define NUMBER(kind_, field, values_, lowest_, highest_, initial_)                                 \
    TEXT(kind_, field, values_), .lowest = (lowest_), .highest = (highest_), .initial = (initial_)
#define FILTER .heading = "Filter:", .scope = EP_SCOPE_FILTER
#define ENGINE(heading_) .heading = (heading_), .scope = EP_SCOPE_DEVICE

_Static_assert(offsetof(ep_params, canny_high) == offsetof(ep_params, canny_low) + sizeof(double),
               "a pair lies side by side");

/* clang-format off */
static const ep_option OPTIONS[] = {
    {"blur", "gaussian size: odd, 1 (off) to 63 [from sigma; else 5, or 1 for a score]",
     FILTER, NUMBER(INTEGER, blur, "N", 1, 63, 0), .is_odd = true},
    {"sigma", "gaussian sigma: 0 to 10; 0 derives it from the size [0]",
     FILTER, NUMBER(REAL, sigma, "S", 0, 10, 0)},
    {"edges", "how the gradients become one value, or none for the blur alone [l1]",
     FILTER, TEXT(CHOICE, edges, "l1|l2|x|y|none"), .further_word = "gradients"},
    {"gain", "multiplies the result: 1/256 to 64 [1]",
     FILTER, NUMBER(REAL, gain, "G", 1.0 / 256, 64, 1)},
    {"threshold", "0 to 255: above it is white, the rest black [off]",
     FILTER, NUMBER(INTEGER, threshold, "T", 0, 255, -1)},
    {"canny", "thin edges by Canny's method, with two thresholds from 0 up [off]",
     FILTER, NUMBER(PAIR, canny_low, "LOW,HIGH", 0, INFINITY, -1)},
    {"color", "blur each channel and keep the colours, with no edges",
     FILTER, FLAG(color), .other_name = "colour"},
    {"border", "what lies beyond the picture [reflect101]",
     FILTER, TEXT(CHOICE, border, "reflect101|replicate")},
    {"range", "limited brings edges within 16 to 235, for video encoders [full]",
     FILTER, TEXT(CHOICE, range, "full|limited"), .lowest = EP_RANGE_LIMITED}, /* full is off */
    {"window", "the values of black and white in samples of more than 8 bits, or each picture's "
     "own [the top 8 bits, unless that is in doubt]",
     FILTER, TEXT(WINDOW, window, "LOW,HIGH|auto"), .lowest = EP_WINDOW_FIXED},
    {"depth", "the window 0,2^N-1, for a camera of 9 to 16 bits [off]",
     FILTER, NUMBER(INTEGER, depth, "N", 9, 16, 0)},
    {"dilate", "thicken Canny's edges with a square: odd, 3 to 31 [off]",
     FILTER, NUMBER(INTEGER, dilate, "N", 3, 31, 0), .is_odd = true},
    {"close", "close gaps in Canny's edges with a square: odd, 3 to 31 [off]",
     FILTER, NUMBER(INTEGER, close, "N", 3, 31, 0), .is_odd = true},
    {"overlay", "give the picture, with Canny's edges painted in this colour [off]",
     FILTER, NUMBER(COLOR, overlay, "RRGGBB", 0, 0xffffff, -1)},
    {"score", "measure the sharpness, and change no picture",
     FILTER, FLAG(score)},

    {"device", "where the filter runs [auto]",
     ENGINE("Device:"), TEXT(DEVICE, device, "auto|gpu|opencl|cpu|opencl:N")},
    {"threads", "for native code and codecs: 1 to 1024 [one per usable core]",
     ENGINE("Device:"), NUMBER(INTEGER, threads, "N", 1, EP_MAX_THREADS, 0)},
    {"memory", "whole mebibytes for frames and decoders [what can be spared]",
     ENGINE("Device:"), NUMBER(MEBIBYTES, memory_bytes, "MIB", 1, INT_MAX, 0)},

    {"binaries", "searched first for kernel binaries and tuning results [none]",
     ENGINE("Kernels:"), TEXT(PATH, binaries_dir, "DIR")},
    {"cache-dir", "keeps binaries and tuning results [~/.cache/edgepipe]",
     ENGINE("Kernels:"), TEXT(PATH, cache_dir, "DIR")},
    {"build-timeout", "for the driver's compiler, above 0 [120]",
     ENGINE("Kernels:"), NUMBER(REAL, build_timeout, "SECONDS", 1e-9, A_YEAR, 120)},

    {"lock-file", "the GPU lock [/var/lock/gpu.lock]",
     ENGINE("Board:"), TEXT(PATH, lock_file, "PATH")},
    {"lock-timeout", "how long to wait for the lock; 0 tries once [60]",
     .heading = "Board:", .scope = EP_SCOPE_OPENING,
     NUMBER(REAL, lock_timeout, "SECONDS", 0, A_YEAR, 60)},
    {"no-lock", "do not take the GPU lock",
     ENGINE("Board:"), FLAG(no_lock)},
    {"governor", "the GPU's devfreq governor while the device is open [unchanged]",
     ENGINE("Board:"), TEXT(WORD, governor, "NAME")},
    {"min-freq", "the GPU's lowest clock while the device is open [unchanged]",
     ENGINE("Board:"), NUMBER(INTEGER, min_mhz, "MHZ", 1, 100000, 0)},
    {"max-freq", "the GPU's highest clock while the device is open [unchanged]",
     ENGINE("Board:"), NUMBER(INTEGER, max_mhz, "MHZ", 1, 100000, 0)},
    {"state-dir", "holds the record that restores the clocks [/run/edgepipe]",
     ENGINE("Board:"), TEXT(PATH, state_dir, "DIR")},
    {"batch", "frames between temperature checks, 1 or more [16]",
     ENGINE("Board:"), NUMBER(INTEGER, batch, "FRAMES", 1, INT_MAX, 16)},
    {"max-temp", "pause here until 5 degrees cooler: 0 to 200 [80]",
     ENGINE("Board:"), NUMBER(REAL, max_celsius, "CELSIUS", 0, 200, 80)},
    {"cool-timeout", "the longest pause for cooling [600]",
     ENGINE("Board:"), NUMBER(REAL, cool_timeout, "SECONDS", 0, A_YEAR, 600)},
    {"sysfs-root", "where sysfs is mounted [/sys]",
     ENGINE("Board:"), TEXT(PATH, sysfs_root, "DIR")},
    {0},
};
/* clang-format on */

const ep_option *ep_options(void)
{
    return OPTIONS;
}
