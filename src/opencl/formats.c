#include "opencl/formats.h"

#include "base/record.h"
#include "opencl/sources.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Compiled in, so that the library links nothing for it; the analyser is spared its body. */
#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

enum {
    BINARY_FORMAT = 1,
    TUNING_FORMAT = 1,
    IDENTITY_FIELDS = 6,
    MAX_SHAPE = 1024,
};

typedef struct field {
    const char *key, *value;
} field;

static void list_fields(const ep_cl_identity *identity, field fields[IDENTITY_FIELDS])
{
    const ep_cl_device *device = identity->device;
    fields[0] = (field){"device", device->name};
    fields[1] = (field){"options", identity->options};
    fields[2] = (field){"platform_version", device->platform_version};
    fields[3] = (field){"device_version", device->version};
    fields[4] = (field){"driver", device->driver};
    fields[5] = (field){"source", identity->source_hash};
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
                                 const ep_cl_variant *variant)
{
    ep_cl_identity identity = {.device = device};
    hash_to_text(ep_filter_source, strlen(ep_filter_source), identity.source_hash);
    ep_cl_build_options(plan, variant, identity.options);
    return identity;
}

void ep_cl_file_name(const ep_cl_identity *identity, char name[EP_CL_FILE_NAME_SIZE])
{
    field fields[IDENTITY_FIELDS];
    list_fields(identity, fields);
    snprintf(name, EP_CL_FILE_NAME_SIZE, "%016" PRIx64 "-%08" PRIx32, hash_fields(fields, 2),
             (uint32_t)hash_fields(fields, IDENTITY_FIELDS));
}

static void write_identity(FILE *file, const ep_cl_identity *identity)
{
    field fields[IDENTITY_FIELDS];
    list_fields(identity, fields);
    for (int i = 0; i < IDENTITY_FIELDS; i++)
        fprintf(file, "%s %s\n", fields[i].key, fields[i].value);
}

static ep_status check_identity(const ep_record *record, const ep_cl_identity *identity,
                                ep_error *error)
{
    field fields[IDENTITY_FIELDS];
    list_fields(identity, fields);
    for (int i = 0; i < IDENTITY_FIELDS; i++) {
        char found[EP_CL_OPTIONS_SIZE];
        if (!ep_record_text(record, fields[i].key, found, sizeof found))
            return ep_fail(error, EP_ERROR_IO, "it is damaged: it names no %s", fields[i].key);
        if (strcmp(found, fields[i].value) != 0)
            return ep_fail(error, EP_ERROR_IO, "it was made for %s \"%s\", not \"%s\"",
                           fields[i].key, found, fields[i].value);
    }
    return EP_OK;
}

void ep_cl_write_binary(FILE *file, const ep_cl_identity *identity, const ep_cl_binary *binary)
{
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
    EP_TRY(check_identity(&record, identity, error));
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

void ep_cl_write_tuning(FILE *file, const ep_cl_identity *identity, const ep_cl_tuning *tuning)
{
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
    EP_TRY(check_identity(&record, identity, error));
    if (!ep_record_text(&record, "variant", name, sizeof name) || !ep_cl_variant_named(name) ||
        !ep_record_integer(&record, "rows_per_item", 1, MAX_SHAPE, &rows) ||
        !ep_record_integer(&record, "group_width", 1, MAX_SHAPE, &width) ||
        !ep_record_integer(&record, "group_height", 1, MAX_SHAPE, &height))
        return ep_fail(error, EP_ERROR_IO, "it is damaged: its variant or shape is impossible");
    *tuning = (ep_cl_tuning){ep_cl_variant_named(name), (int)rows, (int)width, (int)height};
    return EP_OK;
}
