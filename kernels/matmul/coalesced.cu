// Rung 2: make x the column. A warp now reads one value of A, which is broadcast, and 32
// neighbouring values of B, which arrive together: its accesses are coalesced.
//
// Each multiply-add still needs two loads.
#include "matmul.cuh"

namespace {

constexpr int ROWS = 8, COLUMNS = WARP;

template <typename T>
__global__ void multiply(Product<T> p) {
    Corner corner = tile_corner(p.n, ROWS, COLUMNS);
    size_t row = corner.row + threadIdx.y, column = corner.column + threadIdx.x;
    if (row < p.m && column < p.n) {
        const T *a = p.a + row * p.k, *b = p.b + column;
        T sum = 0;
#pragma unroll 8
        for (size_t i = 0; i < p.k; i++)
            sum += a[i] * b[i * p.n];
        p.c[row * p.n + column] = sum;
    }
}

template <typename T>
struct Coalesced {
    static void launch(Product<T> p, cudaStream_t stream) {
        multiply<<<tile_count(p, ROWS, COLUMNS), dim3(COLUMNS, ROWS), 0, stream>>>(p);
    }
};

} // namespace

const char *matmul_coalesced(const BeCall *call) {
    return run_rung<Coalesced>(call);
}
