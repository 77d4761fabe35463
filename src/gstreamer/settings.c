#include "gstreamer/settings.h"

#include "gstreamer/bus.h"

#include <string.h>

/* A pair is two properties, NAME-low and NAME-high. */
typedef struct property {
    const ep_option *option;
    int half;
    GParamSpec *spec;
} property;

enum {
    AUTO_RANGE = -1
};

static GArray *properties;

static bool is_range(const ep_option *option)
{
    return option->offset == offsetof(ep_params, range);
}

static const property *property_at(guint index)
{
    return &g_array_index(properties, property, index);
}

static void skip_validation(void *class, void *unused G_GNUC_UNUSED)
{
    ((GParamSpecClass *)class)->value_validate = NULL;
}

/*
 * GObject answers a value that is out of range with a warning, and keeps the old one. A spec of
 * this type lets it through, to become an error, and still shows its range to controllers.
 */
static void *new_unvalidated(GType base, const char *name, const char *help, GParamFlags flags)
{
    g_autofree char *type_name = g_strconcat("GstEdgepipe", g_type_name(base), NULL);
    GTypeQuery sizes;
    g_type_query(base, &sizes);
    if (!g_type_from_name(type_name))
        g_type_register_static_simple(base, type_name, sizes.class_size, skip_validation,
                                      sizes.instance_size, NULL, 0);
    return g_param_spec_internal(g_type_from_name(type_name), name, name, help, flags);
}

static GType register_words(const ep_option *option)
{
    g_auto(GStrv) words = g_strsplit(option->values, "|", 0);
    GEnumValue *values = g_new0(GEnumValue, g_strv_length(words) + 2);
    for (int i = 0; words[i]; i++)
        values[i] = (GEnumValue){i, g_intern_string(words[i]), g_intern_string(words[i])};
    if (is_range(option))
        values[g_strv_length(words)] = (GEnumValue){AUTO_RANGE, "auto", "auto"};
    g_autofree char *name =
        g_strdup_printf("GstEdgepipe%c%s", g_ascii_toupper(option->name[0]), option->name + 1);
    return g_enum_register_static(name, values); /* NOLINT(clang-analyzer-unix.Malloc): for good */
}

/* A property cannot be unset, so its range takes in the default that stands for no value. */
static GParamSpec *describe(const ep_option *option, const char *name)
{
    const GParamFlags flags =
        G_PARAM_READWRITE |
        (option->scope == EP_SCOPE_FILTER ? GST_PARAM_MUTABLE_PLAYING | GST_PARAM_CONTROLLABLE
                                          : GST_PARAM_MUTABLE_READY);
    const double lowest = MIN(option->lowest, option->initial);
    g_autofree char *unset = g_strdup_printf("; %g stands for the default", option->initial);
    g_autofree char *help =
        is_range(option) ? g_strdup("auto|full|limited: auto is limited before a video encoder, or "
                                    "if the next element asks for it [auto]")
                         : g_strconcat(option->values ? option->values : "true|false", ": ",
                                       option->help, lowest < option->lowest ? unset : "", NULL);
    switch (option->kind) {
    case EP_OPTION_FLAG:
        return g_param_spec_boolean(name, name, help, FALSE, flags);
    case EP_OPTION_INTEGER:
    case EP_OPTION_MEBIBYTES: {
        GParamSpecInt *spec = new_unvalidated(G_TYPE_PARAM_INT, name, help, flags);
        spec->minimum = (int)lowest;
        spec->maximum = (int)MIN(option->highest, G_MAXINT);
        spec->default_value = (int)option->initial;
        return G_PARAM_SPEC(spec);
    }
    case EP_OPTION_REAL:
    case EP_OPTION_PAIR: {
        GParamSpecDouble *spec = new_unvalidated(G_TYPE_PARAM_DOUBLE, name, help, flags);
        spec->minimum = lowest;
        spec->maximum = MIN(option->highest, G_MAXDOUBLE);
        spec->default_value = option->initial;
        return G_PARAM_SPEC(spec);
    }
    case EP_OPTION_CHOICE: {
        GParamSpecEnum *spec = new_unvalidated(G_TYPE_PARAM_ENUM, name, help, flags);
        spec->parent_instance.value_type = register_words(option);
        spec->enum_class = g_type_class_ref(spec->parent_instance.value_type);
        spec->default_value = is_range(option) ? AUTO_RANGE : 0;
        return G_PARAM_SPEC(spec);
    }
    default:
        return g_param_spec_string(name, name, help,
                                   option->kind == EP_OPTION_DEVICE ? "auto" : NULL, flags);
    }
}

