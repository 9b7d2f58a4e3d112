/* What a GPU thread knows of itself. */
#ifndef TRY_PROGRAM_DEVICE_THREAD_H
#define TRY_PROGRAM_DEVICE_THREAD_H

#include "hardware.h"
#include "launch.h"
#include "printing.h"

#include <stdbool.h>

typedef struct {
    Launch launch;
    bool knows_number;          /* the region uses its thread number */
    int64_t start_ns, jumps_ns; /* if it reads a clock */
    int32_t nesting, criticals;
    uint32_t reductions;
    int32_t print_reason; /* of the call of printf that it is in, with the next */
    PrintedWord printed;
    uint32_t workers, worker, lane_bits, lane; /* in the present nest */
    uint32_t column, columns; /* the second is the most that a loop has had in this iteration */
    /* Its private memory is used from both ends: upwards by malloc, and downwards by the stack. */
    char *heap_start, *heap_top, *stack_top;
} Thread;

_Static_assert(sizeof(Thread) <= sizeof(uint64_t) * THREAD_STATE_WORDS,
               "a thread's state must fit its room");

/* offload/ replaces each call by a local variable of the kernel. */
Thread *be_this_thread(void);

static inline uint32_t thread_in_grid(void) {
    return gpu_block() * gpu_threads_in_block() + gpu_thread_in_block();
}

static inline uint32_t threads_in_grid(void) {
    return gpu_blocks() * gpu_threads_in_block();
}

static inline void keep_to_slice(int64_t *first, int64_t *end) {
    const Launch *launch = &be_this_thread()->launch;
    *first = launch->slice_end ? launch->slice_first : *first;
    *end = launch->slice_end ? launch->slice_end : *end;
}

static inline void note_wanted_threads(int64_t threads) {
    Launch *launch = &be_this_thread()->launch;
    if (threads <= launch->most_threads)
        return;
    launch->most_threads = threads;
    if (thread_in_grid() == 0)
        launch->report->most_threads = threads;
}

static inline uint64_t shuffle_word(uint32_t mask, uint64_t word, uint32_t from_lane) {
    return gpu_shuffle(mask, (uint32_t)word, from_lane) |
           (uint64_t)gpu_shuffle(mask, (uint32_t)(word >> 32), from_lane) << 32;
}

#endif
