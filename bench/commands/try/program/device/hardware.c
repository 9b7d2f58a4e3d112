/* Built for nvptx64 by `try`. */
#include "hardware.h"

#include "launch.h"

uint32_t gpu_thread_in_block(void) {
    return (uint32_t)__nvvm_read_ptx_sreg_tid_x();
}

uint32_t gpu_threads_in_block(void) {
    return (uint32_t)__nvvm_read_ptx_sreg_ntid_x();
}

uint32_t gpu_block(void) {
    return (uint32_t)__nvvm_read_ptx_sreg_ctaid_x();
}

uint32_t gpu_blocks(void) {
    return (uint32_t)__nvvm_read_ptx_sreg_nctaid_x();
}

/* Unlike __syncthreads, this form lets a warp's lanes arrive one by one. */
void gpu_sync_block(void) {
    __nvvm_barrier_sync(0);
}

void gpu_fence(void) {
    __asm__ volatile("fence.acq_rel.gpu;" ::: "memory");
}

void gpu_sleep(uint32_t nanoseconds) {
    __asm__ volatile("nanosleep.u32 %0;" : : "r"(nanoseconds));
}

int64_t gpu_time_ns(void) {
    int64_t now = 0;
    __asm__ volatile("mov.u64 %0, %%globaltimer;" : "=l"(now) : : "memory");
    return now;
}

void gpu_sync_warp(uint32_t mask) {
    __nvvm_bar_warp_sync(mask);
}

uint32_t gpu_shuffle(uint32_t mask, uint32_t value, uint32_t from_lane) {
    return (uint32_t)__nvvm_shfl_sync_idx_i32(mask, (int)value, (int)from_lane, WARP_THREADS - 1);
}

uint64_t *gpu_shared_words(void) {
    static __attribute__((address_space(3), loader_uninitialized))
    uint64_t words[MAX_BLOCK_THREADS / WARP_THREADS * MAX_REDUCED_WORDS];
    return (uint64_t *)words;
}

void gpu_trap(void) {
    __asm__ volatile("fence.acq_rel.sys;" ::: "memory"); /* so that the host gets the report */
    __builtin_trap();
}
