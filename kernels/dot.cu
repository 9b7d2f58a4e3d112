// The dot product on the GPU. Its twin is cpu/dot.c.
//
// plain:  a thread for each element. A block adds its products up in shared memory, and one of its
//         threads adds that to the result, queueing with all the other blocks.
// tuned:  a few blocks for each multiprocessor, whose threads stride through the vectors sixteen
//         bytes at a time. The block that finishes last adds up the blocks' sums, so there is one
//         launch and the order of additions is fixed.
// cublas: the library's.
#include "cublas.cuh"
#include "workloads/dot/dot.h"

namespace {

constexpr int PLAIN_THREADS = 256;

template <typename T>
__global__ void dot_plain(const T *x, const T *y, size_t count, T *sum) {
    __shared__ T products[PLAIN_THREADS];
    size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    products[threadIdx.x] = i < count ? x[i] * y[i] : 0;
    for (unsigned half = PLAIN_THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            products[threadIdx.x] += products[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        add_atomically(sum, products[0]);
}

template <typename T>
const char *run_plain(const BeCall *call) {
    T *sum = buffer<T>(call, DOT_SUM);
    if (call->first == 0)
        cudaMemsetAsync(sum, 0, sizeof(T), stream_of(call));
    dot_plain<<<blocks_for(call->count, PLAIN_THREADS), PLAIN_THREADS, 0, stream_of(call)>>>(
        buffer<T>(call, DOT_X) + call->first, buffer<T>(call, DOT_Y) + call->first, call->count,
        sum);
    return launch_failure();
}

constexpr int THREADS = 1024, BLOCKS_PER_SM = 2;

// Up to here one block is faster than several that must meet at the end.
constexpr size_t ONE_BLOCK_BYTES = 64 << 10;

// Thread 0 gets the block's sum.
template <typename T>
__device__ T block_sum(T value) {
    __shared__ T warp_sums[THREADS / WARP];
    value = warp_sum(value);
    if (threadIdx.x % WARP == 0)
        warp_sums[threadIdx.x / WARP] = value;
    __syncthreads();
    return threadIdx.x < WARP ? warp_sum(warp_sums[threadIdx.x]) : 0;
}

// The last block to count itself wraps this round to zero, ready for the next launch.
__device__ unsigned blocks_done;

template <typename T>
__device__ bool publish_block_sum(T sum, T *block_sums) {
    __shared__ bool last;
    if (threadIdx.x == 0) {
        block_sums[blockIdx.x] = sum;
        __threadfence(); // whoever sees the count must also see the sum
        last = atomicInc(&blocks_done, gridDim.x - 1) == gridDim.x - 1;
    }
    __syncthreads();
    return last;
}

// The first `packets` packets are read whole, and the rest of `count` one by one.
template <typename T>
__global__ void __launch_bounds__(THREADS)
    dot_tuned(const T *__restrict__ x, const T *__restrict__ y, size_t packets, size_t count,
              T *block_sums, T *result, bool accumulate) {
    size_t thread = size_t{blockIdx.x} * THREADS + threadIdx.x,
           threads = size_t{gridDim.x} * THREADS;
    T sum = 0;
#pragma unroll 2
    for (size_t i = thread; i < packets; i += threads) {
        Packet<T> a = reinterpret_cast<const Packet<T> *>(x)[i];
        Packet<T> b = reinterpret_cast<const Packet<T> *>(y)[i];
        for (int j = 0; j < Packet<T>::SIZE; j++)
            sum += a.values[j] * b.values[j];
    }
    for (size_t i = packets * Packet<T>::SIZE + thread; i < count; i += threads)
        sum += x[i] * y[i];
    sum = block_sum(sum);
    if (gridDim.x > 1) {
        if (!publish_block_sum(sum, block_sums))
            return;
        sum = block_sum(threadIdx.x < gridDim.x ? __ldcg(block_sums + threadIdx.x) : T{0});
    }
    if (threadIdx.x == 0)
        *result = accumulate ? *result + sum : sum;
}

const char *open_tuned(BeCall *call) {
    call->scratch_bytes = THREADS * sizeof(double);
    return nullptr;
}

template <typename T>
const char *run_tuned(const BeCall *call) {
    const T *x = buffer<T>(call, DOT_X) + call->first, *y = buffer<T>(call, DOT_Y) + call->first;
    size_t packets = packet_aligned(x) && packet_aligned(y) ? call->count / Packet<T>::SIZE : 0;
    unsigned most = std::min(gpu_of(call).multiprocessors * BLOCKS_PER_SM, THREADS);
    unsigned blocks = call->count * sizeof(T) <= ONE_BLOCK_BYTES
                          ? 1
                          : std::min(most, blocks_for(call->count, THREADS * Packet<T>::SIZE));
    dot_tuned<<<blocks, THREADS, 0, stream_of(call)>>>(x, y, packets, call->count,
                                                       static_cast<T *>(call->scratch),
                                                       buffer<T>(call, DOT_SUM), call->first > 0);
    return launch_failure();
}

cublasStatus_t library_dot(cublasHandle_t handle, int count, const float *x, const float *y,
                           float *sum) {
    return CUBLAS(cublasSdot)(handle, count, x, 1, y, 1, sum);
}

cublasStatus_t library_dot(cublasHandle_t handle, int count, const double *x, const double *y,
                           double *sum) {
    return CUBLAS(cublasDdot)(handle, count, x, 1, y, 1, sum);
}

template <typename T>
__global__ void add_slice(T *sum, const T *slice_sum) {
    *sum += *slice_sum;
}

const char *open_cublas(BeCall *call) {
    call->scratch_bytes = sizeof(double);
    return exceeds_cublas_limit(call->problem->items);
}

template <typename T>
const char *run_cublas(const BeCall *call) {
    T *sum = buffer<T>(call, DOT_SUM), *slice_sum = static_cast<T *>(call->scratch);
    cublasStatus_t status =
        library_dot(cublas_for(call, CUBLAS_POINTER_MODE_DEVICE), static_cast<int>(call->count),
                    buffer<T>(call, DOT_X) + call->first, buffer<T>(call, DOT_Y) + call->first,
                    call->first == 0 ? sum : slice_sum);
    if (status != CUBLAS_STATUS_SUCCESS || call->first == 0)
        return cause(status);
    add_slice<<<1, 1, 0, stream_of(call)>>>(sum, slice_sum);
    return launch_failure();
}

template <typename T>
void register_type(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "dot", "plain", BE_GPU, Holds<T>::value, BE_PLAIN,
         "a thread an element, and an atomic addition a block", nullptr, run_plain<T>, nullptr},
        {sizeof(BeVariant), "dot", "tuned", BE_GPU, Holds<T>::value, 0,
         "wide loads and warp shuffles, in one launch", open_tuned, run_tuned<T>, nullptr},
        {sizeof(BeVariant), "dot", "cublas", BE_GPU, Holds<T>::value, CUBLAS_TRAITS, "cuBLAS",
         open_cublas, run_cublas<T>, nullptr},
    };
    add_variants(registrar, variants);
}

} // namespace

void dot_register(BeRegistrar *registrar) {
    register_type<float>(registrar);
    register_type<double>(registrar);
}
