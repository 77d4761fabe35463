#include "cli/doctor/diagnosis.h"

#include "cli/report.h"
#include "cli/standard_streams.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORKING_MESA "Mesa 25.0 or later (mesa-opencl-icd; on Debian 12, from bookworm-backports)"

/* What the machine's files say. /dev, /etc and /usr are taken to lie beside the sysfs root. */
typedef struct clues {
    ep_path vendors_folder, libmali, device_node;
    glob_t vendors;
    bool has_mali_vendor, has_mesa_driver;
} clues;

static void add_cause(json_t *causes, const char *cause, const char *fix)
{
    show_wrapped("  Cause: ", "%s", cause);
    show_wrapped("  Fix:   ", "%s", fix);
    json_array_append_new(
        causes, json_pack("{s:o, s:o}", "cause", json_text(cause), "fix", json_text(fix)));
}

/* An empty path if nothing matches. */
static ep_path first_match(const char *folder, const char *pattern)
{
    glob_t matches;
    ep_path match = {""};
    if (glob(ep_path_of("%s/%s", folder, pattern).text, GLOB_BRACE, NULL, &matches) == 0)
        match = ep_path_of("%s", matches.gl_pathv[0]);
    globfree(&matches);
    return match;
}

static void gather(const ep_params *params, clues *clues)
{
    const char *sysfs = params->sysfs_root, *vendors = getenv("OCL_ICD_VENDORS");
    ep_path root = {""};
    if (!realpath(ep_path_of("%s/..", sysfs).text, root.text) || strcmp(root.text, "/") == 0)
        root.text[0] = '\0';
    *clues = (struct clues){
        .vendors_folder = vendors && *vendors ? ep_path_of("%s", vendors)
                                              : ep_path_of("%s/etc/OpenCL/vendors", root.text),
        .libmali = first_match(root.text, "usr/{,local/}lib{,64,/*}{,/mali}/libmali*.so*"),
        .device_node = ep_path_of("%s/dev/mali0", root.text),
        .has_mesa_driver =
            first_match(sysfs, "bus/platform/drivers/pan{frost,thor}/*.gpu").text[0]};
    glob(ep_path_of("%s{.icd,/*.icd}", clues->vendors_folder.text).text, GLOB_BRACE, NULL,
         &clues->vendors);
    for (size_t i = 0; i < clues->vendors.gl_pathc; i++) {
        char library[256];
        ep_read_text(clues->vendors.gl_pathv[i], library, sizeof library);
        clues->has_mali_vendor |= strcasestr(library, "mali") != NULL;
    }
}

static bool has_problem(const ep_driver_facts *drivers, const char *platform, const char *message)
{
    for (int i = 0; i < drivers->problem_count; i++)
        if (strcasestr(drivers->problems[i].platform, platform) &&
            strstr(drivers->problems[i].message, message))
            return true;
    return false;
}

static void check_loader(const ep_driver_facts *drivers, const clues *clues, json_t *causes)
{
    if (drivers->library_count == 0)
        add_cause(causes,
                  ep_path_of("no OpenCL library could be loaded: %s", drivers->load_failure).text,
                  "install an ICD loader (ocl-icd-libopencl1) and the board's libmali package, or "
                  "name a library in EDGEPIPE_OPENCL_LIBRARY");
    else if (drivers->platform_count == 0 && clues->vendors.gl_pathc == 0)
        add_cause(causes,
                  ep_path_of("the OpenCL loader has no vendors: there is no .icd file in %s",
                             clues->vendors_folder.text)
                      .text,
                  "install the board's libmali package (not a nocl one), or " WORKING_MESA);
    if (clues->libmali.text[0] && !clues->has_mali_vendor && !drivers->has_loaded_libmali)
        add_cause(causes, ep_path_of("%s is present but not registered", clues->libmali.text).text,
                  ep_path_of("write its path into %s/mali.icd, or into EDGEPIPE_OPENCL_LIBRARY",
                             clues->vendors_folder.text)
                      .text);
}

