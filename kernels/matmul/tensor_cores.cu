// Rung 6, for the narrow types: one instruction of a whole warp multiplies two 16 x 16 pieces. A
// warp keeps 4 x 4 pieces of C in its registers, so each piece that it loads serves four times.
//
// The arithmetic is now so quick that the work is to feed it. Tiles of A and B go to shared memory
// by asynchronous copies, two steps ahead of the one in use.
#include "matmul.cuh"

#include <cuda_pipeline.h>
#include <mma.h>

namespace {

constexpr int PIECE = 16, PIECES = 4, WARP_EDGE = PIECE * PIECES, EDGE = 2 * WARP_EDGE;
constexpr int THREADS = 4 * WARP, STAGES = 3;

// The compute capability, times ten, that has the instruction.
template <typename T>
constexpr int NEEDS = std::is_same_v<T, Bf16> ? 80
                      : std::is_same_v<T, I8> ? 72
                                              : 70;

// A piece must start on a multiple of 32 bytes, and its rows should lie in different banks. So rows
// of 16-bit values are padded, and bytes are stored in bands that are one piece wide.
template <typename T, int ROWS, int COLUMNS>
struct alignas(32) Tile {
    static constexpr int BAND = sizeof(T) == 1 ? PIECE : COLUMNS;
    static constexpr int PITCH = sizeof(T) == 1 ? BAND : BAND + Packet<T>::SIZE;
    T values[COLUMNS / BAND][ROWS][PITCH];

    __device__ T *at(int row, int column) {
        return &values[column / BAND][row][column % BAND];
    }

    // Starts to fill it from a matrix, with zeros beyond that one's edges.
    __device__ void fetch(const T *matrix, size_t rows, size_t columns, Corner corner) {
        constexpr int SIZE = Packet<T>::SIZE, ACROSS = COLUMNS / SIZE;
        constexpr int DOWN = THREADS / ACROSS;
        const int top = threadIdx.x / ACROSS, c = threadIdx.x % ACROSS * SIZE;
        const T *from = matrix + (corner.row + top) * columns + corner.column + c;
        bool aligned = columns % SIZE == 0 && reinterpret_cast<uintptr_t>(matrix) % 16 == 0;
        // A test for each copy would take longer than the arithmetic.
        if (aligned && corner.row + ROWS <= rows && corner.column + COLUMNS <= columns) {
#pragma unroll
            for (int r = 0; r < ROWS; r += DOWN, from += DOWN * columns)
                __pipeline_memcpy_async(at(top + r, c), from, 16);
            return;
        }
#pragma unroll 1
        for (int r = top; r < ROWS; r += DOWN, from += DOWN * columns) {
            size_t row = corner.row + r, column = corner.column + c;
            if (aligned && row < rows && column < columns) {
                __pipeline_memcpy_async(at(r, c), from, 16);
                continue;
            }
#pragma unroll 1
            for (int i = 0; i < SIZE; i++)
                at(r, c)[i] = row < rows && column + i < columns ? from[i] : T{};
        }
    }
};

template <typename T>
struct Stage {
    static constexpr int DEPTH = 64 / sizeof(T);
    Tile<T, EDGE, DEPTH> a;
    Tile<T, DEPTH, EDGE> b;
};

#if __CUDA_ARCH__ >= 700
namespace wmma = nvcuda::wmma;

template <typename T>
using Sums = wmma::fragment<wmma::accumulator, PIECE, PIECE, PIECE, Sum<T>>;

template <typename Use, typename T>
__device__ void load_piece(wmma::fragment<Use, PIECE, PIECE, PIECE, T, wmma::row_major> &piece,
                           const T *from, unsigned pitch) {
    // For bf16 alone, nvcc forgets that the memory is shared, and loads it a word at a time.
    if constexpr (std::is_same_v<T, Bf16>) {
        unsigned words[4], address = static_cast<unsigned>(__cvta_generic_to_shared(from));
#define LOAD_SHARED(side)                                                                          \
    asm volatile("wmma.load." side ".sync.aligned.row.m16n16k16.shared.bf16 "                      \
                 "{%0, %1, %2, %3}, [%4], %5;"                                                     \
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])                  \
                 : "r"(address), "r"(pitch)                                                        \
                 : "memory")
        if constexpr (std::is_same_v<Use, wmma::matrix_a>)
            LOAD_SHARED("a");
        else
            LOAD_SHARED("b");
        memcpy(&piece, words, sizeof words);
    } else {
        wmma::load_matrix_sync(piece, from, pitch);
    }
}

