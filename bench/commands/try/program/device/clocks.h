/* The time, as a region is told it. */
#ifndef TRY_PROGRAM_DEVICE_CLOCKS_H
#define TRY_PROGRAM_DEVICE_CLOCKS_H

#include <stdint.h>

typedef enum { STEADY_CLOCK, WALL_CLOCK, OPENMP_CLOCK, CLOCK_KINDS } ClockKind;

/* A check needs the CPU and the GPU to read the same times. So in a check the clocks do not run:
 * each of a thread's readings is CLOCK_JUMP_NS after its last. A loop that waits for some time to
 * pass then still ends. */
typedef struct {
    int64_t start_ns[CLOCK_KINDS];
    int64_t are_for_check;
} RegionClocks;

enum { CLOCK_JUMP_NS = 1371234567 };

int64_t be_clock_ns(ClockKind kind);

#endif
