/* The GPU's own instructions. The tests' stand-in for a GPU has these functions too. */
#ifndef TRY_PROGRAM_DEVICE_HARDWARE_H
#define TRY_PROGRAM_DEVICE_HARDWARE_H

#include <stdint.h>

uint32_t gpu_thread_in_block(void);
uint32_t gpu_threads_in_block(void);
uint32_t gpu_block(void);
uint32_t gpu_blocks(void);

void gpu_sync_block(void);
void gpu_fence(void);
void gpu_sleep(uint32_t nanoseconds);
int64_t gpu_time_ns(void);
/* The threads in `mask`, which are in one warp, all call these. */
void gpu_sync_warp(uint32_t mask);
uint32_t gpu_shuffle(uint32_t mask, uint32_t value, uint32_t from_lane);
/* MAX_REDUCED_WORDS for each of the block's warps. */
uint64_t *gpu_shared_words(void);
_Noreturn void gpu_trap(void);

#endif
