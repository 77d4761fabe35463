/* Kernel binary files and tuning results, as bytes. docs/formats.md describes both. */
#ifndef EP_OPENCL_STORE_FORMAT_H
#define EP_OPENCL_STORE_FORMAT_H

#include "opencl/build.h"

#include <stdio.h>

/* What a binary must match. A tuning result outlives the source, and suits any gain or threshold.
 */
typedef struct ep_cl_identity {
    const ep_cl_device *device;
    char source_hash[17];
    char options[EP_CL_OPTIONS_SIZE];
} ep_cl_identity;

/* A binary belongs to a variant. A tuning result chooses one, so for that `variant` is NULL. */
ep_cl_identity ep_cl_identity_of(const ep_cl_device *device, const ep_plan *plan,
                                 const ep_cl_variant *variant, ep_cl_levels levels);

/*
 * A file's name, less its extension. The first EP_CL_NAME_PREFIX characters depend only on the
 * device and the options, so files for another driver or source are found and can be explained.
 */
enum {
    EP_CL_NAME_PREFIX = 17,
    EP_CL_FILE_NAME_SIZE = 26,
};
void ep_cl_binary_name(const ep_cl_identity *identity, char name[EP_CL_FILE_NAME_SIZE]);
void ep_cl_tuning_name(const ep_cl_identity *identity, char name[EP_CL_FILE_NAME_SIZE]);

void ep_cl_write_binary(FILE *file, const ep_cl_identity *identity, const ep_cl_binary *binary);
void ep_cl_write_tuning(FILE *file, const ep_cl_identity *identity, const ep_cl_tuning *tuning);

/* Each checks everything about the bytes. The binary is a copy, which the caller frees. */
ep_status ep_cl_parse_binary(const void *bytes, size_t size, const ep_cl_identity *identity,
                             ep_cl_binary *binary, ep_error *error);
ep_status ep_cl_parse_tuning(const void *bytes, size_t size, const ep_cl_identity *identity,
                             ep_cl_tuning *tuning, ep_error *error);

#endif
