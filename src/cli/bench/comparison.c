#include "cli/bench/comparison.h"

#include "cli/bench/explain.h"
#include "cli/measuring/machine.h"
#include "cli/report.h"
#include "cli/standard_streams.h"
#include "options/values.h"

#include <math.h>
#include <string.h>

ep_status comparison_load(const char *path, json_t **saved, ep_error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return ep_fail_io(error, "read", path);
    *saved = json_loadf(file, 0, NULL);
    fclose(file);
    if (row_figure(json_object_get(*saved, "bench"), "host", "ms_per_frame") > 0)
        return EP_OK;
    json_decref(*saved);
    *saved = NULL;
    return ep_fail(error, EP_ERROR_ARGUMENT,
                   "%s is not the report of a finished bench; `edgepipe bench --report FILE` "
                   "writes one",
                   path);
}

static const char *text_at(const json_t *object, const char *key, const char *otherwise)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : otherwise;
}

/* A report has nine digits. */
static bool is_number(const json_t *value, double number)
{
    return fabs(json_number_value(value) - number) <= 1e-8 * fabs(number);
}

/* An option that is newer than the report was at its default then. */
static bool was_as_now(const ep_option *option, const json_t *value, const ep_params *params)
{
    const double number = ep_option_number(option, params, 0);
    if (!value)
        return number == option->initial;
    if (json_is_null(value))
        return ep_option_is_off(option, params);
    if (json_is_string(value))
        return strcmp(json_string_value(value), ep_option_text(option, params).text) == 0;
    if (json_is_object(value))
        return is_number(json_object_get(value, "low"), number) &&
               is_number(json_object_get(value, "high"), ep_option_number(option, params, 1));
    return json_is_boolean(value) ? json_is_true(value) == (number != 0) : is_number(value, number);
}

static json_t *list_differences(const json_t *saved, const options *options, const json_t *results)
{
    json_t *names = json_array();
    const json_t *filter = json_object_get(saved, "filter");
    for (const ep_option *option = ep_options(); option->name; option++)
        if (option->scope == EP_SCOPE_FILTER &&
            !was_as_now(option, json_object_get(filter, option->name), &options->params))
            json_array_append_new(names, json_string(option->name));
    if (!json_equal(json_object_get(json_object_get(saved, "bench"), "size"),
                    json_object_get(results, "size")))
        json_array_append_new(names, json_string("size"));
    return names;
}

static json_t *compare_rows(const json_t *before, const json_t *results)
{
    json_t *rows = json_object();
    show("%-16s %9s %9s %9s", "ms/frame", "saved", "now", "speed");
    for (const row_name *row = ROW_NAMES; row->key; row++) {
        const double then = row_figure(before, row->key, "ms_per_frame");
        const double now = row_figure(results, row->key, "ms_per_frame");
        if (then <= 0 || now <= 0)
            continue;
        const double noise =
            fmax(row_figure(before, row->key, "spread"), row_figure(results, row->key, "spread"));
        show("%-16s %9.4f %9.4f %8.2fx%s", row->key, then, now, then / now,
             fabs(then / now - 1) <= noise ? "  within the spread" : "");
        json_object_set_new(rows, row->key,
                            json_pack("{s:f, s:f, s:o}", "saved_ms_per_frame", then, "ms_per_frame",
                                      now, "speed", json_measure(then / now)));
    }
    return rows;
}

void comparison_show(const json_t *saved, const options *options, json_t *results)
{
    show("%s", "");
    show_wrapped("", "Beside %s, from edgepipe %s, %s, on %s", options->compare,
                 text_at(saved, "version", "of unknown version"), text_at(saved, "date", "undated"),
                 text_at(json_object_get(saved, "device"), "name", "an unknown device"));
    show_machine(json_object_get(saved, "machine"));
    json_t *differences = list_differences(saved, options, results);
    for (size_t i = 0; i < json_array_size(differences); i++)
        show("It had another --%s, so it measured other work.",
             json_string_value(json_array_get(differences, i)));
    json_object_set_new(results, "comparison",
                        json_pack("{s:o, s:o, s:o}", "file", json_text(options->compare),
                                  "differences", differences, "rows",
                                  compare_rows(json_object_get(saved, "bench"), results)));
}
