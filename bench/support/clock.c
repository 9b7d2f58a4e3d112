#include "clock.h"

#include <time.h>

/* Counted from the first reading, so that a double keeps every nanosecond. */
double clock_now_s(void) {
    static time_t origin;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (origin == 0)
        origin = now.tv_sec;
    return (double)(now.tv_sec - origin) + 1e-9 * (double)now.tv_nsec;
}

void clock_spin(double seconds) {
    double end_s = clock_now_s() + seconds;
    while (clock_now_s() < end_s)
        continue;
}
