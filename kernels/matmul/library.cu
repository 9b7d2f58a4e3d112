// The top rung: cuBLAS. It expects column-major matrices, and a row-major matrix read that way is
// its own transpose. So we ask for the transpose of C, which is B's transpose times A's.
#include "../cublas.cuh"
#include "matmul.cuh"

namespace {

auto gemm(float) {
    return cublasSgemm;
}

auto gemm(double) {
    return cublasDgemm;
}

template <typename T>
const char *multiply(const BeCall *call) {
    Product<T> p = product_of<T>(call);
    int m = static_cast<int>(p.m), n = static_cast<int>(p.n), k = static_cast<int>(p.k);
    const T one = 1, zero = 0;
    return cause(gemm(one)(cublas_for(call), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, p.b, n, p.a,
                           k, &zero, p.c, n));
}

} // namespace

const char *matmul_open_library(BeCall *call) {
    const BeMatmulShape &shape = shape_of<BeMatmulShape>(call);
    return beyond_cublas(std::max({call->problem->items, shape.n, shape.k}));
}

const char *matmul_library(const BeCall *call) {
    return with_real(call, [call](auto zero) { return multiply<decltype(zero)>(call); });
}
