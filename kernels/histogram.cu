// A histogram on the GPU. Its twin is cpu/histogram.c.
//
// plain: a thread a value, and all add to the same counts in global memory.
// tuned: each block counts in its shared memory, where an atomic add is cheap, if the bins fit.
#include "patterns.cuh"
#include "workloads/histogram/histogram.h"

#include <cub/device/device_histogram.cuh>

namespace {

template <typename T>
__global__ void count_plain(const T *values, size_t count, T low, T scale, int bins,
                            unsigned *counts) {
    size_t i = thread_number();
    if (i >= count)
        return;
    int bin = static_cast<int>((values[i] - low) * scale);
    atomicAdd(&counts[min(bin, bins - 1)], 1U);
}

const char *run_plain(const BeCall *call) {
    return with_real(call, [call](auto zero) {
        using T = decltype(zero);
        const HistogramShape &shape = shape_of<HistogramShape>(call);
        auto *counts = buffer<unsigned>(call, HISTOGRAM_COUNTS);
        if (call->first == 0)
            cudaMemsetAsync(counts, 0, shape.bins * sizeof *counts, stream_of(call));
        count_plain<<<blocks_for(call->count, THREADS), THREADS, 0, stream_of(call)>>>(
            buffer<T>(call, HISTOGRAM_IN) + call->first, call->count, static_cast<T>(shape.low),
            static_cast<T>(shape.scale), shape.bins, counts);
        return launch_failure();
    });
}

constexpr int SHARED_BINS = 8192;

template <typename T, bool IN_SHARED>
__global__ void count_values(const T *values, size_t count, T low, T scale, int bins,
                             unsigned *counts) {
    extern __shared__ unsigned of_block[];
    unsigned *own = IN_SHARED ? of_block : counts;
    for (int bin = threadIdx.x; IN_SHARED && bin < bins; bin += THREADS)
        own[bin] = 0;
    __syncthreads();
    for_each_value(values, count, [=](T value) {
        atomicAdd(&own[min(static_cast<int>((value - low) * scale), bins - 1)], 1U);
    });
    __syncthreads();
    for (int bin = threadIdx.x; IN_SHARED && bin < bins; bin += THREADS)
        if (own[bin])
            atomicAdd(&counts[bin], own[bin]);
}

const char *run_tuned(const BeCall *call) {
    return with_real(call, [call](auto zero) {
        using T = decltype(zero);
        const HistogramShape &shape = shape_of<HistogramShape>(call);
        auto *counts = buffer<unsigned>(call, HISTOGRAM_COUNTS);
        size_t bytes = shape.bins * sizeof *counts;
        bool fits = shape.bins <= SHARED_BINS;
        if (call->first == 0)
            cudaMemsetAsync(counts, 0, bytes, stream_of(call));
        auto kernel = fits ? count_values<T, true> : count_values<T, false>;
        unsigned blocks =
            grid_stride_blocks<count_values<T, true>>(call, call->count, 16 * THREADS);
        kernel<<<blocks, THREADS, fits ? bytes : 0, stream_of(call)>>>(
            buffer<T>(call, HISTOGRAM_IN) + call->first, call->count, static_cast<T>(shape.low),
            static_cast<T>(shape.scale), shape.bins, counts);
        return launch_failure();
    });
}

__global__ void add_counts(const unsigned *more, unsigned *counts, size_t bins) {
    if (thread_number() < bins)
        counts[thread_number()] += more[thread_number()];
}

// Scratch starts with room for a later slice's counts.
size_t counts_room(const BeCall *call) {
    return divide_up(shape_of<HistogramShape>(call).bins * sizeof(unsigned), 256) * 256;
}

const char *count_by_cub(const BeCall *call, void *scratch, size_t &bytes, unsigned *counts) {
    return with_real(call, [&](auto zero) {
        using T = decltype(zero);
        return cause(cub::DeviceHistogram::HistogramEven(
            scratch, bytes, scratch ? buffer<T>(call, HISTOGRAM_IN) + call->first : nullptr, counts,
            shape_of<HistogramShape>(call).bins + 1, T{0}, T{1}, static_cast<int>(call->count),
            stream_of(call)));
    });
}

const char *open_cub(BeCall *call) {
    const HistogramShape &shape = shape_of<HistogramShape>(call);
    if (!shape.is_exact || shape.bins > SHARED_BINS)
        return "CUB would round the bins' edges otherwise, or count in global memory";
    const char *failure = exceeds_cub_limit(call)
                              ? exceeds_cub_limit(call)
                              : count_by_cub(call, nullptr, call->scratch_bytes, nullptr);
    call->scratch_bytes += counts_room(call);
    return failure;
}

const char *run_cub(const BeCall *call) {
    auto *counts = buffer<unsigned>(call, HISTOGRAM_COUNTS),
         *own = call->first == 0 ? counts : static_cast<unsigned *>(call->scratch);
    size_t bins = shape_of<HistogramShape>(call).bins,
           bytes = call->scratch_bytes - counts_room(call);
    const char *failure =
        count_by_cub(call, static_cast<char *>(call->scratch) + counts_room(call), bytes, own);
    if (own != counts)
        add_counts<<<blocks_for(bins, THREADS), THREADS, 0, stream_of(call)>>>(own, counts, bins);
    return failure ? failure : launch_failure();
}

} // namespace

void histogram_register(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "histogram", "plain", BE_GPU, REALS, BE_PLAIN,
         "atomic adds to global memory", nullptr, run_plain, nullptr},
        {sizeof(BeVariant), "histogram", "tuned", BE_GPU, REALS, 0,
         "counts for each block, in shared memory", nullptr, run_tuned, nullptr},
        {sizeof(BeVariant), "histogram", "cub", BE_GPU, REALS, VARIANT_LIBRARY, "CUB", open_cub,
         run_cub, nullptr},
    };
    add_variants(registrar, variants);
}
