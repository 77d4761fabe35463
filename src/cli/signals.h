/*
 * Signals are blocked everywhere and taken by one thread. The first asks the command to stop. If
 * it has not within a grace period, as when a driver hangs, or if another comes, that thread ends
 * the process itself.
 */
#ifndef EP_CLI_SIGNALS_H
#define EP_CLI_SIGNALS_H

#include "base/error.h"

/*
 * Call it before any thread starts. Both callbacks run on the signal thread: `at_once` when the
 * first signal comes, and `at_last` just before that thread ends the process.
 */
ep_status signals_start(void (*at_once)(void), void (*at_last)(void), ep_error *error);

/* The signal that is to end the process, or 0. */
int signals_caught(void);

/* Passes a signal to the signal thread. The kernel sends SIGPIPE only to the thread that wrote. */
void signals_raise(int signal_number);

/* Returns only if no signal was caught. */
void signals_die_if_caught(void);

#endif
