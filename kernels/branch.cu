// The branch workload on the GPU: each item goes down one of 32 paths of equal work. Its twin is
// cpu/branch.c.
//
// plain: a thread for each item. A warp runs one instruction at a time, so it takes every path
//        that any of its 32 threads needs, one after another: it diverges.
// tuned: a block first regroups its items by path in shared memory, so that most warps agree.
#include "common.cuh"
#include "workloads/branch/branch.h"

namespace {

template <unsigned PATH>
__device__ uint32_t follow(uint32_t x) {
#pragma unroll 8
    for (int round = 0; round < BRANCH_ROUNDS; round++)
        x = (x ^ x >> BRANCH_SHIFT(PATH)) * BRANCH_MULTIPLIER(PATH);
    return x;
}

__device__ uint32_t choose_and_follow(uint32_t x) {
    switch (x >> BRANCH_PATH_SHIFT) {
#define FOLLOW(path)                                                                               \
    case path:                                                                                     \
        return follow<path>(x);
        BRANCH_EACH_PATH(FOLLOW)
    default:
        return 0;
    }
}

constexpr int THREADS = 256, TURNS = 16, BLOCK_ITEMS = THREADS * TURNS;

__global__ void thread_per_item(const uint32_t *in, uint32_t *out, size_t count) {
    size_t i = size_t{blockIdx.x} * THREADS + threadIdx.x;
    if (i < count)
        out[i] = choose_and_follow(in[i]);
}

__global__ void regrouped(const uint32_t *in, uint32_t *out, size_t count) {
    __shared__ uint32_t values[BLOCK_ITEMS];
    __shared__ unsigned next_place[BRANCH_PATHS];
    size_t first = size_t{blockIdx.x} * BLOCK_ITEMS;
    auto items = static_cast<unsigned>(min(count - first, size_t{BLOCK_ITEMS}));
    if (threadIdx.x < BRANCH_PATHS)
        next_place[threadIdx.x] = 0;
    __syncthreads();
    for (unsigned i = threadIdx.x; i < items; i += THREADS)
        atomicAdd(&next_place[in[first + i] >> BRANCH_PATH_SHIFT], 1);
    __syncthreads();
    for (unsigned path = 0, start = 0; path < BRANCH_PATHS && threadIdx.x == 0; path++) {
        unsigned on_path = next_place[path];
        next_place[path] = start;
        start += on_path;
    }
    __syncthreads();
    unsigned places[TURNS];
#pragma unroll
    for (unsigned turn = 0, i = threadIdx.x; turn < TURNS; turn++, i += THREADS) {
        if (i < items) {
            places[turn] = atomicAdd(&next_place[in[first + i] >> BRANCH_PATH_SHIFT], 1);
            values[places[turn]] = in[first + i];
        }
    }
    __syncthreads();
#pragma unroll 1
    for (unsigned i = threadIdx.x; i < items; i += THREADS)
        values[i] = choose_and_follow(values[i]);
    __syncthreads();
#pragma unroll
    for (unsigned turn = 0, i = threadIdx.x; turn < TURNS; turn++, i += THREADS)
        if (i < items)
            out[first + i] = values[places[turn]];
}

template <void KERNEL(const uint32_t *, uint32_t *, size_t), int ITEMS_PER_BLOCK>
const char *run(const BeCall *call) {
    KERNEL<<<blocks_for(call->count, ITEMS_PER_BLOCK), THREADS, 0, stream_of(call)>>>(
        buffer<uint32_t>(call, BRANCH_IN) + call->first,
        buffer<uint32_t>(call, BRANCH_OUT) + call->first, call->count);
    return launch_failure();
}

} // namespace

void branch_register(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "branch", "plain", BE_GPU, BE_U32, BE_PLAIN, "a switch in each thread",
         nullptr, run<thread_per_item, THREADS>, nullptr},
        {sizeof(BeVariant), "branch", "tuned", BE_GPU, BE_U32, 0,
         "items regrouped by path in shared memory", nullptr, run<regrouped, BLOCK_ITEMS>, nullptr},
    };
    add_variants(registrar, variants);
}
