// Rung 3: a block's threads need the same rows of A and columns of B. Each fetches one element of a
// tile of either into shared memory, and then all use all of them: 32 times fewer global loads.
//
// The two loads for each multiply-add now come from shared memory, and its speed is the limit.
#include "matmul.cuh"

namespace {

constexpr int EDGE = 32;

template <typename T>
__global__ void __launch_bounds__(EDGE *EDGE) multiply(Product<T> p) {
    __shared__ T a_tile[EDGE][EDGE], b_tile[EDGE][EDGE];
    Corner corner = tile_corner(p.n, EDGE, EDGE);
    unsigned y = threadIdx.y, x = threadIdx.x;
    size_t row = corner.row + y, column = corner.column + x;
    T sum = 0;
    for (size_t first = 0; first < p.k; first += EDGE) {
        a_tile[y][x] = padded(p.a, p.m, p.k, row, first + x);
        b_tile[y][x] = padded(p.b, p.k, p.n, first + y, column);
        __syncthreads(); // the tiles are whole
        for (int i = 0; i < EDGE; i++)
            sum += a_tile[y][i] * b_tile[i][x];
        __syncthreads(); // nobody still reads them
    }
    if (row < p.m && column < p.n)
        p.c[row * p.n + column] = sum;
}

template <typename T>
struct SharedTiles {
    static void launch(Product<T> p, cudaStream_t stream) {
        multiply<<<tile_count(p, EDGE, EDGE), dim3(EDGE, EDGE), 0, stream>>>(p);
    }
};

} // namespace

const char *matmul_shared_tiles(const BeCall *call) {
    return run_rung<SharedTiles>(call);
}
