/*
 * What can follow the blur, and all that the pipeline must know of each. cpu/band.c and
 * opencl/passes.c have tables under the same index, which say how it is computed.
 */
#ifndef EP_FILTER_OPERATIONS_H
#define EP_FILTER_OPERATIONS_H

#include "edgepipe.h"

typedef enum ep_operation {
    EP_OPERATION_BLUR, /* nothing follows */
    EP_OPERATION_MAGNITUDE,
    EP_OPERATION_GRADIENTS,
    EP_OPERATION_CANNY,
    EP_OPERATION_SHARPNESS,
    EP_OPERATION_COUNT,
} ep_operation;

typedef struct ep_traits {
    int reach;        /* the blurred rows above and below it that a row of output depends on */
    ep_format output; /* for a grey input */
    size_t (*work_bytes)(int width, int height); /* NULL if it needs no work memory */
    bool keeps_colour;                           /* it can give the input's own format */
    bool finishes_on_host; /* back ends fill the work memory, and cpu/finish.c writes the output */
} ep_traits;

extern const ep_traits ep_operations[EP_OPERATION_COUNT];

#endif
