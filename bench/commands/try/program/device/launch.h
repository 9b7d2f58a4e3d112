/* What the host hands to every kernel, ahead of the kernel's own uniforms. */
#ifndef TRY_PROGRAM_DEVICE_LAUNCH_H
#define TRY_PROGRAM_DEVICE_LAUNCH_H

#include "clocks.h"

#include <stdint.h>

enum { MAX_BLOCKS = 8192, MAX_BLOCK_THREADS = 1024, WARP_THREADS = 32 };
enum { MAX_REDUCED_WORDS = 32 }; /* of one reduction's variables together */

/* In the GPU's memory. It starts as zeros, and a kernel leaves it fit for the next. */
typedef struct {
    _Alignas(128) uint32_t arrivals;
    _Alignas(128) uint32_t next_ticket;
    _Alignas(128) uint32_t served_ticket;
    _Alignas(128) uint64_t partial_results[2][MAX_BLOCKS * MAX_REDUCED_WORDS];
} GridState;

enum { STOP_NONE = -1, STOP_OUT_OF_MEMORY = -2 };

/* In pinned memory, where the host can read it even after a fault. */
typedef struct {
    int64_t stop_reason;
    int64_t most_threads;         /* that a loop could use, if more than the host knew */
    struct PrintRoom *print_room; /* from the host */
    int64_t has_printed;
    RegionClocks clocks; /* from the host */
} KernelReport;

/* The threads of each gang in one nest. There are 1, 2, 4, 8, 16 or 32 lanes, or a whole block. */
typedef struct {
    uint32_t workers, lanes;
} GangShape;

enum { MAX_NESTS = 16 };

/* It is passed as parameters of eight bytes, and the pointers come first. */
typedef struct {
    GridState *grid;
    KernelReport *report;
    char *private_memory;
    int64_t private_bytes;          /* for each thread */
    int64_t max_threads;            /* as the program believes */
    int64_t most_threads;           /* that the host knows a loop could use */
    int64_t slice_first, slice_end; /* the only iterations to run, unless the end is 0 */
    GangShape gangs[MAX_NESTS];
} Launch;

enum { LAUNCH_POINTERS = 3, LAUNCH_WORDS = sizeof(Launch) / 8 };

/* Room for a thread's state in team.c. It ends up in registers. */
enum { THREAD_STATE_WORDS = 48 };

#endif
