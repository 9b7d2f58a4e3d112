// Rung 6, for the narrow types: one instruction of a whole warp multiplies 16 rows of A by 8
// columns of B. A warp keeps a 64 x 64 square of C in its registers, so what it loads serves many
// times.
//
// The arithmetic is now so fast that the work is to feed it. Tiles of A and B go to shared memory
// by asynchronous copies, two steps ahead of the one in use, and from there to registers, one slice
// of a step ahead.
#include "matmul.cuh"

#include <cuda_pipeline.h>

namespace {

constexpr int MIN_CAPABILITY = 80; // the compute capability, times ten
constexpr unsigned FRAGMENT = 16, FRAGMENTS = 4, WARP_EDGE = FRAGMENT * FRAGMENTS,
                   EDGE = 2 * WARP_EDGE;
constexpr unsigned THREADS = 4 * WARP, STAGES = 3;
// An instruction takes 32 bytes along k. That is a slice, and a step has four.
constexpr unsigned SLICE_BYTES = 32, SLICES = 4;

// ldmatrix reads one packet from each of eight rows. So each row's packets are swizzled, which puts
// those eight in different banks.
template <typename T, unsigned ROWS, unsigned COLUMNS>
struct Tile {
    static constexpr unsigned SIZE = Packet<T>::SIZE, ACROSS = COLUMNS / SIZE;
    Packet<T> packets[ROWS][ACROSS];

    __device__ Packet<T> *at(unsigned row, unsigned packet) {
        return &packets[row][packet ^ row % 8];
    }

    // Starts to fill it from a matrix, with zeros beyond that one's edges.
    __device__ void fetch(const T *matrix, size_t rows, size_t columns, Corner corner) {
        constexpr unsigned DOWN = THREADS / ACROSS;
        const unsigned top = threadIdx.x / ACROSS, packet = threadIdx.x % ACROSS;
        const size_t column = corner.column + packet * SIZE;
        const T *from = matrix + (corner.row + top) * columns + column;
        bool aligned = columns % SIZE == 0 && reinterpret_cast<uintptr_t>(matrix) % 16 == 0;
        // A test for each copy would take longer than the arithmetic.
        if (aligned && corner.row + ROWS <= rows && corner.column + COLUMNS <= columns) {
#pragma unroll
            for (unsigned r = 0; r < ROWS; r += DOWN, from += DOWN * columns)
                __pipeline_memcpy_async(at(top, packet) + r * ACROSS, from, 16);
            return;
        }
#pragma unroll 1
        for (unsigned r = top; r < ROWS; r += DOWN, from += DOWN * columns) {
            bool has_row = corner.row + r < rows;
            if (aligned && has_row && column < columns) {
                __pipeline_memcpy_async(at(r, packet), from, 16);
                continue;
            }
            Packet<T> values;
#pragma unroll
            for (unsigned i = 0; i < SIZE; i++)
                values.values[i] = has_row && column + i < columns ? from[i] : T{};
            *at(r, packet) = values;
        }
    }
};

template <typename T>
struct Stage {
    static constexpr unsigned DEPTH = SLICES * SLICE_BYTES / sizeof(T);
    Tile<T, EDGE, DEPTH> a;
    Tile<T, DEPTH, EDGE> b;
};

#if __CUDA_ARCH__ >= 800
// A lane's share of a fragment: 16 rows of A, or 16 columns of B, for one slice of k.
struct Fragment {
    unsigned words[4];
};

// Each lane names one row of four squares of 8 x 8 halves, and gets two halves of each square.
template <bool TRANSPOSED>
__device__ Fragment load_fragment(const void *row) {
    Fragment fragment;
    auto &[w0, w1, w2, w3] = fragment.words;
    auto address = static_cast<unsigned>(__cvta_generic_to_shared(row));
    if constexpr (TRANSPOSED)
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(w0), "=r"(w1), "=r"(w2), "=r"(w3)
                     : "r"(address)
                     : "memory");
    else
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(w0), "=r"(w1), "=r"(w2), "=r"(w3)
                     : "r"(address)
                     : "memory");
    return fragment;
}

// Words 0 and 1 are for eight of its columns, and words 2 and 3 for the others. Bytes can only be
// transposed in pairs, so theirs are the even columns and the odd ones.
template <typename T>
__device__ Fragment load_columns(Stage<T> &stage, unsigned slice, unsigned column) {
    const unsigned lane = threadIdx.x % WARP;
    if constexpr (sizeof(T) == 2)
        return load_fragment<true>(stage.b.at(16 * slice + lane % 16, column / 8 + lane / 16));
    unsigned row = lane / 16 * 16 + lane % 8 / 2 * 4 + lane / 8 % 2 * 2 + lane % 2;
    auto [w0, w1, w2, w3] = load_fragment<true>(stage.b.at(32 * slice + row, column / 16)).words;
    return {{__byte_perm(w0, w1, 0x6420), __byte_perm(w2, w3, 0x6420), __byte_perm(w0, w1, 0x7531),
             __byte_perm(w2, w3, 0x7531)}};
}

struct Slice {
    Fragment a[FRAGMENTS], b[FRAGMENTS];
};

template <typename T>
__device__ void load_slice(Slice &to, Stage<T> &stage, unsigned slice, unsigned row,
                           unsigned column) {
    const unsigned lane = threadIdx.x % WARP;
#pragma unroll
    for (unsigned i = 0; i < FRAGMENTS; i++) {
        to.a[i] = load_fragment<false>(stage.a.at(row + lane % 16, 2 * slice + lane / 16) +
                                       i * FRAGMENT * stage.a.ACROSS);
        to.b[i] = load_columns(stage, slice, column + i * FRAGMENT);
    }
}

