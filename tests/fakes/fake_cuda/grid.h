/* Runs a kernel's threads on the CPU. Each block is a system thread, and each of its threads a
 * coroutine, which runs until it must wait for others. */
#ifndef TESTS_FAKE_CUDA_GRID_H
#define TESTS_FAKE_CUDA_GRID_H

#include <stdbool.h>
#include <stdint.h>

enum { RESIDENT_THREADS = 256 }; /* on one multiprocessor, and so in one block */

typedef struct {
    void (*thread_main)(const uint64_t *parameters);
    uint64_t parameters[512];
    unsigned blocks, block_threads;
    unsigned blocks_at_once;
} Grid;

typedef enum { GRID_DONE, GRID_RUNNING, GRID_TRAPPED } GridStatus;

void grid_start(const Grid *launched);
GridStatus grid_status(void);

#endif
