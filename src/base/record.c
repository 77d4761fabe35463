#include "base/record.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The rest of the first line in [from, end) that starts with `key` and a space. */
static bool find_value(const char *from, const char *end, const char *key, char *value, size_t size)
{
    const size_t prefix = strlen(key) + 1;
    for (const char *newline; (newline = memchr(from, '\n', (size_t)(end - from)));
         from = newline + 1) {
        const size_t length = (size_t)(newline - from);
        if (length < prefix || memcmp(from, key, prefix - 1) != 0 || from[prefix - 1] != ' ')
            continue;
        if (length - prefix >= size)
            return false;
        memcpy(value, from + prefix, length - prefix);
        value[length - prefix] = '\0';
        return true;
    }
    return false;
}

bool ep_record_text(const ep_record *record, const char *key, char *value, size_t size)
{
    return find_value(record->fields, record->fields_end, key, value, size);
}

bool ep_record_integer(const ep_record *record, const char *key, long long lowest,
                       long long highest, long long *value)
{
    char text[24], *end;
    if (!ep_record_text(record, key, text, sizeof text))
        return false;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return end != text && *end == '\0' && errno == 0 && *value >= lowest && *value <= highest;
}

ep_status ep_record_parse(const void *bytes, size_t size, const char *kind, int version,
                          ep_record *record, ep_error *error)
{
    const char *text = bytes;
    const char *blank = memmem(text, size, "\n\n", 2);
    if (!blank)
        return ep_fail(error, EP_ERROR_IO, "it is cut short, or is no edgepipe %s file", kind);
    const size_t header_size = (size_t)(blank - text) + 2;
    *record = (ep_record){text, blank + 1, (const uint8_t *)text + header_size, size - header_size};

    char magic[32];
    long long found;
    snprintf(magic, sizeof magic, "edgepipe-%s", kind);
    if (!ep_record_integer(record, magic, 0, INT32_MAX, &found))
        return ep_fail(error, EP_ERROR_IO, "it is no edgepipe %s file", kind);
    if (found != version)
        return ep_fail(error, EP_ERROR_IO, "its format version is %lld, and this release reads %d",
                       found, version);
    return EP_OK;
}
