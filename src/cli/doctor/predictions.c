#include "cli/doctor/predictions.h"

#include <math.h>
#include <string.h>

enum {
    RK3576 = 1 << 0, /* at 1080p, with all its cores */
    MALI = 1 << 1,
    LIBMALI = 1 << 2,
    MESA = 1 << 3,
    G610 = 1 << 4,
};

/*
 * An RK3576's are estimates from instruction counts and one board's published bandwidth, which
 * docs/performance.md has. The G610's launch is a user's report. The watchdog's bound is a cycle
 * for each sample and tap of a strip, at 200 MHz.
 */
static const struct {
    const char *claim, *figure;
    unsigned conditions;
    prediction range;
} PREDICTIONS[] = {
    {"bandwidth", "gpu_copy_gb_per_s", RK3576 | LIBMALI, {2.5, 3.4}},
    {"bandwidth", "gpu_filter_ms", RK3576 | MALI, {0.9, 1.2}},
    {"bandwidth", "native_filter_ms", RK3576, {0.4, 0.6}},
    {"launch_cost", "launch_us", G610 | LIBMALI, {41, 41}},
    {"queue", "gpu_wall_ms", RK3576 | LIBMALI, {1.0, 1.8}},
    {"queue", "gpu_cpu_ms", RK3576 | LIBMALI, {0.3, 0.9}},
    {"queue", "gpu_wall_ms", RK3576 | MESA, {4, 4}},
    {"queue", "gpu_cpu_ms", RK3576 | MESA, {2.9, 2.9}},
    {"queue", "native_wall_ms", RK3576, {0.4, 0.6}},
    {"queue", "native_cpu_ms", RK3576, {2.6, INFINITY}},
    {"plain", "gpu_wall_ms", RK3576 | LIBMALI, {2.0, 2.9}},
    {"plain", "gpu_cpu_ms", RK3576 | LIBMALI, {1.1, 1.7}},
    {"plain", "gpu_wall_ms", RK3576 | MESA, {4, 5}},
    {"plain", "gpu_cpu_ms", RK3576 | MESA, {2.9, 3.7}},
    {"plain", "native_wall_ms", RK3576, {0.4, 0.6}},
    {"plain", "native_cpu_ms", RK3576, {2.6, INFINITY}},
    {"dmabuf", "gpu_wall_ms", RK3576 | LIBMALI, {1.0, 1.5}},
    {"dmabuf", "gpu_cpu_ms", RK3576 | LIBMALI, {0.1, 0.3}},
    {"watchdog", "longest_launch_ms", MALI, {0, 84}},
};

static unsigned conditions_of(const subject *subject)
{
    const ep_device_facts *gpu = subject->gpu;
    const bool is_rk3576 = strstr(subject->board->clocks.devfreq, "27800000.gpu") &&
                           subject->width == 1920 && subject->height == 1080 &&
                           subject->params.threads == 0;
    const unsigned board = is_rk3576 ? RK3576 : 0;
    if (!gpu || strcmp(gpu->family, "Mali") != 0)
        return board;
    return board | MALI | (strcasestr(gpu->platform_name, "rusticl") ? MESA : LIBMALI) |
           (strstr(gpu->name, "G610") || strstr(gpu->name, "LODX") ? G610 : 0);
}

bool predict(const subject *subject, const char *claim, const char *figure, prediction *found)
{
    if (strcmp(figure, "peak_celsius") == 0) {
        *found = (prediction){0, subject->params.max_celsius};
        return true;
    }
    const unsigned unmet = ~conditions_of(subject);
    for (size_t i = 0; i < EP_COUNT(PREDICTIONS); i++) {
        if (strcmp(PREDICTIONS[i].claim, claim) == 0 &&
            strcmp(PREDICTIONS[i].figure, figure) == 0 && !(PREDICTIONS[i].conditions & unmet)) {
            *found = PREDICTIONS[i].range;
            return true;
        }
    }
    return false;
}
