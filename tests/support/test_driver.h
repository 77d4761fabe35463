#ifndef EP_TESTS_TEST_DRIVER_H
#define EP_TESTS_TEST_DRIVER_H

#include <stdatomic.h>
#include <stdbool.h>

/* harness.py reads these from a file, in this order. */
typedef struct driver_counters {
    atomic_llong calls, objects, kernels, binaries_seen, launches, last_group_width, maps,
        transfers, hanging, inputs_read_back, row_transfers;
} driver_counters;

const driver_counters *test_driver_counters(void);

/* The next launch, and so its queue, stands still from a call with true until one with false. */
void test_driver_hold(bool holds);

#endif
