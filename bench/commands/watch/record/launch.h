/* Runs a program with the interposer in it, and otherwise as a shell would. */
#ifndef WATCH_RECORD_LAUNCH_H
#define WATCH_RECORD_LAUNCH_H

#include "profile.h"

#include <signal.h>

/* The signal state that `watch` inherited, and that the program must get. */
typedef struct {
    sigset_t blocked;
    struct sigaction on_child;
} Signals;

typedef struct Launch {
    char *const *command; /* ends with NULL; its arguments are erased once the program has them */
    bool is_self_test;    /* its output goes nowhere, and it is not sampled */
    bool lacks_interposer;
    bool needs_stdout; /* `watch` will write there, and so keeps it open */
    /* Optional: called every few seconds while it runs. */
    void (*periodic_callback)(const struct Launch *launch);
    const void *context;

    Monitor monitor;
    Profile *profile; /* if it is sampled */
    Signals signals;
    uint64_t start;
    double wall_s;
    int status; /* as waitpid gives it */
} Launch;

/* Fails with a shell's status, 126 or 127, if the program cannot be started. Close it either way.
 * Signals that come after the program's end wait until then. */
bool launch_run(Launch *launch, Error *error);
double launch_elapsed_s(const Launch *launch);
void launch_close(Launch *launch);

/* Whether the interposer sees a call of qsort in a program that is known to make one. */
bool launch_self_test(void);
/* Ends this process with the signal that ended the program, if one did. */
void launch_repeat_signal(int status);

#endif
