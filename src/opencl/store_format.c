#include "opencl/store_format.h"

#include "base/hash.h"
#include "base/record.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    BINARY_FORMAT = 1,
    TUNING_FORMAT = 1,
    TIMINGS_FORMAT = 1,
    MAX_SHAPE = 1024,
};

/* In the order in which they are written and hashed. */
enum {
    DEVICE,
    OPTIONS,
    PLATFORM_VERSION,
    DEVICE_VERSION,
    DRIVER,
    SOURCE,
    IDENTITY_FIELDS,
};

typedef struct field {
    const char *key, *value;
} field;

static void list_fields(const ep_cl_identity *identity, field fields[IDENTITY_FIELDS])
{
    const ep_cl_device *device = identity->device;
    fields[DEVICE] = (field){"device", device->facts.name};
    fields[OPTIONS] = (field){"options", identity->options};
    fields[PLATFORM_VERSION] = (field){"platform_version", device->facts.platform_version};
    fields[DEVICE_VERSION] = (field){"device_version", device->facts.version};
    fields[DRIVER] = (field){"driver", device->facts.driver};
    fields[SOURCE] = (field){"source", identity->source_hash};
}

static void hash_to_text(const void *bytes, size_t size, char text[17])
{
    snprintf(text, 17, "%016" PRIx64, (uint64_t)XXH64(bytes, size, 0));
}

static uint64_t hash_fields(const field *fields, int count)
{
    uint64_t hash = 0;
    for (int i = 0; i < count; i++)
        hash = XXH64(fields[i].value, strlen(fields[i].value), hash);
    return hash;
}

ep_cl_identity ep_cl_identity_of(const ep_cl_device *device, const ep_plan *plan,
                                 const ep_cl_variant *variant, ep_cl_levels levels)
{
    ep_cl_identity identity = {.device = device};
    hash_to_text(ep_filter_source, strlen(ep_filter_source), identity.source_hash);
    ep_cl_build_options(plan, variant, levels, identity.options);
    return identity;
}

void ep_cl_file_name(const ep_cl_identity *identity, const ep_cl_file_kind *kind,
                     char name[EP_CL_FILE_NAME_SIZE])
{
    field fields[IDENTITY_FIELDS];
    list_fields(identity, fields);
    snprintf(name, EP_CL_FILE_NAME_SIZE, "%016" PRIx64 "-%08" PRIx32,
             hash_fields(fields, OPTIONS + 1),
             (uint32_t)hash_fields(fields, (kind == &ep_cl_binary_file ? SOURCE : DRIVER) + 1));
}

static void write_identity(FILE *file, const ep_cl_identity *identity)
{
    field fields[IDENTITY_FIELDS];
    list_fields(identity, fields);
    for (int i = 0; i < IDENTITY_FIELDS; i++)
        fprintf(file, "%s %s\n", fields[i].key, fields[i].value);
}

/* Release 0.1 tuned each gain and threshold apart, and wrote them just before the radius. */
static void drop_levels(char *options)
{
    char *levels = strstr(options, " -DGAIN="), *rest = strstr(options, " -DRADIUS=");
    if (levels && rest && levels < rest)
        memmove(levels, rest, strlen(rest) + 1);
}

static ep_status check_identity(const ep_record *record, const ep_cl_identity *identity,
                                bool is_measured, ep_error *error)
{
    /* Only the first difference is reported, and a new source may explain new options. */
    static const int ORDER[] = {DEVICE, PLATFORM_VERSION, DEVICE_VERSION, DRIVER, SOURCE, OPTIONS};
    field fields[IDENTITY_FIELDS];
    list_fields(identity, fields);
    for (size_t i = 0; i < EP_COUNT(ORDER); i++) {
        const field *wanted = &fields[ORDER[i]];
        char found[EP_CL_OPTIONS_SIZE];
        if (!ep_record_text(record, wanted->key, found, sizeof found))
            return ep_fail(error, EP_ERROR_IO, "it is damaged: it names no %s", wanted->key);
        if (is_measured && ORDER[i] == SOURCE)
            continue;
        if (is_measured && ORDER[i] == OPTIONS)
            drop_levels(found);
        if (strcmp(found, wanted->value) != 0)
            return ep_fail(error, EP_ERROR_IO, "it was made for %s \"%s\", not \"%s\"", wanted->key,
                           found, wanted->value);
    }
    return EP_OK;
}

static void write_binary(FILE *file, const ep_cl_identity *identity, const void *contents)
{
    const ep_cl_binary *binary = contents;
    char checksum[17];
    hash_to_text(binary->bytes, binary->size, checksum);
    fprintf(file, "edgepipe-kernels %d\n", BINARY_FORMAT);
    write_identity(file, identity);
    fprintf(file, "length %zu\nchecksum %s\n\n", binary->size, checksum);
    fwrite(binary->bytes, 1, binary->size, file);
}

