// The top rung: cuBLAS. It expects column-major matrices, and a row-major matrix read that way is
// its own transpose. So we ask for the transpose of C, which is B's transpose times A's.
#include "../cublas.cuh"
#include "matmul.cuh"

namespace {

auto gemm(float) {
    return CUBLAS(cublasSgemm);
}

auto gemm(double) {
    return CUBLAS(cublasDgemm);
}

template <typename T>
const char *multiply(const BeCall *call) {
    Product<T> p = product_of<T>(call);
    int m = static_cast<int>(p.m), n = static_cast<int>(p.n), k = static_cast<int>(p.k);
    const T one = 1, zero = 0;
    return cause(gemm(one)(cublas_for(call), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, p.b, n, p.a,
                           k, &zero, p.c, n));
}

template <typename T>
const char *multiply_halves(const BeCall *call, cudaDataType type) {
    Product<T> p = product_of<T>(call);
    int m = static_cast<int>(p.m), n = static_cast<int>(p.n), k = static_cast<int>(p.k);
    const float one = 1, zero = 0;
    return cause(gemm_of_any_types()(cublas_for(call), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, p.b,
                                     type, n, p.a, type, k, &zero, p.c, CUDA_R_32F, n,
                                     CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

constexpr int EDGE = 64, QUADS = EDGE / 4, THREADS = 256;

// A block transposes a square of bytes, and reads and writes them four at a time.
__global__ void transpose(const char4 *from, char4 *to, size_t rows, size_t columns) {
    __shared__ char4 square[EDGE][QUADS + 1];
    Corner corner = tile_corner(columns, EDGE, EDGE);
    unsigned quad = threadIdx.x % QUADS;
    for (unsigned r = threadIdx.x / QUADS; r < EDGE; r += THREADS / QUADS)
        if (corner.row + r < rows && corner.column + 4 * quad < columns)
            square[r][quad] = from[((corner.row + r) * columns + corner.column) / 4 + quad];
    __syncthreads();
    for (unsigned c = threadIdx.x / QUADS; c < EDGE; c += THREADS / QUADS) {
        auto at = [&](unsigned i) { return reinterpret_cast<I8 *>(square[4 * quad + i])[c]; };
        if (corner.column + c < columns && corner.row + 4 * quad < rows)
            to[((corner.column + c) * rows + corner.row) / 4 + quad] = {at(0), at(1), at(2), at(3)};
    }
}

// cuBLAS uses the tensor cores for i8 only if both factors lie along k. So B is transposed first,
// on the clock, and once for all slices.
const char *multiply_bytes(const BeCall *call) {
    Product<I8> p = product_of<I8>(call);
    int m = static_cast<int>(p.m), n = static_cast<int>(p.n), k = static_cast<int>(p.k);
    const int one = 1, zero = 0;
    if (call->first == 0)
        transpose<<<blocks_for(p.k, EDGE) * blocks_for(p.n, EDGE), THREADS, 0, stream_of(call)>>>(
            reinterpret_cast<const char4 *>(p.b), static_cast<char4 *>(call->scratch), p.k, p.n);
    if (const char *failure = launch_failure())
        return failure;
    return cause(gemm_of_any_types()(cublas_for(call), CUBLAS_OP_T, CUBLAS_OP_N, n, m, k, &one,
                                     call->scratch, CUDA_R_8I, k, p.a, CUDA_R_8I, k, &zero, p.c,
                                     CUDA_R_32I, n, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT));
}

} // namespace

const char *matmul_open_library(BeCall *call) {
    const BeMatmulShape &shape = shape_of<BeMatmulShape>(call);
    if (call->problem->dtype == BE_I8 && (shape.n % 4 || shape.k % 4))
        return "cuBLAS takes i8 only if n and k are multiples of 4";
    call->scratch_bytes = call->problem->dtype == BE_I8 ? shape.n * shape.k : 0;
    return exceeds_cublas_limit(std::max({call->problem->items, shape.n, shape.k}));
}

const char *matmul_library(const BeCall *call) {
    if (call->problem->dtype == BE_BF16)
        return multiply_halves<Bf16>(call, CUDA_R_16BF);
    if (call->problem->dtype == BE_F16)
        return multiply_halves<__half>(call, CUDA_R_16F);
    if (call->problem->dtype == BE_I8)
        return multiply_bytes(call);
    return with_real(call, [call](auto zero) { return multiply<decltype(zero)>(call); });
}
