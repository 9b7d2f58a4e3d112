// A batch of square products on the GPU. Its twin is cpu/matmul/batch.c.
//
// plain:    a thread for each number of the output.
// tuned:    a block copies as many whole products as fit into shared memory, in one sweep, and each
//           thread then computes a few rows of one column.
// launches: cuBLAS, called once for each product, as a first port does.
#include "../cublas.cuh"
#include "../patterns.cuh"
#include "matmul.cuh"
#include "workloads/matmul/batch.h"

namespace {

template <typename T>
__global__ void multiply_plain(const T *a, const T *b, T *c, size_t batch, size_t n) {
    size_t at = thread_number();
    if (at >= batch * n * n)
        return;
    size_t m = at / n / n, i = at / n % n, j = at % n;
    T sum = 0;
    for (size_t p = 0; p < n; p++)
        sum += a[(m * n + i) * n + p] * b[(m * n + p) * n + j];
    c[at] = sum;
}

const char *run_plain(const BeCall *call) {
    return with_real(call, [call](auto zero) {
        using T = decltype(zero);
        auto [batch, n] = shape_of<BatchShape>(call);
        multiply_plain<<<blocks_for(batch * n * n, THREADS), THREADS, 0, stream_of(call)>>>(
            buffer<T>(call, MATMUL_A), buffer<T>(call, MATMUL_B), buffer<T>(call, MATMUL_C), batch,
            n);
        return launch_failure();
    });
}

constexpr int LARGEST_EDGE = 32, BLOCK_REALS = LARGEST_EDGE * LARGEST_EDGE, ROWS = 4;
constexpr size_t MAX_LAUNCHES = 1 << 14;

template <typename T>
__global__ void multiply(const T *__restrict__ a, const T *__restrict__ b, T *__restrict__ c,
                         size_t batch, int n) {
    __shared__ T as[BLOCK_REALS], bs[BLOCK_REALS];
    int reals = n * n, each = BLOCK_REALS / reals, strips = (n + ROWS - 1) / ROWS;
    size_t first = size_t{blockIdx.x} * each * reals;
    int products = static_cast<int>(min(size_t{1} * each, batch - size_t{blockIdx.x} * each));
    for (int i = threadIdx.x; i < products * reals; i += THREADS) {
        as[i] = a[first + i];
        bs[i] = b[first + i];
    }
    __syncthreads();
    for (int task = threadIdx.x; task < products * strips * n; task += THREADS) {
        int column = task % n, row = task / n % strips * ROWS, start = task / n / strips * reals;
        T sums[ROWS] = {};
        for (int p = 0; p < n; p++)
            for (int i = 0; i < ROWS; i++)
                sums[i] += as[start + min(row + i, n - 1) * n + p] * bs[start + p * n + column];
        for (int i = 0; i < ROWS; i++)
            if (row + i < n)
                c[first + start + (row + i) * n + column] = sums[i];
    }
}

const char *open_tuned(BeCall *call) {
    return shape_of<BatchShape>(call).edge > LARGEST_EDGE ? "it is for edges up to 32" : nullptr;
}

const char *run_tuned(const BeCall *call) {
    return with_real(call, [call](auto zero) {
        using T = decltype(zero);
        auto [batch, n] = shape_of<BatchShape>(call);
        multiply<<<blocks_for(batch, BLOCK_REALS / (n * n)), THREADS, 0, stream_of(call)>>>(
            buffer<T>(call, MATMUL_A), buffer<T>(call, MATMUL_B), buffer<T>(call, MATMUL_C), batch,
            n);
        return launch_failure();
    });
}

auto gemm(float) {
    return CUBLAS(cublasSgemmStridedBatched);
}

auto gemm(double) {
    return CUBLAS(cublasDgemmStridedBatched);
}

// As in library.cu, cuBLAS is asked for the transposes.
const char *multiply_in_calls_of(const BeCall *call, size_t products) {
    return with_real(call, [=](auto zero) -> const char * {
        using T = decltype(zero);
        const BatchShape &shape = shape_of<BatchShape>(call);
        int n = shape.edge;
        size_t reals = size_t{1} * n * n;
        const T one = 1;
        cublasHandle_t handle = cublas_for(call);
        for (size_t at = 0; at < shape.batch * reals; at += products * reals)
            if (const char *failure = cause(gemm(one)(
                    handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, buffer<T>(call, MATMUL_B) + at,
                    n, reals, buffer<T>(call, MATMUL_A) + at, n, reals, &zero,
                    buffer<T>(call, MATMUL_C) + at, n, reals, static_cast<int>(products))))
                return failure;
        return nullptr;
    });
}

const char *run_cublas(const BeCall *call) {
    return multiply_in_calls_of(call, shape_of<BatchShape>(call).batch);
}

const char *open_launches(BeCall *call) {
    return shape_of<BatchShape>(call).batch > MAX_LAUNCHES
               ? "that many launches would take too long"
               : nullptr;
}

const char *run_launches(const BeCall *call) {
    return multiply_in_calls_of(call, 1);
}

} // namespace

void matmul_register_batch(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "matmul-batch", "plain", BE_GPU, REALS, BE_PLAIN, "a thread an element",
         nullptr, run_plain, nullptr},
        {sizeof(BeVariant), "matmul-batch", "launches", BE_GPU, REALS,
         VARIANT_MIDDLE | USES(LIBRARY_CUBLAS), "cuBLAS, once for each product", open_launches,
         run_launches, nullptr},
        {sizeof(BeVariant), "matmul-batch", "tuned", BE_GPU, REALS, 0,
         "whole products in shared memory", open_tuned, run_tuned, nullptr},
        {sizeof(BeVariant), "matmul-batch", "cublas", BE_GPU, REALS, CUBLAS_TRAITS,
         "cuBLAS, in one batched call", nullptr, run_cublas, nullptr},
    };
    add_variants(registrar, variants);
}
