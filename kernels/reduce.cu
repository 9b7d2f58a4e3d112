// The sum of an array, on the GPU. Its twin is cpu/reduce.c.
//
// plain: a thread an element. Each block adds its sum to one total, atomically.
// tuned: each block sums its share, and a second launch sums those. A short array takes one launch.
#include "patterns.cuh"
#include "workloads/reduce/reduce.h"

#include <cub/device/device_reduce.cuh>

namespace {

// The total is a double, since a float stops growing once it is 2^24 times what is added to it.
template <typename T>
__global__ void sum_plain(const T *values, size_t count, double *total) {
    size_t i = thread_number();
    double sum = block_sum(i < count ? values[i] : 0);
    if (threadIdx.x == 0)
        add_atomically(total, sum);
}

template <typename T>
__global__ void store_total(const double *total, T *result, bool adds) {
    *result = static_cast<T>(adds ? *result + *total : *total);
}

const char *open_plain(BeCall *call) {
    call->scratch_bytes = sizeof(double);
    return nullptr;
}

const char *run_plain(const BeCall *call) {
    return with_real(call, [call](auto zero) {
        using T = decltype(zero);
        auto *total = static_cast<double *>(call->scratch);
        cudaMemsetAsync(total, 0, sizeof *total, stream_of(call));
        sum_plain<<<blocks_for(call->count, THREADS), THREADS, 0, stream_of(call)>>>(
            buffer<T>(call, REDUCE_IN) + call->first, call->count, total);
        store_total<<<1, 1, 0, stream_of(call)>>>(total, buffer<T>(call, REDUCE_SUM),
                                                  call->first > 0);
        return launch_failure();
    });
}

// Block b adds its sum to sums[b], or with `adds` false overwrites that.
template <typename T, typename Sum>
__global__ void sum_blocks(const T *values, size_t count, Sum *sums, bool adds) {
    T sum = 0;
    for_each_value(values, count, [&sum](T value) { sum += value; });
    double total = block_sum(sum);
    if (threadIdx.x == 0)
        sums[blockIdx.x] = static_cast<Sum>(adds ? sums[blockIdx.x] + total : total);
}

const char *open_tuned(BeCall *call) {
    call->scratch_bytes = MAX_BLOCKS * sizeof(double);
    return nullptr;
}

const char *run_tuned(const BeCall *call) {
    return with_real(call, [call](auto zero) {
        using T = decltype(zero);
        const T *values = buffer<T>(call, REDUCE_IN) + call->first;
        T *result = buffer<T>(call, REDUCE_SUM);
        auto *sums = static_cast<double *>(call->scratch);
        if (call->count <= 64 * THREADS) {
            sum_blocks<<<1, THREADS, 0, stream_of(call)>>>(values, call->count, result,
                                                           call->first > 0);
        } else {
            unsigned blocks =
                grid_stride_blocks<sum_blocks<T, double>>(call, call->count, 16 * THREADS);
            sum_blocks<<<blocks, THREADS, 0, stream_of(call)>>>(values, call->count, sums, false);
            sum_blocks<<<1, THREADS, 0, stream_of(call)>>>(sums, blocks, result, call->first > 0);
        }
        return launch_failure();
    });
}

// Scratch starts with room for a later slice's sum. With none, CUB only says how much it needs.
constexpr size_t SUM_ROOM = 256;

const char *open_cub(BeCall *call) {
    return exceeds_cub_limit(call) ? exceeds_cub_limit(call) : with_real(call, [call](auto zero) {
        decltype(zero) *none = nullptr;
        cudaError_t error = cub::DeviceReduce::Sum(nullptr, call->scratch_bytes, none, none,
                                                   static_cast<int>(call->problem->items));
        call->scratch_bytes += SUM_ROOM;
        return cause(error);
    });
}

const char *run_cub(const BeCall *call) {
    return with_real(call, [call](auto zero) {
        using T = decltype(zero);
        T *result = buffer<T>(call, REDUCE_SUM),
          *sum = call->first == 0 ? result : static_cast<T *>(call->scratch);
        size_t bytes = call->scratch_bytes - SUM_ROOM;
        cudaError_t error =
            cub::DeviceReduce::Sum(static_cast<char *>(call->scratch) + SUM_ROOM, bytes,
                                   buffer<T>(call, REDUCE_IN) + call->first, sum,
                                   static_cast<int>(call->count), stream_of(call));
        if (sum != result)
            sum_blocks<<<1, THREADS, 0, stream_of(call)>>>(sum, 1, result, true);
        return error ? cause(error) : launch_failure();
    });
}

} // namespace

void reduce_register(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "reduce", "plain", BE_GPU, REALS, BE_PLAIN,
         "a thread an element, and an atomic add a block", open_plain, run_plain, nullptr},
        {sizeof(BeVariant), "reduce", "tuned", BE_GPU, REALS, 0, "wide loads and warp shuffles",
         open_tuned, run_tuned, nullptr},
        {sizeof(BeVariant), "reduce", "cub", BE_GPU, REALS, VARIANT_LIBRARY, "CUB", open_cub,
         run_cub, nullptr},
    };
    add_variants(registrar, variants);
}