guint settings_install(GObjectClass *class)
{
    properties = g_array_new(FALSE, FALSE, sizeof(property));
    for (const ep_option *option = ep_options(); option->name; option++) {
        const bool is_pair = option->kind == EP_OPTION_PAIR;
        for (int half = 0; half <= is_pair; half++) {
            g_autofree char *name = g_strconcat(option->name,
                                                !is_pair ? ""
                                                : half   ? "-high"
                                                         : "-low",
                                                NULL);
            const property next = {option, half, describe(option, name)};
            g_array_append_val(properties, next);
            g_object_class_install_property(class, properties->len, next.spec);
        }
    }
    return properties->len + 1;
}

static GValue *value_at(const settings *settings, guint index)
{
    return &g_array_index(settings, GValue, index);
}

static void clear_value(void *value)
{
    g_value_unset(value);
}

settings *settings_new(const settings *from)
{
    settings *settings =
        g_array_set_size(g_array_new(FALSE, TRUE, sizeof(GValue)), properties->len);
    g_array_set_clear_func(settings, clear_value);
    for (guint i = 0; i < properties->len; i++) {
        GParamSpec *spec = property_at(i)->spec;
        g_value_copy(from ? value_at(from, i) : g_param_spec_get_default_value(spec),
                     g_value_init(value_at(settings, i), spec->value_type));
    }
    return settings;
}

/* GStreamer compares only an enum's own values. */
static bool are_equal(const GValue *a, const GValue *b)
{
    return G_VALUE_HOLDS_ENUM(a) ? g_value_get_enum(a) == g_value_get_enum(b)
                                 : gst_value_compare(a, b) == GST_VALUE_EQUAL;
}

bool settings_set(settings *settings, guint id, const GValue *value)
{
    GValue *own = value_at(settings, id - 1);
    const bool is_new = !are_equal(value, own);
    g_value_copy(value, own);
    return is_new && property_at(id - 1)->option->scope == EP_SCOPE_FILTER;
}

void settings_get(const settings *settings, guint id, GValue *value)
{
    g_value_copy(value_at(settings, id - 1), value);
}

bool settings_range_is_auto(const settings *settings)
{
    guint index = 0;
    while (!is_range(property_at(index)->option))
        index++;
    return g_value_get_enum(value_at(settings, index)) == AUTO_RANGE;
}

static char *text_of(const GValue *value)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (G_VALUE_HOLDS_DOUBLE(value))
        return g_strdup(g_ascii_dtostr(number, sizeof number, g_value_get_double(value)));
    return G_VALUE_HOLDS_ENUM(value)
               ? g_enum_to_string(G_VALUE_TYPE(value), g_value_get_enum(value))
               : gst_value_serialize(value);
}

/* The library reads the value as the command's text, so that both take the same ones. */
static bool apply(const property *property, const GValue *value, ep_params *params, ep_error *error)
{
    const ep_option *option = property->option;
    if (are_equal(value, g_param_spec_get_default_value(property->spec)))
        return true;
    if (G_VALUE_HOLDS_STRING(value))
        return ep_params_set(params, option->name, g_value_get_string(value), error) == EP_OK;
    g_autofree char *text = text_of(value);
    if (option->kind != EP_OPTION_PAIR)
        return ep_params_set(params, option->name, text, error) == EP_OK;
    /* The other half may yet come, and a controller may be on its way up from "off". */
    const double number = g_value_get_double(value);
    const GParamSpecDouble *range = G_PARAM_SPEC_DOUBLE(property->spec);
    ((double *)((char *)params + option->offset))[property->half] = number;
    return (number >= range->minimum && number <= range->maximum) ||
           refuse(error, "%s cannot be %s", property->spec->name, text);
}

bool settings_to_params(const settings *settings, bool is_filter_alone, ep_params *params,
                        ep_error *error)
{
    ep_params_init(params);
    bool is_in_range = true;
    for (guint i = 0; i < properties->len; i++)
        if (!is_filter_alone || property_at(i)->option->scope == EP_SCOPE_FILTER)
            is_in_range &= apply(property_at(i), value_at(settings, i), params, error);
    return is_in_range;
}

void copy_filter(const ep_params *from, ep_params *to)
{
    for (const ep_option *option = ep_options(); option->name; option++) {
        const size_t size = option->kind == EP_OPTION_FLAG     ? sizeof(bool)
                            : option->kind == EP_OPTION_REAL   ? sizeof(double)
                            : option->kind == EP_OPTION_WINDOW ? sizeof(ep_window)
                            : option->kind == EP_OPTION_PAIR   ? 2 * sizeof(double)
                                                               : sizeof(int);
        if (option->scope == EP_SCOPE_FILTER)
            memcpy((char *)to + option->offset, (const char *)from + option->offset, size);
    }
}
