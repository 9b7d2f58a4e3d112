// The matrix product on the GPU, as a ladder. Its twin is cpu/matmul/. Read the rungs in order:
//
//   plain.cu           a thread for each element of C
//   coalesced.cu       the same, with neighbouring threads on neighbouring addresses
//   shared_tiles.cu    a block shares tiles of A and B through shared memory
//   register_tiles.cu  each thread computes a patch of C in registers
//   double_buffered.*  the next tiles load while the present ones are used: the `tuned` variant
//   tensor_cores.cu    for bf16, f16 and i8: one instruction multiplies two small matrices
//   library.cu         cuBLAS
//
// Every rung takes any m, n and k.
#pragma once

#include "../narrow.cuh"
#include "workloads/matmul/matmul.h"

// C[m x n] = A[m x k] B[k x n], row-major.
template <typename T>
struct Product {
    const T *a, *b;
    Sum<T> *c;
    size_t m, n, k;
};

template <typename T>
Product<T> product_of(const BeCall *call) {
    const BeMatmulShape &shape = shape_of<BeMatmulShape>(call);
    return {buffer<T>(call, MATMUL_A) + call->first * shape.k,
            buffer<T>(call, MATMUL_B),
            buffer<Sum<T>>(call, MATMUL_C) + call->first * shape.n,
            call->count,
            shape.n,
            shape.k};
}

// A block computes a tile of C. The tiles are numbered along one axis of the grid, as its other
// axes stop at 65,535.
struct Corner {
    size_t row, column;
};

template <typename T>
unsigned tile_count(const Product<T> &product, int rows, int columns) {
    return blocks_for(product.m, rows) * blocks_for(product.n, columns);
}

__device__ inline Corner tile_corner(size_t n, int rows, int columns) {
    auto across = static_cast<unsigned>(divide_up(n, columns));
    return {size_t{blockIdx.x / across} * rows, size_t{blockIdx.x % across} * columns};
}

// matrix[row][column], or zero outside it, which adds nothing to a product.
template <typename T>
__device__ T padded(const T *matrix, size_t rows, size_t columns, size_t row, size_t column) {
    return row < rows && column < columns ? matrix[row * columns + column] : 0;
}

// Queues Rung<float> or Rung<double>, whichever the call needs.
template <template <typename> class Rung>
const char *run_rung(const BeCall *call) {
    return with_real(call, [call](auto zero) {
        Rung<decltype(zero)>::launch(product_of<decltype(zero)>(call), stream_of(call));
        return launch_failure();
    });
}

void matmul_register_batch(BeRegistrar *registrar);
const char *matmul_plain(const BeCall *call);
const char *matmul_coalesced(const BeCall *call);
const char *matmul_shared_tiles(const BeCall *call);
const char *matmul_register_tiles(const BeCall *call);
const char *matmul_double_buffered(const BeCall *call);
const char *matmul_open_tensor_cores(BeCall *call);
const char *matmul_tensor_cores(const BeCall *call);
const char *matmul_open_library(BeCall *call);
const char *matmul_library(const BeCall *call);
