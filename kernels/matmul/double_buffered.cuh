// Rung 5: nothing waits. While the threads multiply one pair of tiles, the next pair is on its way
// from global memory, and lands in a second pair of shared buffers. In the same way, each step's
// values leave shared memory during the step before. Every access moves a 16-byte packet.
#pragma once

#include "matmul.cuh"

// A block's tile of C is ROWS x COLUMNS, and a thread's patch PATCH_ROWS x PATCH_COLUMNS. A warp's
// threads stand 4 down by 8 across, and a patch is made of packets that lie a warp's width apart,
// so that a warp reads shared memory without bank conflicts.
template <typename Element, int ROWS_, int COLUMNS_, int DEPTH_, int PATCH_ROWS_,
          int PATCH_COLUMNS_, int BLOCKS_>
struct Tiling {
    using T = Element;
    static constexpr int ROWS = ROWS_, COLUMNS = COLUMNS_, DEPTH = DEPTH_;
    static constexpr int PATCH_ROWS = PATCH_ROWS_, PATCH_COLUMNS = PATCH_COLUMNS_;
    static constexpr int BLOCKS = BLOCKS_; // that fit a multiprocessor
    static constexpr int WIDE = Packet<T>::SIZE, DOWN = 4, ACROSS = 8;
    static constexpr int THREADS = ROWS / PATCH_ROWS * COLUMNS / PATCH_COLUMNS;
    static constexpr int A_PACKETS = ROWS * DEPTH / WIDE / THREADS; // that a thread fetches
    static constexpr int B_PACKETS = COLUMNS * DEPTH / WIDE / THREADS;
    static_assert(ROWS % (DOWN * PATCH_ROWS) == 0 && COLUMNS % (ACROSS * PATCH_COLUMNS) == 0,
                  "whole warps cover the tile");
    static_assert(A_PACKETS > 0 && B_PACKETS > 0 && DEPTH % 2 == 0, "every thread fetches");
};

// A's tile is stored transposed, so that a step's values are neighbours. Its padding spreads the
// transposing stores over the banks.
template <typename S>
struct alignas(16) Tiles {
    typename S::T a[S::DEPTH][S::ROWS + S::WIDE], b[S::DEPTH][S::COLUMNS];
};

template <typename T>
__device__ Packet<T> &packet_at(const T *address) {
    return *reinterpret_cast<Packet<T> *>(const_cast<T *>(address));
}

// Carries one pair of tiles from global to shared memory, by way of registers. With EVEN, k is
// whole tiles and all rows are whole, aligned packets, so the loop needs no bounds checks: rows
// and columns beyond the edge are clamped to it, and their results are never stored.
template <typename S, bool EVEN>
struct Fetcher {
    using T = typename S::T;
    static constexpr int A_ACROSS = S::DEPTH / S::WIDE, A_DOWN = S::THREADS / A_ACROSS;
    static constexpr int B_ACROSS = S::COLUMNS / S::WIDE, B_DOWN = S::THREADS / B_ACROSS;
    int a_row = threadIdx.x / A_ACROSS, a_step = threadIdx.x % A_ACROSS * S::WIDE;
    int b_step = threadIdx.x / B_ACROSS, b_column = threadIdx.x % B_ACROSS * S::WIDE;
    const T *a_from[S::A_PACKETS], *b_from;
    size_t columns_left;
    Packet<T> a[S::A_PACKETS], b[S::B_PACKETS];

    __device__ Fetcher(const Product<T> &p, Corner corner) {
        for (int i = 0; i < S::A_PACKETS; i++)
            a_from[i] = p.a + min(corner.row + (a_row + i * A_DOWN), p.m - 1) * p.k + a_step;
        size_t column = min(corner.column + b_column, EVEN ? p.n - S::WIDE : p.n);
        b_from = p.b + b_step * p.n + column;
        columns_left = p.n - column;
    }

    __device__ static Packet<T> load(const T *from, long long wanted) {
        Packet<T> packet;
        if (EVEN)
            packet = packet_at(from);
        else
            for (int j = 0; j < S::WIDE; j++)
                packet.values[j] = j < wanted ? from[j] : 0;
        return packet;
    }

    __device__ void fetch(size_t n, long long steps_left) {
        for (int i = 0; i < S::A_PACKETS; i++) {
            a[i] = load(a_from[i], steps_left - a_step);
            a_from[i] += S::DEPTH;
        }
        for (int i = 0; i < S::B_PACKETS; i++) {
            b[i] = load(b_from, b_step + i * B_DOWN < steps_left ? columns_left : 0);
            b_from += B_DOWN * n;
        }
    }

    __device__ void deliver(Tiles<S> &tiles) const {
        for (int i = 0; i < S::A_PACKETS; i++)
            for (int j = 0; j < S::WIDE; j++)
                tiles.a[a_step + j][a_row + i * A_DOWN] = a[i].values[j];
        for (int i = 0; i < S::B_PACKETS; i++)
            packet_at(&tiles.b[b_step + i * B_DOWN][b_column]) = b[i];
    }
};

