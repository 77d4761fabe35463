#include "opencl/vendors.h"

#include "base/files.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

static bool has_render_node(void)
{
    glob_t nodes = {0};
    const bool is_found = glob("/dev/dri/renderD*", GLOB_NOSORT, NULL, &nodes) == 0;
    globfree(&nodes);
    return is_found;
}

/* A vendor's file holds the name of its library. */
static bool lacks_gpu(const char *vendor)
{
    char library[PATH_MAX];
    if (!ep_read_text(vendor, library, sizeof library))
        return false;
    if (strstr(library, "libRusticlOpenCL") || strstr(library, "libMesaOpenCL"))
        return !has_render_node();
    return strstr(library, "libpocl") || strstr(library, "liboclgrind");
}

bool ep_cl_vendors_lack_gpu(void)
{
    if (secure_getenv("OCL_ICD_FILENAMES") || secure_getenv("OPENCL_VENDOR_PATH"))
        return false;
    const char *place = secure_getenv("OCL_ICD_VENDORS");
    if (!place || !*place)
        place = "/etc/OpenCL/vendors";
    glob_t vendors = {0};
    /* The variable may name one vendor in place of a folder. */
    const bool is_folder = glob(ep_path_join(place, "*.icd").text, 0, NULL, &vendors) == 0;
    bool lack_gpu = is_folder || lacks_gpu(place);
    for (size_t i = 0; lack_gpu && i < vendors.gl_pathc; i++)
        lack_gpu = lacks_gpu(vendors.gl_pathv[i]);
    globfree(&vendors);
    return lack_gpu;
}
