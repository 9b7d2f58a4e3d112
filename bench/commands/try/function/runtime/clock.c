/* The engine's clock. Unlike a whole program, a function is told the true time too. */
#include "support/clock.h"
#include "commands/try/program/runtime/clocks.h"

#include <omp.h>
#include <time.h>

double be_now_s(void) {
    return system_clock_s();
}

static int64_t now_ns(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

RegionClocks be_region_clocks(void) {
    return (RegionClocks){.start_ns = {[STEADY_CLOCK] = now_ns(CLOCK_MONOTONIC),
                                       [WALL_CLOCK] = now_ns(CLOCK_REALTIME),
                                       [OPENMP_CLOCK] = (int64_t)(1e9 * omp_get_wtime())}};
}
