/* What the registered OpenCL vendors say of a GPU, without loading any of them. */
#ifndef EP_OPENCL_VENDORS_H
#define EP_OPENCL_VENDORS_H

#include <stdbool.h>

/* Whether there are vendors, and none can have a GPU. Loading PoCL takes longer than a photograph.
 */
bool ep_cl_vendors_lack_gpu(void);

#endif
