// Rung 4: each thread computes a patch of C in its registers. With a patch of 8 x 8, sixteen loads
// from shared memory feed 64 multiply-adds. This is the CPU's micro-kernel over again.
//
// The block still stands idle while its next tiles arrive.
#include "matmul.cuh"

namespace {

constexpr int SIDE = 16, THREADS = SIDE * SIDE, DEPTH = 16;

// A thread's rows and columns lie SIDE apart, so that neighbouring threads stay on neighbouring
// addresses.
template <typename T, int PATCH>
__global__ void __launch_bounds__(THREADS) multiply(Product<T> p) {
    constexpr int EDGE = SIDE * PATCH;
    static_assert(DEPTH == SIDE, "the threads cover a tile in PATCH steps");
    __shared__ T a_tile[EDGE][DEPTH], b_tile[DEPTH][EDGE];
    Corner corner = tile_corner(p.n, EDGE, EDGE);
    unsigned y = threadIdx.y, x = threadIdx.x;
    T sums[PATCH][PATCH] = {};
    for (size_t first = 0; first < p.k; first += DEPTH) {
        for (int i = 0; i < EDGE; i += SIDE) {
            a_tile[y + i][x] = padded(p.a, p.m, p.k, corner.row + y + i, first + x);
            b_tile[y][x + i] = padded(p.b, p.k, p.n, first + y, corner.column + x + i);
        }
        __syncthreads();
#pragma unroll
        for (int step = 0; step < DEPTH; step++)
            for (int i = 0; i < PATCH; i++)
                for (int j = 0; j < PATCH; j++)
                    sums[i][j] += a_tile[y + i * SIDE][step] * b_tile[step][x + j * SIDE];
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < PATCH; i++) {
        for (int j = 0; j < PATCH; j++) {
            size_t row = corner.row + (y + i * SIDE), column = corner.column + (x + j * SIDE);
            if (row < p.m && column < p.n)
                p.c[row * p.n + column] = sums[i][j];
        }
    }
}

template <typename T>
struct RegisterTiles {
    static void launch(Product<T> p, cudaStream_t stream) {
        constexpr int PATCH = 32 / sizeof(T);
        multiply<T, PATCH>
            <<<tile_count(p, SIDE * PATCH, SIDE * PATCH), dim3(SIDE, SIDE), 0, stream>>>(p);
    }
};

} // namespace

const char *matmul_register_tiles(const BeCall *call) {
    return run_rung<RegisterTiles>(call);
}
