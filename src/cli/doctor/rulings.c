#include "cli/doctor/rulings.h"

#include "base/text.h"
#include "cli/doctor/predictions.h"
#include "cli/report.h"
#include "cli/standard_streams.h"

#include <math.h>
#include <string.h>

static const char INDENT[] = "         ";

static void describe(prediction range, double value, char *text, size_t size)
{
    if (range.low == range.high)
        ep_append(text, size, "  predicted about %g", range.low);
    else if (range.low == 0)
        ep_append(text, size, "  predicted up to %g", range.high);
    else if (isinf(range.high))
        ep_append(text, size, "  predicted %g or more", range.low);
    else
        ep_append(text, size, "  predicted %g to %g", range.low, range.high);
    if (range.low != range.high && (value < range.low || value > range.high))
        ep_append(text, size, ": %s", value < range.low ? "below" : "above");
}

static void set_within(json_t *claim, const char *part, const char *key, json_t *value)
{
    if (!json_object_get(claim, part))
        json_object_set_new(claim, part, json_object());
    json_object_set_new(json_object_get(claim, part), key, value);
}

static void add_measured(json_t *claim, const subject *subject, const char *name,
                         const struct figure *figure)
{
    char beside[64] = "";
    prediction range;
    set_within(claim, "measured", figure->name, json_real(figure->value));
    if (predict(subject, name, figure->name, &range)) {
        describe(range, figure->value, beside, sizeof beside);
        set_within(claim, "predicted", figure->name,
                   json_pack("{s:f, s:o}", "low", range.low, "high", json_measure(range.high)));
    }
    const int decimals = figure->value >= 100 || figure->value == rint(figure->value) ? 0 : 3;
    show("%s%-24s %9.*f%s", INDENT, figure->name, decimals, figure->value, beside);
}

void add_ruling(json_t *claims, size_t total, const subject *subject, const char *name,
                const evidence *evidence)
{
    const ep_status status = evidence->outcome.status;
    const bool has_failed = status == EP_ERROR_DEVICE || status == EP_ERROR_HUNG;
    const char *result = has_failed ? "failed" : status == EP_OK ? "passed" : "skipped";
    const char *note = status == EP_OK ? evidence->note : evidence->outcome.message;
    json_t *claim = json_pack("{s:s, s:s}", "name", name, "result", result);
    const ep_path line = ep_path_of("[%2zu/%zu] %-21s %s", json_array_size(claims) + 1, total, name,
                                    has_failed ? "FAILED" : result);
    /* A compiler's log is left to the report. */
    const int length = (int)strcspn(note, "\n");
    const bool fits = length > 0 && (int)strlen(line.text) + 2 + length <= 80;
    show("%s%s%.*s", line.text, fits ? ": " : "", fits ? length : 0, note);
    if (!fits)
        show_wrapped(INDENT, "%.*s", length, note);
    if (*note)
        json_object_set_new(claim, "note", json_text(note));
    for (int i = 0; i < evidence->figure_count; i++)
        add_measured(claim, subject, name, &evidence->figures[i]);
    json_array_append_new(claims, claim);
}

static int list_names(const json_t *claims, const char *result, char *names, size_t size)
{
    int count = 0;
    for (size_t i = 0; i < json_array_size(claims); i++) {
        const json_t *claim = json_array_get(claims, i);
        if (strcmp(json_string_value(json_object_get(claim, "result")), result) == 0)
            ep_append(names, size, "%s%s", count++ ? ", " : "",
                      json_string_value(json_object_get(claim, "name")));
    }
    return count;
}

void sum_up_rulings(const json_t *claims)
{
    char failed[1024] = "", skipped[1024] = "";
    const int failures = list_names(claims, "failed", failed, sizeof failed);
    const int skips = list_names(claims, "skipped", skipped, sizeof skipped);
    show("%d passed, %d failed and %d skipped, in %.0f s.",
         (int)json_array_size(claims) - failures - skips, failures, skips, report_seconds());
    show_wrapped("  failed       ", "%s", failed);
    show_wrapped("  skipped      ", "%s", skipped);
    if (failures) {
        ep_error error;
        ep_describe(&error, EP_ERROR_DEVICE, "these claims failed: %s", failed);
        report_error(&error);
    }
}