// One thread's patch of C, and two steps' values of A and B.
template <typename S>
struct Patch {
    using T = typename S::T;
    static constexpr int WARPS_ACROSS = S::COLUMNS / (S::ACROSS * S::PATCH_COLUMNS);
    int row, column; // of its first packet, within the tile
    alignas(16) T a[2][S::PATCH_ROWS], b[2][S::PATCH_COLUMNS];
    alignas(16) T sums[S::PATCH_ROWS][S::PATCH_COLUMNS] = {};

    // Lanes go two down before they go across: shared memory serves 16-byte loads faster where
    // neighbouring lanes ask for the same address.
    __device__ Patch() {
        int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
        row = warp / WARPS_ACROSS * S::DOWN * S::PATCH_ROWS + (lane / 16 * 2 + lane % 2) * S::WIDE;
        column = warp % WARPS_ACROSS * S::ACROSS * S::PATCH_COLUMNS + lane / 2 % 8 * S::WIDE;
    }

    __device__ void read(const Tiles<S> &tiles, int step) {
#pragma unroll
        for (int i = 0; i < S::PATCH_ROWS; i += S::WIDE)
            packet_at(&a[step % 2][i]) = packet_at(&tiles.a[step][row + i * S::DOWN]);
#pragma unroll
        for (int j = 0; j < S::PATCH_COLUMNS; j += S::WIDE)
            packet_at(&b[step % 2][j]) = packet_at(&tiles.b[step][column + j * S::ACROSS]);
    }

    // Back and forth, so that each multiply-add shares an operand with the one before.
    __device__ void multiply(int step) {
#pragma unroll
        for (int i = 0; i < S::PATCH_ROWS; i++) {
#pragma unroll
            for (int turn = 0; turn < S::PATCH_COLUMNS; turn++) {
                int j = i % 2 ? S::PATCH_COLUMNS - 1 - turn : turn;
                sums[i][j] += a[step % 2][i] * b[step % 2][j];
            }
        }
    }

    template <bool EVEN, typename Finish>
    __device__ void write(const Product<T> &p, Corner corner, Finish finish) const {
#pragma unroll
        for (int i = 0; i < S::PATCH_ROWS; i++) {
            size_t y = corner.row + (row + i / S::WIDE * S::WIDE * S::DOWN + i % S::WIDE);
#pragma unroll
            for (int j = 0; j < S::PATCH_COLUMNS; j += EVEN ? S::WIDE : 1) {
                size_t x =
                    corner.column + (column + j / S::WIDE * S::WIDE * S::ACROSS + j % S::WIDE);
                if (y >= p.m || x >= p.n)
                    continue;
                Packet<T> results;
                for (int part = 0; part < (EVEN ? S::WIDE : 1); part++)
                    results.values[part] = finish(sums[i][j + part], x + part);
                if (EVEN)
                    packet_at(&p.c[y * p.n + x]) = results;
                else
                    p.c[y * p.n + x] = results.values[0];
            }
        }
    }
};

// finish(sum, column) gives what is stored.
template <typename S, bool EVEN, typename Finish>
__global__ void __launch_bounds__(S::THREADS, S::BLOCKS)
    multiply_tiles(Product<typename S::T> p, Finish finish) {
    __shared__ Tiles<S> tiles[2];
    Corner corner = tile_corner(p.n, S::ROWS, S::COLUMNS);
    Fetcher<S, EVEN> fetcher(p, corner);
    Patch<S> patch;
    auto steps_left = static_cast<long long>(p.k);
    fetcher.fetch(p.n, steps_left);
    fetcher.deliver(tiles[0]);
    __syncthreads();
    patch.read(tiles[0], 0);
    for (int now = 0; steps_left > 0; now ^= 1) {
        steps_left -= S::DEPTH;
        if (steps_left > 0)
            fetcher.fetch(p.n, steps_left);
#pragma unroll
        for (int step = 0; step < S::DEPTH - 1; step++) {
            patch.read(tiles[now], step + 1);
            patch.multiply(step);
        }
        fetcher.deliver(tiles[now ^ 1]);
        __syncthreads(); // the only one: the other buffers were last read before the previous one
        patch.read(tiles[now ^ 1], 0);
        patch.multiply(S::DEPTH - 1);
    }
    patch.template write<EVEN>(p, corner, finish);
}

template <typename S, typename Finish>
void launch_tiling(const Product<typename S::T> &p, Finish finish, cudaStream_t stream) {
    bool even = p.k % S::DEPTH == 0 && p.n % S::WIDE == 0 && packet_aligned(p.a) &&
                packet_aligned(p.b) && packet_aligned(p.c);
    auto kernel = even ? multiply_tiles<S, true, Finish> : multiply_tiles<S, false, Finish>;
    kernel<<<tile_count(p, S::ROWS, S::COLUMNS), S::THREADS, 0, stream>>>(p, finish);
}

template <typename T>
using LargeTiling = Tiling<T, 32 * Packet<T>::SIZE, 128, 8, 4 * Packet<T>::SIZE, 8, 2>;
template <typename T>
using SmallTiling = Tiling<T, 64, 64, 16, 4, 4, 2>;
