/* The one clock that times both sides. The tests link a virtual one instead. */
#ifndef SUPPORT_CLOCK_H
#define SUPPORT_CLOCK_H

#include <time.h>

double clock_now_s(void);
/* Keeps this thread busy for that long, and touches no data. */
void clock_spin(double seconds);

/* For watching other processes: it is the same in all of them, and real in the tests too. */
static inline double system_clock_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
