#include "cli/measuring/machine.h"

#include "base/text.h"
#include "cli/report.h"
#include "cli/standard_streams.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

enum {
    MAX_KINDS = 4
};

typedef struct core_kind {
    char name[128];
    int count;
} core_kind;

/* An arm64 kernel gives only a core's number. These are the cores of the supported boards. */
static const char *name_of_part(const char *part)
{
    static const char *const NAMES[][2] = {{"0xd03", "Cortex-A53"},
                                           {"0xd05", "Cortex-A55"},
                                           {"0xd08", "Cortex-A72"},
                                           {"0xd0b", "Cortex-A76"}};
    for (size_t i = 0; i < EP_COUNT(NAMES); i++)
        if (strcmp(part, NAMES[i][0]) == 0)
            return NAMES[i][1];
    return part;
}

static void count_cores(FILE *cpuinfo, core_kind kinds[MAX_KINDS])
{
    char line[256], value[sizeof kinds->name];
    while (fgets(line, sizeof line, cpuinfo)) {
        if (sscanf(line, "model name : %127[^\n]", value) != 1 &&
            sscanf(line, "CPU part : %127[^\n]", value) != 1)
            continue;
        const char *name = name_of_part(value);
        core_kind *kind = kinds;
        while (kind < kinds + MAX_KINDS - 1 && kind->count && strcmp(kind->name, name) != 0)
            kind++;
        snprintf(kind->name, sizeof kind->name, "%s", name);
        kind->count++;
    }
}

static json_t *json_cpu(const char *otherwise)
{
    core_kind kinds[MAX_KINDS] = {0};
    FILE *cpuinfo = fopen("/proc/cpuinfo", "re");
    if (cpuinfo) {
        count_cores(cpuinfo, kinds);
        fclose(cpuinfo);
    }
    char text[640] = "";
    for (int i = 0; i < MAX_KINDS && kinds[i].count; i++)
        ep_append(text, sizeof text, "%s%d x %s", i ? ", " : "", kinds[i].count, kinds[i].name);
    return json_text(*text ? text : otherwise);
}

static json_t *json_model(const char *sysfs_root, const char *otherwise)
{
    static const char *const FILES[] = {"firmware/devicetree/base/model",
                                        "class/dmi/id/product_name"};
    char model[256];
    for (size_t i = 0; i < EP_COUNT(FILES); i++)
        if (ep_read_text(ep_path_join(sysfs_root, FILES[i]).text, model, sizeof model) && *model)
            return json_text(model);
    return json_text(otherwise);
}

/* libmali's own version is "3.0" in every release; the platform's names the build. */
static json_t *json_driver(const ep_device_facts *device)
{
    if (!device)
        return json_string("none");
    return json_text(ep_path_of("%s, %s, driver %s", device->platform_name,
                                device->platform_version, device->driver)
                         .text);
}

json_t *report_machine(const char *sysfs_root, const ep_device_facts *device)
{
    struct utsname system;
    uname(&system);
    json_t *machine = json_pack("{s:o, s:o, s:o, s:o}", "model",
                                json_model(sysfs_root ? sysfs_root : "/sys", system.machine),
                                "kernel", json_text(system.release), "cpu",
                                json_cpu(system.machine), "driver", json_driver(device));
    report_set("machine", json_incref(machine));

    char date[32];
    const time_t now = time(NULL);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &(struct tm){0}));
    report_set("date", json_string(date));
    return machine;
}

void show_machine(const json_t *machine)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)machine, key, value)
        if (json_is_string(value))
            show_wrapped(ep_path_of("  %-12.12s ", key).text, "%s", json_string_value(value));
}