static void check_libmali(const ep_driver_facts *drivers, const clues *clues, json_t *causes)
{
    const char *node = clues->device_node.text;
    /* libmali says CL_OUT_OF_HOST_MEMORY (-6) whenever it cannot use its kernel driver. */
    const bool has_refused = has_problem(drivers, "", "(-6)");
    if (!has_refused && !clues->libmali.text[0] && !clues->has_mali_vendor &&
        !drivers->has_loaded_libmali)
        return;
    if (clues->has_mesa_driver)
        add_cause(causes,
                  "libmali is installed, but the kernel's panfrost or panthor driver has the GPU",
                  "boot the vendor's kernel with its mali driver, or set RUSTICL_ENABLE=panfrost "
                  "and install " WORKING_MESA);
    else if (access(node, F_OK) != 0)
        add_cause(causes, ep_path_of("%s is missing, so the kernel has no mali driver", node).text,
                  "boot the vendor's kernel with the GPU enabled; in a container, pass "
                  "--device /dev/mali0");
    else if (access(node, R_OK | W_OK) != 0)
        add_cause(causes, ep_path_of("%s cannot be opened: %s", node, strerror(errno)).text,
                  "join its group (usually: sudo usermod -aG video $USER), and log in again");
    else if (has_refused)
        add_cause(causes, "libmali cannot use the kernel's mali driver (it says -6)",
                  "install the libmali build for this GPU and this kernel");
}

static void check_rusticl(const ep_driver_facts *drivers, json_t *causes)
{
    const char *enabled = getenv("RUSTICL_ENABLE");
    if (has_problem(drivers, "", EP_CRASHING_DRIVER))
        add_cause(causes, "this Mesa is too old: its compiler crashes on any kernel for a Mali",
                  "install " WORKING_MESA);
    if (has_problem(drivers, "rusticl", "no device") && !(enabled && strstr(enabled, "panfrost")))
        add_cause(
            causes, "Mesa's Rusticl is installed, and shows no GPU unless it is enabled",
            "export RUSTICL_ENABLE=panfrost, and be in the group render; it needs " WORKING_MESA);
}

json_t *diagnose_missing_gpu(const ep_params *params, const ep_driver_facts *drivers)
{
    json_t *causes = json_array();
    clues clues;
    gather(params, &clues);
    check_loader(drivers, &clues, causes);
    check_libmali(drivers, &clues, causes);
    check_rusticl(drivers, causes);
    if (json_array_size(causes) == 0)
        add_cause(causes, "no installed OpenCL driver offers a GPU",
                  "install the board's libmali package, the GPU maker's driver, or " WORKING_MESA);
    globfree(&clues.vendors);
    return causes;
}

json_t *diagnose_broken_driver(const ep_params *params, const ep_error *failure)
{
    static ep_device_list alone;
    const char *named = getenv("EDGEPIPE_OPENCL_LIBRARY");
    const bool is_named = named && *named;
    json_t *causes = json_array();
    clues clues;
    gather(params, &clues);
    for (size_t i = 0; i < clues.vendors.gl_pathc && !is_named; i++) {
        const char *vendor = clues.vendors.gl_pathv[i];
        ep_error error;
        if (probe_devices(params, vendor, &alone, &error) != EP_OK)
            add_cause(causes, ep_path_of("with the vendor %s, %s", vendor, error.message).text,
                      "move that file away, or reinstall its driver; it blocks all the others");
        for (int k = 0; k < alone.device_count; k++)
            show_wrapped("  ", "%s works alone, and has %s", vendor, alone.devices[k].name);
    }
    if (json_array_size(causes) == 0)
        add_cause(causes,
                  ep_path_of("in %s, %s", is_named ? named : "OpenCL", failure->message).text,
                  "reinstall that driver, or name a working one in EDGEPIPE_OPENCL_LIBRARY");
    globfree(&clues.vendors);
    return causes;
}
