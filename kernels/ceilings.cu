// The fastest that the GPU can launch, multiply and add, and read. Its twin is cpu/ceilings.c.
// Each kernel stores its result only on a condition that never holds, which the compiler cannot
// know, so the work is neither dropped nor slowed by stores.
#include "device.cuh"

namespace {

constexpr int THREADS = 256, BLOCKS_PER_SM = 32, CHAINS = 8, ROUNDS = 4096;

__global__ void do_nothing() {}

template <typename T>
__global__ void multiply_add(T factor, T term, T *never) {
    T chains[CHAINS], sum = 0;
    for (int c = 0; c < CHAINS; c++)
        chains[c] = term * static_cast<T>(threadIdx.x + c);
#pragma unroll 32
    for (int round = 0; round < ROUNDS; round++)
        for (T &chain : chains)
            chain = chain * factor + term;
    for (T chain : chains)
        sum += chain;
    if (sum < 0)
        *never = sum;
}

// From compute capability 8.0, cuBLAS multiplies f64 on the tensor cores, at full precision and
// on some chips at twice the rate of the ordinary lanes. A warp's instruction is 16x8x8 on 9.0 and
// later, and 8x8x4 before. The kernel reports which it was compiled for.
constexpr int MATRIX_ROUNDS = 256;

__global__ void multiply_matrices(double a, double b, double *result) {
#if __CUDA_ARCH__ >= 800
    double sums[CHAINS][4] = {}, sum = 0;
    for (int c = 0; c < CHAINS; c++)
        sums[c][0] = a * (threadIdx.x + c);
    for (int round = 0; round < MATRIX_ROUNDS; round++) {
        for (double *c : sums) {
#if __CUDA_ARCH__ >= 900
            asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, "
                         "{%4,%5,%4,%5}, {%5,%4}, {%0,%1,%2,%3};"
                         : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
                         : "d"(a), "d"(b));
#else
            asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, "
                         "{%0,%1};"
                         : "+d"(c[0]), "+d"(c[1])
                         : "d"(a), "d"(b));
#endif
        }
    }
    for (const double *c : sums)
        sum += c[0] + c[1] + c[2] + c[3];
    if (sum < 0)
        *result = sum;
#endif
}

double matrix_flops_per_thread() {
    cudaFuncAttributes compiled{};
    cudaFuncGetAttributes(&compiled, multiply_matrices);
    double products = compiled.ptxVersion >= 90   ? 16 * 8 * 8
                      : compiled.ptxVersion >= 80 ? 8 * 8 * 4
                                                  : 0;
    return 2 * products * CHAINS * MATRIX_ROUNDS / WARP;
}

constexpr int READ_THREADS = 1024;

__global__ void __launch_bounds__(READ_THREADS)
    read_all(const uint4 *__restrict__ data, size_t count, unsigned *never) {
    unsigned bits = 0;
    size_t threads = size_t{gridDim.x} * blockDim.x;
#pragma unroll 4
    for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += threads) {
        uint4 words = data[i];
        bits |= words.x | words.y | words.z | words.w;
    }
    if (bits == 0x12345678)
        *never = bits;
}

} // namespace

const char *launch_microbenchmark(Device *device, CeilingKernel microbenchmark, void *memory,
                                  size_t bytes, double *amount) {
    unsigned blocks = device->info.multiprocessors * BLOCKS_PER_SM;
    double threads = static_cast<double>(blocks) * THREADS;
    *amount = 2 * threads * CHAINS * ROUNDS;
    switch (microbenchmark) {
    case CEILING_EMPTY:
        do_nothing<<<1, 1>>>();
        *amount = 0;
        break;
    case CEILING_F32:
        multiply_add<<<blocks, THREADS>>>(0.999F, 0.001F, static_cast<float *>(memory));
        break;
    case CEILING_F64:
        multiply_add<<<blocks, THREADS>>>(0.999, 0.001, static_cast<double *>(memory));
        break;
    case CEILING_F64_MATRIX:
        multiply_matrices<<<blocks, THREADS>>>(0.999, 0.001, static_cast<double *>(memory));
        *amount = threads * matrix_flops_per_thread();
        break;
    case CEILING_READ:
        read_all<<<std::min(2U * device->info.multiprocessors,
                            blocks_for(bytes, READ_THREADS * sizeof(uint4))),
                   READ_THREADS>>>(static_cast<uint4 *>(memory), bytes / sizeof(uint4),
                                   static_cast<unsigned *>(memory));
        *amount = static_cast<double>(bytes);
        break;
    }
    return launch_failure();
}
