// Sorting on the GPU. Its twin is cpu/sort/.
//
// plain: thrust::sort, in one line. It sorts in place, and allocates and frees its scratch memory
//        on every call, which takes longer than a small sort.
// tuned: the radix sort that Thrust uses, called through CUB with the scratch memory kept.
#include "common.cuh"
#include "workloads/sort/sort.h"

#include <climits>
#include <cstdio>
#include <cub/device/device_radix_sort.cuh>
#include <exception>
#include <thrust/execution_policy.h>
#include <thrust/sort.h>

namespace {

// CUB before CUDA 12 cuts a larger count down to an int without a word.
#if CUDART_VERSION >= 12000
using Count = uint32_t;
#else
using Count = int;
#endif

// CUB rounds a count up to whole tiles, and hangs if that overflows.
constexpr size_t MAX_FOR_CUB = std::numeric_limits<Count>::max() - (1U << 20);
// Thrust cuts its count down to an int until CUDA 12.8, even where CUB takes more.
constexpr size_t MAX_FOR_THRUST = CUDART_VERSION >= 12080 ? MAX_FOR_CUB : INT_MAX;

const char *open_plain(BeCall *call) {
    return call->problem->items > MAX_FOR_THRUST ? "more keys than this build of Thrust counts"
                                                 : nullptr;
}

template <typename Key>
const char *run_plain(const BeCall *call) {
    static char text[256];
    Key *sorted = buffer<Key>(call, SORT_SORTED);
    cudaMemcpyAsync(sorted, buffer<Key>(call, SORT_KEYS), call->count * sizeof(Key),
                    cudaMemcpyDeviceToDevice, stream_of(call));
    try {
        thrust::sort(thrust::cuda::par.on(stream_of(call)), sorted, sorted + call->count);
    } catch (const std::exception &error) {
        snprintf(text, sizeof text, "Thrust: %s", error.what());
        return text;
    }
    return launch_failure();
}

// With no scratch, CUB only says how much it needs.
template <typename Key>
cudaError_t radix_sort(const BeCall *call, size_t &scratch_bytes) {
    return cub::DeviceRadixSort::SortKeys(
        call->scratch, scratch_bytes, buffer<const Key>(call, SORT_KEYS),
        buffer<Key>(call, SORT_SORTED), static_cast<Count>(call->problem->items), 0,
        8 * sizeof(Key), stream_of(call));
}

template <typename Key>
const char *open_tuned(BeCall *call) {
    if (call->problem->items > MAX_FOR_CUB)
        return "more keys than this build of CUB counts";
    return cause(radix_sort<Key>(call, call->scratch_bytes));
}

template <typename Key>
const char *run_tuned(const BeCall *call) {
    size_t scratch_bytes = call->scratch_bytes;
    return cause(radix_sort<Key>(call, scratch_bytes));
}

template <typename Key, BeDtype DTYPE>
void register_type(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "sort", "plain", BE_GPU, DTYPE, BE_PLAIN, "thrust::sort", open_plain,
         run_plain<Key>, nullptr},
        {sizeof(BeVariant), "sort", "tuned", BE_GPU, DTYPE, 0,
         "CUB's radix sort, with its scratch memory kept", open_tuned<Key>, run_tuned<Key>,
         nullptr},
    };
    add_variants(registrar, variants);
}

} // namespace

void sort_register(BeRegistrar *registrar) {
    register_type<uint32_t, BE_U32>(registrar);
    register_type<int32_t, BE_I32>(registrar);
    register_type<float, BE_F32>(registrar);
    register_type<uint64_t, BE_U64>(registrar);
    register_type<int64_t, BE_I64>(registrar);
    register_type<double, BE_F64>(registrar);
}