template <typename T>
__device__ void add_stage(Sums<T> (&sums)[PIECES][PIECES], Stage<T> &stage, int row, int column) {
#pragma unroll
    for (int step = 0; step < Stage<T>::DEPTH; step += PIECE) {
        wmma::fragment<wmma::matrix_a, PIECE, PIECE, PIECE, T, wmma::row_major> a[PIECES];
        wmma::fragment<wmma::matrix_b, PIECE, PIECE, PIECE, T, wmma::row_major> b[PIECES];
#pragma unroll
        for (int i = 0; i < PIECES; i++) {
            load_piece(a[i], stage.a.at(row + i * PIECE, step), stage.a.PITCH);
            load_piece(b[i], stage.b.at(step, column + i * PIECE), stage.b.PITCH);
        }
#pragma unroll
        for (int i = 0; i < PIECES * PIECES; i++) {
            Sums<T> &sum = sums[i / PIECES][i % PIECES];
            wmma::mma_sync(sum, a[i / PIECES], b[i % PIECES], sum);
        }
    }
}

// A piece at C's edge, or in rows of an odd length, goes through the warp's own `spare` memory.
template <typename T>
__device__ void store_piece(const Product<T> &p, const Sums<T> &sums, Corner at, Sum<T> *spare) {
    bool aligned = p.n % 8 == 0 && p.n <= UINT32_MAX && reinterpret_cast<uintptr_t>(p.c) % 32 == 0;
    if (aligned && at.row + PIECE <= p.m && at.column + PIECE <= p.n) {
        wmma::store_matrix_sync(p.c + at.row * p.n + at.column, sums, static_cast<unsigned>(p.n),
                                wmma::mem_row_major);
        return;
    }
    wmma::store_matrix_sync(spare, sums, PIECE, wmma::mem_row_major);
    __syncwarp();
#pragma unroll 1
    for (unsigned i = threadIdx.x % WARP; i < PIECE * PIECE; i += WARP)
        if (at.row + i / PIECE < p.m && at.column + i % PIECE < p.n)
            p.c[(at.row + i / PIECE) * p.n + at.column + i % PIECE] = spare[i];
    __syncwarp();
}

template <typename T>
__device__ void multiply_tile(const Product<T> &p, Stage<T> *stages) {
    constexpr int DEPTH = Stage<T>::DEPTH;
    const Corner corner = tile_corner(p.n, EDGE, EDGE);
    const int warp = threadIdx.x / WARP, row = warp / 2 * WARP_EDGE, column = warp % 2 * WARP_EDGE;
    const auto steps = static_cast<unsigned>(divide_up(p.k, DEPTH));
    auto fetch = [&](unsigned step) {
        if (step < steps) {
            stages[step % STAGES].a.fetch(p.a, p.m, p.k, {corner.row, size_t{step} * DEPTH});
            stages[step % STAGES].b.fetch(p.b, p.k, p.n, {size_t{step} * DEPTH, corner.column});
        }
        __pipeline_commit();
    };
    Sums<T> sums[PIECES][PIECES];
#pragma unroll
    for (int i = 0; i < PIECES * PIECES; i++)
        wmma::fill_fragment(sums[i / PIECES][i % PIECES], 0);
    for (unsigned step = 0; step < STAGES - 1; step++)
        fetch(step);
    for (unsigned step = 0; step < steps; step++) {
        __pipeline_wait_prior(STAGES - 2);
        __syncthreads(); // this step's tiles are whole, and nobody still reads the last one's
        fetch(step + STAGES - 1);
        add_stage(sums, stages[step % STAGES], row, column);
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < PIECES * PIECES; i++)
        store_piece(
            p, sums[i / PIECES][i % PIECES],
            {corner.row + row + i / PIECES * PIECE, corner.column + column + i % PIECES * PIECE},
            reinterpret_cast<Sum<T> *>(stages) + warp * PIECE * PIECE);
}
#endif

template <typename T>
__global__ void __launch_bounds__(THREADS, 2) multiply(Product<T> p) {
#if __CUDA_ARCH__ >= 700
    extern __shared__ __align__(32) char memory[];
    if constexpr (__CUDA_ARCH__ >= 10 * NEEDS<T>)
        multiply_tile(p, reinterpret_cast<Stage<T> *>(memory));
#endif
}

} // namespace

const char *matmul_open_tensor_cores(BeCall *call) {
    return with_narrow(call, [call](auto zero) -> const char * {
        using T = decltype(zero);
        cudaFuncAttributes compiled{};
        cudaFuncGetAttributes(&compiled, multiply<T>);
        if (compiled.ptxVersion < NEEDS<T>)
            return "this build is for GPUs without tensor cores for the type; build it on this one";
        return allow_all_shared_memory<multiply<T>>(gpu_of(call)) ? nullptr
                                                                  : "too little shared memory";
    });
}

const char *matmul_tensor_cores(const BeCall *call) {
    return with_narrow(call, [call](auto zero) {
        using T = decltype(zero);
        Product<T> p = product_of<T>(call);
        multiply<<<tile_count(p, EDGE, EDGE), THREADS, STAGES * sizeof(Stage<T>),
                   stream_of(call)>>>(p);
        return launch_failure();
    });
}
