#include "filter/operations.h"

#include "filter/marks.h"
#include "filter/sums.h"

const ep_traits ep_operations[EP_OPERATION_COUNT] = {
    [EP_OPERATION_BLUR] = {.output = EP_FORMAT_GREY, .keeps_colour = true},
    [EP_OPERATION_MAGNITUDE] = {.reach = 1, .output = EP_FORMAT_GREY},
    [EP_OPERATION_GRADIENTS] = {.reach = 1, .output = EP_FORMAT_GRADIENTS},
    [EP_OPERATION_CANNY] = {.reach = 2,
                            .output = EP_FORMAT_GREY,
                            .work_bytes = ep_marks_bytes,
                            .finishes_on_host = true},
    [EP_OPERATION_SHARPNESS] = {.reach = 1,
                                .output = EP_FORMAT_NONE,
                                .work_bytes = ep_sums_bytes,
                                .finishes_on_host = true},
};