#define ADD_PRODUCT(types, held_as)                                                                \
    asm volatile("mma.sync.aligned." types " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "       \
                 "{%0, %1, %2, %3};"                                                               \
                 : held_as(sums[0]), held_as(sums[1]), held_as(sums[2]), held_as(sums[3])          \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))

template <typename T>
__device__ void add_product(Sum<T> (&sums)[4], const unsigned *a, const unsigned *b) {
    if constexpr (std::is_same_v<T, Bf16>)
        ADD_PRODUCT("m16n8k16.row.col.f32.bf16.bf16.f32", "+f");
    else if constexpr (std::is_same_v<T, __half>)
        ADD_PRODUCT("m16n8k16.row.col.f32.f16.f16.f32", "+f");
    else
        ADD_PRODUCT("m16n8k32.row.col.s32.s8.s8.s32", "+r");
}

// For each half of a fragment of B, a lane has two columns of one row, and of the row eight below.
template <typename T>
using Sums = Sum<T>[2][4];

template <typename T>
__device__ void store_fragment(const Product<T> &p, const Sums<T> &sums, Corner at) {
    struct alignas(8) Pair {
        Sum<T> left, right;
    };
    const unsigned lane = threadIdx.x % WARP;
    bool aligned = p.n % 2 == 0 && reinterpret_cast<uintptr_t>(p.c) % sizeof(Pair) == 0;
#pragma unroll
    for (unsigned i = 0; i < 4; i++) {
        const unsigned down = i / 2, half = i % 2;
        size_t row = at.row + lane / 4 + 8 * down;
        size_t column =
            at.column + (sizeof(T) == 2 ? lane % 4 * 2 + 8 * half : lane % 4 * 4 + 2 * half);
        Pair pair = sizeof(T) == 2 ? Pair{sums[half][2 * down], sums[half][2 * down + 1]}
                                   : Pair{sums[0][i], sums[1][i]};
        if (row >= p.m || column >= p.n)
            continue;
        Sum<T> *to = p.c + row * p.n + column;
        if (aligned) {
            *reinterpret_cast<Pair *>(to) = pair;
            continue;
        }
        to[0] = pair.left;
        if (column + 1 < p.n)
            to[1] = pair.right;
    }
}

template <typename T>
__device__ void multiply_tile(const Product<T> &p, Stage<T> *stages) {
    constexpr unsigned DEPTH = Stage<T>::DEPTH;
    const Corner corner = tile_corner(p.n, EDGE, EDGE);
    const unsigned warp = threadIdx.x / WARP, row = warp / 2 * WARP_EDGE,
                   column = warp % 2 * WARP_EDGE;
    const auto steps = static_cast<unsigned>(divide_up(p.k, DEPTH));
    auto fetch_a = [&](unsigned step) {
        if (step < steps)
            stages[step % STAGES].a.fetch(p.a, p.m, p.k, {corner.row, size_t{step} * DEPTH});
    };
    auto fetch_b = [&](unsigned step) {
        if (step < steps)
            stages[step % STAGES].b.fetch(p.b, p.k, p.n, {size_t{step} * DEPTH, corner.column});
        __pipeline_commit();
    };
    auto arrive = [] {
        __pipeline_wait_prior(STAGES - 2);
        __syncthreads(); // the next step's tiles are whole, and nobody still reads the last one's
    };
    Sums<T> sums[FRAGMENTS][FRAGMENTS] = {};
    Slice slices[2];
    for (unsigned step = 0; step < STAGES - 1; step++) {
        fetch_a(step);
        fetch_b(step);
    }
    arrive();
    load_slice(slices[0], stages[0], 0, row, column);
    for (unsigned step = 0; step < steps; step++) {
#pragma unroll
        for (unsigned s = 0; s < SLICES; s++) {
            if (s == SLICES - 1)
                arrive();
            load_slice(slices[(s + 1) % 2], stages[(step + (s + 1) / SLICES) % STAGES],
                       (s + 1) % SLICES, row, column);
            if (s == 0)
                fetch_a(step + STAGES - 1);
            if (s == 1)
                fetch_b(step + STAGES - 1);
#pragma unroll
            for (unsigned i = 0; i < 2 * FRAGMENTS * FRAGMENTS; i++) {
                const unsigned down = i / (2 * FRAGMENTS), across = i / 2 % FRAGMENTS, half = i % 2;
                add_product<T>(sums[down][across][half], slices[s % 2].a[down].words,
                               slices[s % 2].b[across].words + 2 * half);
            }
        }
    }
#pragma unroll
    for (unsigned i = 0; i < FRAGMENTS * FRAGMENTS; i++)
        store_fragment(p, sums[i / FRAGMENTS][i % FRAGMENTS],
                       {corner.row + row + i / FRAGMENTS * FRAGMENT,
                        corner.column + column + i % FRAGMENTS * FRAGMENT});
}
#endif

template <typename T>
__global__ void __launch_bounds__(THREADS, 2) multiply(Product<T> p) {
#if __CUDA_ARCH__ >= 800
    extern __shared__ __align__(128) char memory[];
    multiply_tile(p, reinterpret_cast<Stage<T> *>(memory));
#endif
}

} // namespace

const char *matmul_open_tensor_cores(BeCall *call) {
    return with_narrow(call, [call](auto zero) -> const char * {
        using T = decltype(zero);
        cudaFuncAttributes compiled{};
        cudaFuncGetAttributes(&compiled, multiply<T>);
        if (compiled.ptxVersion < MIN_CAPABILITY)
            return "our kernel needs compute capability 8.0, in the GPU and in the build";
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
