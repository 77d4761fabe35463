/*
 * Kernel binaries, tuning results and timings, as records (base/record.h).
 *
 * Each begins with an identity: `device`, `platform_version`, `device_version` and `driver` as
 * OpenCL reports them (with libmali only the two versions show the driver's build), the compiler's
 * `options`, and `source`, the XXH64 of the kernels' text. Then come:
 *
 *     kernels 1   length, checksum (XXH64), and the driver's binary as the payload
 *     tuning 1    variant, rows_per_item, group_width, group_height
 *     timings 1   <queue|plain|dmabuf>_<gpu|native>_<wall|cpu>_ns; 0 if it was not measured
 */
#ifndef EP_OPENCL_STORE_FORMAT_H
#define EP_OPENCL_STORE_FORMAT_H

#include "base/timings.h"
#include "opencl/build.h"

#include <stdio.h>

#define EP_CL_BINARY_EXTENSION ".bin"
#define EP_CL_TUNING_EXTENSION ".tuning"

/* What a binary must match. The others outlive the source, and suit any gain or threshold. */
typedef struct ep_cl_identity {
    const ep_cl_device *device;
    char source_hash[17];
    char options[EP_CL_OPTIONS_SIZE];
} ep_cl_identity;

/* A binary belongs to a variant. For the others, `variant` is NULL. */
ep_cl_identity ep_cl_identity_of(const ep_cl_device *device, const ep_plan *plan,
                                 const ep_cl_variant *variant, ep_cl_levels levels);

typedef struct ep_cl_file_kind {
    const char *extension;
    void (*write)(FILE *file, const ep_cl_identity *identity, const void *contents);
} ep_cl_file_kind;

/* Their contents are an ep_cl_binary, an ep_cl_tuning and an ep_timings. */
extern const ep_cl_file_kind ep_cl_binary_file, ep_cl_tuning_file, ep_cl_timings_file;

/*
 * A file's name, less its extension. The first EP_CL_NAME_PREFIX characters depend only on the
 * device and the options, so files for another driver or source are found and can be explained.
 */
enum {
    EP_CL_NAME_PREFIX = 17,
    EP_CL_FILE_NAME_SIZE = 26,
};
void ep_cl_file_name(const ep_cl_identity *identity, const ep_cl_file_kind *kind,
                     char name[EP_CL_FILE_NAME_SIZE]);

/* Each checks everything about the bytes. The binary is a copy, which the caller frees. */
ep_status ep_cl_parse_binary(const void *bytes, size_t size, const ep_cl_identity *identity,
                             ep_cl_binary *binary, ep_error *error);
ep_status ep_cl_parse_tuning(const void *bytes, size_t size, const ep_cl_identity *identity,
                             ep_cl_tuning *tuning, ep_error *error);
ep_status ep_cl_parse_timings(const void *bytes, size_t size, const ep_cl_identity *identity,
                              ep_timings *timings, ep_error *error);

#endif
