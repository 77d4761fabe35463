/* The questions that `doctor` asks of the drivers, each in a child process. */
#ifndef EP_CLI_DOCTOR_PROBE_H
#define EP_CLI_DOCTOR_PROBE_H

#include "base/files.h"
#include "inspect/device_facts.h"

/*
 * Lists the devices of the vendor in one .icd file or, if that is NULL, all of them. A driver that
 * never answers gives EP_ERROR_HUNG, and one that crashes EP_ERROR_DEVICE.
 */
ep_status probe_devices(const ep_params *params, const char *icd_file, ep_device_list *list,
                        ep_error *error);

typedef struct self_check {
    char name[EP_NAME_SIZE], variant[32], kernels[1024];
    char reason[sizeof((ep_info *)0)->reason];
    bool is_native;
    bool is_copied; /* a frame took a copy */
    ep_error result;
} self_check;

/*
 * Filters a few frames on the `given` device, and compares them with portable C's. They come from
 * the dma-heap of that descriptor or, if it is -1, from the pool.
 */
void probe_pixels(const ep_params *given, int heap, self_check *check);

/* Only opens a context as a run would, to see which device it gets. */
void probe_choice(const ep_params *given, self_check *check);

/* For a child: the pool's frames of several sizes, on a named device. */
ep_status check_sizes(ep_context *context, bool is_colour, ep_error *error);

#endif
