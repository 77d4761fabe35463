#include "cli/doctor/probe.h"

#include "base/wait.h"
#include "cli/measuring/host.h"
#include "cli/open_context.h"
#include "cli/standard_streams.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const double FRAMES_SECONDS = 30; /* for the self-check's frames, after its build */

enum {
    FINISHED = 42 /* a child's exit status; a driver that calls exit() will not pick it */
};

typedef struct probe {
    const ep_params *params;
    const char *icd_file;
    void (*run)(const struct probe *probe, void *result);
    size_t result_size;
    ep_allowance allowance;
    int heap;
} probe;

static ep_status wait_for_child(pid_t child, ep_allowance allowance, const ep_hooks *hooks,
                                ep_error *error)
{
    clockid_t cpu_clock = CLOCK_PROCESS_CPUTIME_ID;
    clock_getcpuclockid(child, &cpu_clock);
    ep_time_limit limit = ep_time_limit_start(allowance, cpu_clock);
    ep_status status = EP_OK;
    int ending = 0;
    while (status == EP_OK && waitpid(child, &ending, WNOHANG) == 0) {
        status = ep_pause(limit.deadline, hooks, error);
        if (status == EP_TIMEOUT && ep_time_limit_extend(&limit))
            status = EP_OK;
    }
    /* The killed child is not waited for, since one that is stuck in the kernel may never die. */
    if (status != EP_OK)
        kill(child, SIGKILL);
    if (status == EP_TIMEOUT && limit.is_busy)
        return ep_fail(error, EP_ERROR_HUNG,
                       "the driver was still computing after %g s; a longer --build-timeout gives "
                       "it more time",
                       allowance.busy_seconds);
    if (status == EP_TIMEOUT)
        return ep_fail(error, EP_ERROR_HUNG, "the driver hangs: it gave no answer in %g s",
                       allowance.seconds);
    if (status == EP_OK && !(WIFEXITED(ending) && WEXITSTATUS(ending) == FINISHED))
        return ep_fail(error, EP_ERROR_DEVICE, "the driver crashed (%s)",
                       WIFSIGNALED(ending) ? strsignal(WTERMSIG(ending)) : "it exited");
    return status;
}

static ep_status run_in_child(const probe *probe, void *result, ep_error *error)
{
    const ep_hooks hooks = ep_hooks_of(probe->params);
    void *shared =
        mmap(NULL, probe->result_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return ep_out_of_memory(error);
    signal(SIGCHLD, SIG_DFL);
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        fclose(standard_output());
        probe->run(probe, shared);
        _exit(FINISHED);
    }
    const ep_status status = child < 0 ? ep_fail_io(error, "start", "a process")
                                       : wait_for_child(child, probe->allowance, &hooks, error);
    if (status == EP_OK)
        memcpy(result, shared, probe->result_size);
    munmap(shared, probe->result_size);
    return status;
}

static void list_devices(const probe *probe, void *result)
{
    ep_path library;
    /* ocl-icd takes a file in the first variable; Khronos's loader, a library in the second. */
    if (probe->icd_file && ep_read_text(probe->icd_file, library.text, sizeof library.text)) {
        setenv("OCL_ICD_VENDORS", probe->icd_file, 1);
        setenv("OCL_ICD_FILENAMES", library.text, 1);
    }
    ep_inspect_devices(probe->params, result);
}

ep_status probe_devices(const ep_params *params, const char *icd_file, ep_device_list *list,
                        ep_error *error)
{
    probe probe = {
        params, icd_file, list_devices, sizeof *list, ep_inspect_listing_allowance(params), -1};
    /* One vendor gets half the time, since all of them together have already had the whole. */
    if (icd_file)
        probe.allowance.seconds /= 2;
    ep_inspect_no_devices(params, list);
    return run_in_child(&probe, list, error);
}

static ep_status check_sizes(ep_context *context, ep_error *error)
{
    static const int SIZES[][2] = {{1, 1}, {5, 3}, {333, 77}, {640, 360}};
    ep_status status = EP_OK;
    for (size_t i = 0; i < EP_COUNT(SIZES) && status == EP_OK; i++) {
        frame_set set;
        status = frame_set_open(&set, context, false, SIZES[i][0], SIZES[i][1], 2, error);
        if (status == EP_OK)
            status = frame_set_verify(&set, EP_TASK_FILTER, error);
        frame_set_close(&set);
    }
    return status;
}

/* The rows have padding, as a decoder's do. A stale cache shows when a buffer's picture changes. */
static ep_status check_through_heap(ep_context *context, int heap, ep_error *error)
{
    const host_load load = {HOST_DMABUF, .frames = 4, .heap = heap};
    frame_set set;
    timing timing;
    ep_status status = frame_set_open(&set, context, false, 600, 360, 2, error);
    if (status == EP_OK)
        status = time_host(&set, &context, 1, &load, &timing, error);
    frame_set_close(&set);
    return status;
}

static void check_pixels(const probe *probe, void *result)
{
    self_check *check = result;
    ep_context *context;
    if (ep_open(probe->params, &context, &check->result) != EP_OK)
        return;
    ep_info info;
    ep_get_info(context, &info);
    snprintf(check->name, sizeof check->name, "%s", info.device_name);
    snprintf(check->variant, sizeof check->variant, "%s", info.variant);
    if (info.kernel_origin)
        snprintf(check->kernels, sizeof check->kernels, "%s, %s, from %s%s%s", info.variant,
                 info.is_tuned ? "tuned" : "not tuned", info.kernel_origin,
                 *info.kernel_reason ? "; no stored binary could be used: " : "",
                 info.kernel_reason);
    check->result.status = probe->heap < 0
                               ? check_sizes(context, &check->result)
                               : check_through_heap(context, probe->heap, &check->result);
    ep_get_info(context, &info);
    check->is_copied = info.copied_frames > 0;
    ep_close(&context);
}

void probe_pixels(const ep_params *given, int heap, self_check *check)
{
    /* The check takes no lock, sets no clocks, never pauses to cool, and logs nothing. */
    ep_params params = native_params(given);
    params.device = given->device;
    params.no_lock = true;
    params.max_celsius = INFINITY;
    params.log = NULL;
    const ep_allowance survey = ep_inspect_listing_allowance(&params);
    const double rest = params.build_timeout + FRAMES_SECONDS;
    const probe probe = {&params,
                         NULL,
                         check_pixels,
                         sizeof *check,
                         {survey.seconds + rest, survey.busy_seconds + rest},
                         heap};
    ep_error error;
    *check = (self_check){0};
    if (run_in_child(&probe, check, &error) != EP_OK)
        check->result = error;
}
