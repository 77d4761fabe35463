#include "cli/signals.h"

#include "base/threads.h"

#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

static const struct timespec GRACE = {.tv_sec = 2}, ECHO = {.tv_nsec = 100000000};

static atomic_int caught;
static sigset_t watched;
static sem_t is_watching;
static void (*first_step)(void), (*last_step)(void);

static void note(int signal_number)
{
    int none = 0;
    atomic_compare_exchange_strong(&caught, &none, signal_number);
}

static void allow_default_action(int signal_number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal_number);
    signal(signal_number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
}

/* Writing the report can block too, as on a pipe that nobody reads, so a timer ends the process. */
static void start_kill_timer(void)
{
    timer_t timer;
    struct sigevent fatal = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = caught};
    if (timer_create(CLOCK_MONOTONIC, &fatal, &timer) == 0)
        timer_settime(timer, 0, &(struct itimerspec){.it_value = GRACE}, NULL);
    if (caught != SIGPIPE)
        allow_default_action(caught);
}

/* timeout(1) signals its child and then the whole group, which is one request and not two. */
static void drop_echo(int signal_number)
{
    sigset_t same;
    sigemptyset(&same);
    sigaddset(&same, signal_number);
    sigtimedwait(&same, NULL, &ECHO);
}

static void *watch(void *unused)
{
    int signal_number = 0;
    sem_post(&is_watching);
    sigwait(&watched, &signal_number);
    note(signal_number);
    first_step();
    drop_echo(signal_number);
    /* A second signal cuts the grace short, unless it only stands for another failed write. */
    sigdelset(&watched, SIGPIPE);
    sigtimedwait(&watched, NULL, &GRACE);
    start_kill_timer();
    last_step();
    signals_die_if_caught();
    return unused;
}

ep_status signals_start(void (*at_once)(void), void (*at_last)(void), ep_error *error)
{
    first_step = at_once;
    last_step = at_last;
    sigemptyset(&watched);
    sigaddset(&watched, SIGINT);
    sigaddset(&watched, SIGTERM);
    sigaddset(&watched, SIGPIPE);
    /* Under nohup, a hang-up must stay ignored. */
    struct sigaction hang_up;
    if (sigaction(SIGHUP, NULL, &hang_up) != 0 || hang_up.sa_handler != SIG_IGN)
        sigaddset(&watched, SIGHUP);
    /* With SIGXFSZ blocked, exceeding the limit on file size is an ordinary failed write. */
    sigset_t blocked = watched;
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);

    pthread_t thread;
    sem_init(&is_watching, 0, 0);
    EP_TRY(ep_thread_start(&thread, watch, NULL, error));
    pthread_detach(thread);
    /* A thread that is starting may hold a sanitizer's lock, on which a forked child would hang. */
    sem_wait(&is_watching);
    return EP_OK;
}

int signals_caught(void)
{
    return caught;
}

void signals_raise(int signal_number)
{
    note(signal_number);
    kill(getpid(), signal_number);
}

void signals_die_if_caught(void)
{
    const int signal_number = caught;
    if (!signal_number)
        return;
    allow_default_action(signal_number);
    raise(signal_number);
    /* A container's first process is immune to its own signals. */
    _exit(128 + signal_number);
}
