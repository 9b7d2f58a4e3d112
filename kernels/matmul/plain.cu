// Rung 1: a thread for each element of C, with x as the row, as one would first write it.
//
// A warp is 32 threads with consecutive x. Here they read 32 different rows of A at each step, so
// the memory system fetches 32 separate pieces and uses a few bytes of each.
#include "matmul.cuh"

namespace {

constexpr int EDGE = 32;

template <typename T>
__global__ void multiply(Product<T> p) {
    Corner corner = tile_corner(p.n, EDGE, EDGE);
    size_t row = corner.row + threadIdx.x, column = corner.column + threadIdx.y;
    if (row >= p.m || column >= p.n)
        return;
    Sum<T> sum = 0;
    for (size_t i = 0; i < p.k; i++)
        sum += widened(p.a[row * p.k + i]) * widened(p.b[i * p.n + column]);
    p.c[row * p.n + column] = sum;
}

template <typename T>
struct Plain {
    static void launch(Product<T> p, cudaStream_t stream) {
        multiply<<<tile_count(p, EDGE, EDGE), dim3(EDGE, EDGE), 0, stream>>>(p);
    }
};

} // namespace

const char *matmul_plain(const BeCall *call) {
    if (!(call->problem->dtype & NARROW_DTYPES))
        return run_rung<Plain>(call);
    return with_narrow(call, [call](auto zero) {
        Plain<decltype(zero)>::launch(product_of<decltype(zero)>(call), stream_of(call));
        return launch_failure();
    });
}
