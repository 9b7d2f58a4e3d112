// Heat diffusion on the GPU. Its twin is cpu/stencil.c.
//
// plain: a thread a cell, and a launch a step.
// tuned: a thread takes a few neighbouring cells through several planes, and keeps the planes
//        before and after in its registers. The cache serves the neighbours within a plane.
#include "patterns.cuh"
#include "workloads/stencil/stencil.h"

namespace {

template <typename T>
__global__ void step_plain(size_t planes, size_t rows, size_t width, const T *in, T *out) {
    size_t i = thread_number(), plane = rows * width, row_stride = rows > 1 ? width : 0;
    if (i >= planes * plane)
        return;
    size_t x = i % width, y = i / width % rows, z = i / width / rows;
    if (z == 0 || z + 1 == planes || x == 0 || x + 1 == width ||
        (rows > 1 && (y == 0 || y + 1 == rows))) {
        out[i] = in[i];
        return;
    }
    T around = in[i - 1] + in[i + 1] + in[i - row_stride] + in[i + row_stride] + in[i - plane] +
               in[i + plane];
    out[i] = in[i] / 4 + around / 8;
}

const char *run_plain(const BeCall *call) {
    return with_real(call, [call](auto zero) {
        using T = decltype(zero);
        const StencilShape &shape = shape_of<StencilShape>(call);
        unsigned blocks = blocks_for(shape.planes * shape.rows * shape.width, THREADS);
        const T *from = buffer<T>(call, STENCIL_IN);
        for (size_t left = shape.steps; left-- > 0;) {
            T *to = left % 2 ? static_cast<T *>(call->scratch) : buffer<T>(call, STENCIL_OUT);
            step_plain<<<blocks, THREADS, 0, stream_of(call)>>>(shape.planes, shape.rows,
                                                                shape.width, from, to);
            from = to;
        }
        return launch_failure();
    });
}

template <typename T, int SIZE>
struct alignas(SIZE * sizeof(T)) Cells {
    T values[SIZE];
};

// Blocks are numbered along one axis: first across a plane, and then by stretches of `depth`
// planes.
template <typename T, int SIZE>
__global__ void step(StencilShape shape, const T *__restrict__ in, T *__restrict__ out,
                     unsigned blocks_per_plane, unsigned depth) {
    using Some = Cells<T, SIZE>;
    size_t width = shape.width, plane = shape.rows * width;
    size_t at = (size_t{blockIdx.x % blocks_per_plane} * blockDim.x + threadIdx.x) * SIZE;
    size_t z = size_t{blockIdx.x / blocks_per_plane} * depth, end = min(z + depth, shape.planes);
    if (at >= plane)
        return;
    size_t x = shape.rows > 1 ? at % width : at;
    bool is_side = shape.rows > 1 && (at < width || at >= plane - width);
    auto cells_at = [in](size_t i) { return *reinterpret_cast<const Some *>(in + i); };
    size_t i = z * plane + at;
    Some before = cells_at(z > 0 ? i - plane : i), here = cells_at(i);
#pragma unroll 4
    for (; z < end; z++, i += plane) {
        Some after = cells_at(z + 1 < shape.planes ? i + plane : i), next = here;
        if (z > 0 && z + 1 < shape.planes && !is_side) {
            Some above = shape.rows > 1 ? cells_at(i - width) : here,
                 below = shape.rows > 1 ? cells_at(i + width) : here;
            T left = in[i - 1], right = in[i + SIZE];
            for (int k = 0; k < SIZE; k++) {
                T along = (k > 0 ? here.values[max(k - 1, 0)] : left) +
                          (k + 1 < SIZE ? here.values[min(k + 1, SIZE - 1)] : right);
                T around = along + (above.values[k] + below.values[k]) +
                           (before.values[k] + after.values[k]);
                if (x + k > 0 && x + k + 1 < width)
                    next.values[k] = here.values[k] * T{0.25} + around * T{0.125};
            }
        }
        *reinterpret_cast<Some *>(out + i) = next;
        before = here;
        here = after;
    }
}

template <typename T, int SIZE>
const char *make_steps(const BeCall *call) {
    constexpr int BLOCK = 128;
    const StencilShape &shape = shape_of<StencilShape>(call);
    unsigned blocks_per_plane = blocks_for(shape.rows * shape.width, BLOCK * SIZE);
    auto depth = static_cast<unsigned>(std::clamp<size_t>(
        blocks_per_plane * shape.planes / (32 * gpu_of(call).multiprocessors), 1, 16));
    const T *from = buffer<T>(call, STENCIL_IN);
    for (size_t left = shape.steps; left-- > 0;) {
        T *to = left % 2 ? static_cast<T *>(call->scratch) : buffer<T>(call, STENCIL_OUT);
        step<T, SIZE>
            <<<blocks_per_plane * blocks_for(shape.planes, depth), BLOCK, 0, stream_of(call)>>>(
                shape, from, to, blocks_per_plane, depth);
        from = to;
    }
    return launch_failure();
}

const char *run_tuned(const BeCall *call) {
    return with_real(call, [call](auto zero) {
        using T = decltype(zero);
        bool has_packets = shape_of<StencilShape>(call).width % Packet<T>::SIZE == 0;
        return has_packets ? make_steps<T, Packet<T>::SIZE>(call) : make_steps<T, 1>(call);
    });
}

} // namespace

void stencil_register(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "stencil", "plain", BE_GPU, REALS, BE_PLAIN, "a thread a cell",
         stencil_open, run_plain, nullptr},
        {sizeof(BeVariant), "stencil", "tuned", BE_GPU, REALS, 0,
         "wide loads, with planes kept in registers", stencil_open, run_tuned, nullptr},
    };
    add_variants(registrar, variants);
}
