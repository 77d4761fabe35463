#include "gstreamer/settings.h"

#include "gstreamer/messages.h"

#include <float.h>
#include <string.h>

typedef enum property_kind {
    FLAG,
    INTEGER,
    REAL,
    TEXT,
    EDGES,
    BORDER,
} property_kind;

typedef struct property {
    const char *name, *help;
    property_kind kind;
    size_t offset;
    double lowest, highest;
} property;

#define FIELD(kind, field) kind, offsetof(settings, field), 0, 0
#define RANGE(kind, field, lowest, highest) kind, offsetof(settings, field), lowest, highest
#define A_YEAR 3.2e7

/* clang-format off */
static const property PROPERTIES[] = {
    {"blur", "Gaussian size: odd, and 1 is off; 0 derives it from sigma, or is 5 without one",
     RANGE(INTEGER, filter.blur, 0, 63)},
    {"sigma", "Gaussian sigma; 0 derives it from the size",
     RANGE(REAL, filter.sigma, 0, 10)},
    {"edges", "The kind of edges, or Canny's norm",
     FIELD(EDGES, filter.edges)},
    {"gain", "Multiplies the result",
     RANGE(REAL, filter.gain, 1.0 / 256, 64)},
    {"threshold", "Above it is white, and the rest black; -1 is off",
     RANGE(INTEGER, filter.threshold, -1, 255)},
    {"canny-low", "Canny's lower threshold; -1 in both is off",
     RANGE(REAL, filter.canny_low, -1, DBL_MAX)},
    {"canny-high", "Canny's upper threshold; -1 in both is off",
     RANGE(REAL, filter.canny_high, -1, DBL_MAX)},
    {"color", "Blur each channel and keep the colours, with no edges",
     FIELD(FLAG, filter.color)},
    {"border", "What lies beyond the picture",
     FIELD(BORDER, filter.border)},

    {"device", "auto, gpu, opencl, opencl:N or cpu",
     FIELD(TEXT, device)},
    {"threads", "The most for native code; 0 is one per core",
     RANGE(INTEGER, params.threads, 0, 1024)},
    {"memory", "Mebibytes for the library's own frames; 0 is what can be spared",
     RANGE(INTEGER, memory_mib, 0, INT_MAX)},
    {"binaries", "A folder that is searched first for kernel binaries and tuning results",
     FIELD(TEXT, params.binaries_dir)},
    {"cache-dir", "Keeps binaries and tuning results; unset is ~/.cache/edgepipe",
     FIELD(TEXT, params.cache_dir)},
    {"build-timeout", "Seconds for the driver's compiler",
     RANGE(REAL, params.build_timeout, 1e-9, A_YEAR)},

    {"lock-file", "The GPU lock; unset is /var/lock/gpu.lock",
     FIELD(TEXT, params.lock_file)},
    {"lock-timeout", "Seconds to wait for the lock; 0 tries once",
     RANGE(REAL, params.lock_timeout, 0, A_YEAR)},
    {"no-lock", "Do not take the GPU lock",
     FIELD(FLAG, params.no_lock)},
    {"governor", "The GPU's devfreq governor while the element runs",
     FIELD(TEXT, params.governor)},
    {"min-freq", "The GPU's lowest clock in MHz while the element runs; 0 leaves it",
     RANGE(INTEGER, params.min_mhz, 0, 100000)},
    {"max-freq", "The GPU's highest clock in MHz while the element runs; 0 leaves it",
     RANGE(INTEGER, params.max_mhz, 0, 100000)},
    {"state-dir", "Holds the record that restores the clocks; unset is /run/edgepipe",
     FIELD(TEXT, params.state_dir)},
    {"batch", "Frames between temperature checks",
     RANGE(INTEGER, params.batch, 1, INT_MAX)},
    {"max-temp", "Pause at this many degrees Celsius, until it is 5 degrees cooler",
     RANGE(REAL, params.max_celsius, 0, 200)},
    {"cool-timeout", "Seconds of the longest pause for cooling",
     RANGE(REAL, params.cool_timeout, 0, A_YEAR)},
    {"sysfs-root", "Where sysfs is mounted; unset is /sys",
     FIELD(TEXT, params.sysfs_root)},
};
/* clang-format on */

static const GEnumValue EDGES_VALUES[] = {{EP_EDGES_L1, "|gx| + |gy|", "l1"},
                                          {EP_EDGES_L2, "sqrt(gx^2 + gy^2)", "l2"},
                                          {EP_EDGES_X, "|gx|", "x"},
                                          {EP_EDGES_Y, "|gy|", "y"},
                                          {EP_EDGES_NONE, "The blur alone", "none"},
                                          {0}};
static const GEnumValue BORDER_VALUES[] = {{EP_BORDER_REFLECT101, "c b | a b c", "reflect101"},
                                           {EP_BORDER_REPLICATE, "a a | a b c", "replicate"},
                                           {0}};

static void *field_of(const settings *settings, const property *property)
{
    return (char *)settings + property->offset;
}

