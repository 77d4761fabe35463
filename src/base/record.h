/*
 * The layout of what the library stores: kernel binaries, tuning results and saved clocks.
 *
 *     edgepipe-<kind> <format version>
 *     <key> <value>
 *     ...
 *     <an empty line>
 *     <payload, if any>
 */
#ifndef EP_BASE_RECORD_H
#define EP_BASE_RECORD_H

#include "base/error.h"

/* Points into the bytes it was parsed from. */
typedef struct ep_record {
    const char *fields, *fields_end;
    const uint8_t *payload;
    size_t payload_size;
} ep_record;

ep_status ep_record_parse(const void *bytes, size_t size, const char *kind, int version,
                          ep_record *record, ep_error *error);

/* Each is false if the key is missing, or its value does not fit or lies out of range. */
bool ep_record_text(const ep_record *record, const char *key, char *value, size_t size);
bool ep_record_integer(const ep_record *record, const char *key, long long lowest,
                       long long highest, long long *value);

#endif