ep_status ep_cl_parse_binary(const void *bytes, size_t size, const ep_cl_identity *identity,
                             ep_cl_binary *binary, ep_error *error)
{
    ep_record record;
    long long length;
    char stated[17], actual[17];
    EP_TRY(ep_record_parse(bytes, size, "kernels", BINARY_FORMAT, &record, error));
    EP_TRY(check_identity(&record, identity, false, error));
    if (!ep_record_integer(&record, "length", 1, INT32_MAX, &length) ||
        !ep_record_text(&record, "checksum", stated, sizeof stated))
        return ep_fail(error, EP_ERROR_IO, "it is damaged: it states no length or checksum");
    if ((size_t)length != record.payload_size)
        return ep_fail(error, EP_ERROR_IO, "its length is wrong: it holds %zu bytes of %lld",
                       record.payload_size, length);
    hash_to_text(record.payload, record.payload_size, actual);
    if (strcmp(stated, actual) != 0)
        return ep_fail(error, EP_ERROR_IO, "it is damaged: its checksum does not match");

    *binary = (ep_cl_binary){malloc(record.payload_size), record.payload_size};
    if (!binary->bytes)
        return ep_out_of_memory(error);
    memcpy(binary->bytes, record.payload, record.payload_size);
    return EP_OK;
}

static void write_tuning(FILE *file, const ep_cl_identity *identity, const void *contents)
{
    const ep_cl_tuning *tuning = contents;
    fprintf(file, "edgepipe-tuning %d\n", TUNING_FORMAT);
    write_identity(file, identity);
    fprintf(file, "variant %s\nrows_per_item %d\ngroup_width %d\ngroup_height %d\n\n",
            tuning->variant->name, tuning->rows_per_item, tuning->group_width,
            tuning->group_height);
}

ep_status ep_cl_parse_tuning(const void *bytes, size_t size, const ep_cl_identity *identity,
                             ep_cl_tuning *tuning, ep_error *error)
{
    ep_record record;
    char name[32];
    long long rows, width, height;
    EP_TRY(ep_record_parse(bytes, size, "tuning", TUNING_FORMAT, &record, error));
    EP_TRY(check_identity(&record, identity, true, error));
    if (!ep_record_text(&record, "variant", name, sizeof name) || !ep_cl_variant_named(name) ||
        !ep_record_integer(&record, "rows_per_item", 1, MAX_SHAPE, &rows) ||
        !ep_record_integer(&record, "group_width", 1, MAX_SHAPE, &width) ||
        !ep_record_integer(&record, "group_height", 1, MAX_SHAPE, &height))
        return ep_fail(error, EP_ERROR_IO, "it is damaged: its variant or shape is impossible");
    *tuning = (ep_cl_tuning){ep_cl_variant_named(name), (int)rows, (int)width, (int)height};
    return EP_OK;
}

/* In whole nanoseconds, which no locale writes differently. */
static void write_cost(FILE *file, ep_way way, const char *device, ep_cost cost)
{
    fprintf(file, "%s_%s_wall_ns %.0f\n", ep_way_name(way), device, 1e6 * cost.wall_ms);
    fprintf(file, "%s_%s_cpu_ns %.0f\n", ep_way_name(way), device, 1e6 * cost.cpu_ms);
}

static void write_timings(FILE *file, const ep_cl_identity *identity, const void *contents)
{
    const ep_timings *timings = contents;
    fprintf(file, "edgepipe-timings %d\n", TIMINGS_FORMAT);
    write_identity(file, identity);
    for (ep_way way = 0; way <= EP_WAY_DMABUF; way++) {
        write_cost(file, way, "gpu", timings->gpu[way]);
        write_cost(file, way, "native", timings->native[way]);
    }
    fputc('\n', file);
}

static ep_status parse_time(const ep_record *record, ep_way way, const char *suffix,
                            double *milliseconds, ep_error *error)
{
    char key[32];
    long long nanoseconds;
    snprintf(key, sizeof key, "%s_%s", ep_way_name(way), suffix);
    if (!ep_record_integer(record, key, 0, INT64_MAX, &nanoseconds))
        return ep_fail(error, EP_ERROR_IO, "it is damaged: it states no %s", key);
    *milliseconds = (double)nanoseconds / 1e6;
    return EP_OK;
}

ep_status ep_cl_parse_timings(const void *bytes, size_t size, const ep_cl_identity *identity,
                              ep_timings *timings, ep_error *error)
{
    ep_record record;
    EP_TRY(ep_record_parse(bytes, size, "timings", TIMINGS_FORMAT, &record, error));
    EP_TRY(check_identity(&record, identity, true, error));
    for (ep_way way = 0; way <= EP_WAY_DMABUF; way++) {
        ep_cost *gpu = &timings->gpu[way], *native = &timings->native[way];
        EP_TRY(parse_time(&record, way, "gpu_wall_ns", &gpu->wall_ms, error));
        EP_TRY(parse_time(&record, way, "gpu_cpu_ns", &gpu->cpu_ms, error));
        EP_TRY(parse_time(&record, way, "native_wall_ns", &native->wall_ms, error));
        EP_TRY(parse_time(&record, way, "native_cpu_ns", &native->cpu_ms, error));
    }
    return EP_OK;
}

const ep_cl_file_kind ep_cl_binary_file = {EP_CL_BINARY_EXTENSION, write_binary};
const ep_cl_file_kind ep_cl_tuning_file = {EP_CL_TUNING_EXTENSION, write_tuning};
const ep_cl_file_kind ep_cl_timings_file = {".timings", write_timings};
