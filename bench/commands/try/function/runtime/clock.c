/* The engine's clock. Unlike a whole program, a function is told the true time too. */
#include "commands/try/program/runtime/clocks.h"

#include <time.h>

double be_now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
