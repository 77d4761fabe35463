#include "cli/doctor/child.h"

#include "base/files.h"
#include "base/wait.h"
#include "cli/report.h"
#include "cli/signals.h"
#include "cli/standard_streams.h"

#include <glob.h>
#include <math.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A child that is stuck in the kernel may never die. */
static const double DYING_SECONDS = 0.5;

static double deadline = INFINITY;

typedef struct answer {
    bool is_complete;
    max_align_t result[];
} answer;

void set_children_deadline(double seconds)
{
    deadline = seconds;
}

void expect_an_answer_within(double seconds)
{
    signal(SIGALRM, SIG_DFL);
    alarm((unsigned)ceil(seconds));
}

static int count_running_threads(void)
{
    glob_t threads = {0};
    char status[256];
    int count = 0;
    glob("/proc/self/task/*/stat", GLOB_NOSORT, NULL, &threads);
    for (size_t i = 0; i < threads.gl_pathc; i++)
        count +=
            ep_read_text(threads.gl_pathv[i], status, sizeof status) && !strstr(status, ") S ");
    globfree(&threads);
    return count;
}

void let_new_threads_settle(void)
{
    const double end = ep_deadline(1);
    while (count_running_threads() > 1 && ep_pause(end, &(ep_hooks){0}, NULL) == EP_OK)
        continue;
}

static bool must_stop(void *unused)
{
    (void)unused;
    return signals_caught() || report_seconds() > deadline;
}

static void put_down(pid_t child)
{
    const double end = ep_deadline(DYING_SECONDS);
    kill(child, SIGKILL);
    while (waitpid(child, NULL, WNOHANG) == 0 && ep_pause(end, &(ep_hooks){0}, NULL) == EP_OK)
        continue;
}

static ep_status wait_for_child(pid_t child, ep_allowance allowance, int *ending, ep_error *error)
{
    clockid_t cpu_clock = CLOCK_PROCESS_CPUTIME_ID;
    clock_getcpuclockid(child, &cpu_clock);
    ep_time_limit limit = ep_time_limit_start(allowance, cpu_clock);
    ep_status status = EP_OK;
    while (status == EP_OK && waitpid(child, ending, WNOHANG) == 0) {
        status = ep_pause(limit.deadline, &(ep_hooks){.cancelled = must_stop}, error);
        if (status == EP_TIMEOUT && ep_time_limit_extend(&limit))
            status = EP_OK;
    }
    if (status != EP_OK)
        put_down(child);
    if (status == EP_CANCELLED && !signals_caught())
        return ep_fail(error, EP_TIMEOUT, "its share of the five minutes ran out");
    if (status == EP_TIMEOUT && limit.is_busy)
        return ep_fail(error, EP_ERROR_HUNG,
                       "the driver was still computing after %g s; a longer --build-timeout gives "
                       "it more time",
                       allowance.busy_seconds);
    if (status == EP_TIMEOUT)
        return ep_fail(error, EP_ERROR_HUNG, "the driver hangs: it gave no answer in %g s",
                       allowance.seconds);
    return status;
}

static ep_status explain_ending(int ending, ep_error *error)
{
    if (WIFSIGNALED(ending) && WTERMSIG(ending) == SIGALRM)
        return ep_fail(error, EP_ERROR_HUNG, "the driver hangs: it computes, and gives no answer");
    return ep_fail(error, EP_ERROR_DEVICE, "the driver crashed (%s)",
                   WIFSIGNALED(ending) ? strsignal(WTERMSIG(ending)) : "it exited");
}

ep_status run_in_child(const child_work *work, void *result, ep_error *error)
{
    const size_t size = sizeof(answer) + work->result_size;
    answer *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return ep_out_of_memory(error);
    signal(SIGCHLD, SIG_DFL);
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        fclose(standard_output());
        work->run(work->input, shared->result);
        shared->is_complete = true;
        raise(SIGKILL);
    }
    int ending = 0;
    ep_status status = child < 0 ? ep_fail_io(error, "start", "a process")
                                 : wait_for_child(child, work->allowance, &ending, error);
    if (status == EP_OK && !shared->is_complete)
        status = explain_ending(ending, error);
    if (status == EP_OK)
        memcpy(result, shared->result, work->result_size);
    munmap(shared, size);
    return status;
}
