/* The device and source that the files in tests/formats were made for. */
#ifndef EP_TESTS_STORED_IDENTITY_H
#define EP_TESTS_STORED_IDENTITY_H

#include "opencl/store_format.h"

static const ep_cl_device STORED_DEVICE = {
    .facts = {.name = "Mali-G52 r1p0",
              .platform_version = "OpenCL 3.0 v1.g13p0-01eac0",
              .version = "OpenCL 3.0 v1.g13p0-01eac0",
              .driver = "3.0"}};
static const ep_cl_identity STORED_IDENTITY = {&STORED_DEVICE, "0123456789abcdef", "-DRADIUS=2"};

#endif