static GParamSpec *describe(const property *property, const void *initial)
{
    const bool is_live = property->offset < sizeof(filter_options);
    const GParamFlags flags =
        G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
        (is_live ? GST_PARAM_MUTABLE_PLAYING | GST_PARAM_CONTROLLABLE : GST_PARAM_MUTABLE_READY);
    const char *name = property->name, *help = property->help;
    switch (property->kind) {
    case FLAG:
        return g_param_spec_boolean(name, name, help, *(const bool *)initial, flags);
    case INTEGER:
        return g_param_spec_int(name, name, help, (int)property->lowest, (int)property->highest,
                                *(const int *)initial, flags);
    case REAL:
        return g_param_spec_double(name, name, help, property->lowest, property->highest,
                                   *(const double *)initial, flags);
    case TEXT:
        return g_param_spec_string(name, name, help, *(char *const *)initial, flags);
    case EDGES:
        return g_param_spec_enum(name, name, help,
                                 g_enum_register_static("GstEdgepipeEdges", EDGES_VALUES),
                                 *(const int *)initial, flags);
    default:
        return g_param_spec_enum(name, name, help,
                                 g_enum_register_static("GstEdgepipeBorder", BORDER_VALUES),
                                 *(const int *)initial, flags);
    }
}

guint settings_install(GObjectClass *class)
{
    settings defaults;
    settings_init(&defaults);
    for (guint i = 0; i < G_N_ELEMENTS(PROPERTIES); i++)
        g_object_class_install_property(
            class, i + 1, describe(&PROPERTIES[i], field_of(&defaults, &PROPERTIES[i])));
    settings_clear(&defaults);
    return G_N_ELEMENTS(PROPERTIES) + 1;
}

void settings_init(settings *settings)
{
    ep_params params;
    ep_params_init(&params);
    *settings = (struct settings){.filter = {.sigma = params.sigma,
                                             .gain = params.gain,
                                             .canny_low = params.canny_low,
                                             .canny_high = params.canny_high,
                                             .blur = params.blur,
                                             .threshold = params.threshold,
                                             .edges = params.edges,
                                             .border = params.border},
                                  .device = g_strdup("auto"),
                                  .params = params};
}

void settings_copy(settings *to, const settings *from)
{
    *to = *from;
    for (size_t i = 0; i < G_N_ELEMENTS(PROPERTIES); i++) {
        if (PROPERTIES[i].kind == TEXT) {
            char **text = field_of(to, &PROPERTIES[i]);
            *text = g_strdup(*text);
        }
    }
}

void settings_clear(settings *settings)
{
    for (size_t i = 0; i < G_N_ELEMENTS(PROPERTIES); i++)
        if (PROPERTIES[i].kind == TEXT)
            g_free(*(char **)field_of(settings, &PROPERTIES[i]));
    *settings = (struct settings){0};
}

void settings_set(settings *settings, guint id, const GValue *value)
{
    const property *property = &PROPERTIES[id - 1];
    void *field = field_of(settings, property);
    switch (property->kind) {
    case FLAG:
        *(bool *)field = g_value_get_boolean(value);
        break;
    case INTEGER:
        *(int *)field = g_value_get_int(value);
        break;
    case REAL:
        *(double *)field = g_value_get_double(value);
        break;
    case TEXT:
        g_free(*(char **)field);
        *(char **)field = g_value_dup_string(value);
        break;
    default:
        *(int *)field = g_value_get_enum(value);
    }
}

void settings_get(const settings *settings, guint id, GValue *value)
{
    const property *property = &PROPERTIES[id - 1];
    const void *field = field_of(settings, property);
    switch (property->kind) {
    case FLAG:
        g_value_set_boolean(value, *(const bool *)field);
        break;
    case INTEGER:
        g_value_set_int(value, *(const int *)field);
        break;
    case REAL:
        g_value_set_double(value, *(const double *)field);
        break;
    case TEXT:
        g_value_set_string(value, *(char *const *)field);
        break;
    default:
        g_value_set_enum(value, *(const int *)field);
    }
}

static bool parse_device(const char *text, ep_params *params)
{
    static const char *const NAMES[] = {[EP_DEVICE_AUTO] = "auto",
                                        [EP_DEVICE_GPU] = "gpu",
                                        [EP_DEVICE_OPENCL] = "opencl",
                                        [EP_DEVICE_CPU] = "cpu"};
    static const char NUMBERED[] = "opencl:";
    for (params->device = 0; params->device < G_N_ELEMENTS(NAMES); params->device++)
        if (g_ascii_strcasecmp(text, NAMES[params->device]) == 0)
            return true;
    guint64 index;
    if (g_ascii_strncasecmp(text, NUMBERED, strlen(NUMBERED)) != 0 ||
        !g_ascii_string_to_unsigned(text + strlen(NUMBERED), 10, 0, INT_MAX, &index, NULL))
        return false;
    params->device = EP_DEVICE_OPENCL;
    params->device_index = (int)index;
    return true;
}

bool settings_to_params(const settings *settings, ep_params *params, ep_error *error)
{
    *params = settings->params;
    params->memory_bytes = (uint64_t)settings->memory_mib << 20;
    filter_to_params(&settings->filter, params);
    if (settings->device && !parse_device(settings->device, params))
        return refuse(error, "device cannot be \"%s\" (auto, gpu, opencl, opencl:N or cpu)",
                      settings->device);
    return filter_check(&settings->filter, error) && ep_params_check(params, error) == EP_OK;
}
