// cavity.c, ported by hand: a thread for each cell, and a lattice that never leaves the GPU.
//
//     nvcc -O3 -arch=native cavity.cu -o cavity && ./cavity [SIZE [STEPS]]
#include "port.cuh"

#include <utility>

constexpr int DIRECTIONS = 9, REPORTS = 4;
constexpr double lid_speed = 0.1, reynolds = 100;

struct Direction {
    int x, y, opposite;
    double weight;
};

// In an unrolled loop, these become constants in the code.
__device__ __forceinline__ Direction direction(int d) {
    constexpr Direction all[DIRECTIONS] = {
        {0, 0, 0, 4.0 / 9},   {1, 0, 3, 1.0 / 9},    {0, 1, 4, 1.0 / 9},
        {-1, 0, 1, 1.0 / 9},  {0, -1, 2, 1.0 / 9},   {1, 1, 7, 1.0 / 36},
        {-1, 1, 8, 1.0 / 36}, {-1, -1, 5, 1.0 / 36}, {1, -1, 6, 1.0 / 36}};
    return all[d];
}

struct Flow {
    double density, u, v;
};

struct Totals {
    double mass, energy, fastest;
};

__device__ __forceinline__ Flow flow_of(const double (&f)[DIRECTIONS]) {
    Flow sum = {0, 0, 0};
#pragma unroll
    for (int d = 0; d < DIRECTIONS; d++) {
        sum.density += f[d];
        sum.u += direction(d).x * f[d];
        sum.v += direction(d).y * f[d];
    }
    return {sum.density, sum.u / sum.density, sum.v / sum.density};
}

__device__ __forceinline__ double equilibrium(Flow flow, Direction to) {
    double along = 3 * (to.x * flow.u + to.y * flow.v);
    double squared = flow.u * flow.u + flow.v * flow.v;
    return to.weight * flow.density * (1 + along + 0.5 * along * along - 1.5 * squared);
}

__global__ void fill(double *now, long cells) {
    long cell = thread_index();
    if (cell >= cells)
        return;
#pragma unroll
    for (int d = 0; d < DIRECTIONS; d++)
        now[d * cells + cell] = direction(d).weight;
}

__global__ void advance(const double *__restrict__ now, double *__restrict__ next, long n,
                        double relaxation) {
    long x = thread_index(), y = blockIdx.y;
    if (x >= n)
        return;
    double f[DIRECTIONS];
#pragma unroll
    for (int d = 0; d < DIRECTIONS; d++) {
        Direction to = direction(d);
        long from_x = x - to.x, from_y = y - to.y;
        bool is_inside = from_x >= 0 && from_x < n && from_y >= 0 && from_y < n;
        f[d] = now[is_inside ? (d * n + from_y) * n + from_x : (to.opposite * n + y) * n + x] +
               (from_y == n ? 6 * to.weight * to.x * lid_speed : 0);
    }
    Flow flow = flow_of(f);
#pragma unroll
    for (int d = 0; d < DIRECTIONS; d++)
        next[(d * n + y) * n + x] = f[d] + relaxation * (equilibrium(flow, direction(d)) - f[d]);
}

__global__ void measure(const double *now, long cells, Totals *totals) {
    long cell = thread_index();
    Flow flow = {0, 0, 0};
    if (cell < cells) {
        double f[DIRECTIONS];
#pragma unroll
        for (int d = 0; d < DIRECTIONS; d++)
            f[d] = now[d * cells + cell];
        flow = flow_of(f);
    }
    double squared = flow.u * flow.u + flow.v * flow.v;
    add_to(&totals->mass, flow.density);
    add_to(&totals->energy, 0.5 * flow.density * squared);
    raise_to(&totals->fastest, sqrt(squared));
}

int main(int argc, char **argv) {
    long size = argc > 1 ? std::atol(argv[1]) : 1536, steps = argc > 2 ? std::atol(argv[2]) : 500;
    if (size < 16 || size > 32768 || steps < 1) {
        std::fprintf(stderr, "usage: cavity [SIZE [STEPS]], with a size from 16 to 32768\n");
        return 2;
    }
    Totals *totals = device_zeros<Totals>(1); // starts CUDA, off the clock
    double start = seconds_now();
    double relaxation = 1 / (3 * lid_speed * size / reynolds + 0.5);
    long cells = size * size;
    double *now = device_zeros<double>(cells * DIRECTIONS);
    double *next = device_zeros<double>(cells * DIRECTIONS);
    fill<<<blocks_for(cells), BLOCK>>>(now, cells);

    std::printf("%ld by %ld cells\n", size, size);
    for (long step = 1; step <= steps; step++) {
        advance<<<dim3(blocks_for(size), size), BLOCK>>>(now, next, size, relaxation);
        std::swap(now, next);
        if (step * REPORTS % steps < REPORTS) {
            measure<<<blocks_for(cells), BLOCK>>>(now, cells, totals);
            Totals sum = take_from_device(totals);
            std::printf("step %ld: mass %.9e, energy %.9e, top speed %.9e\n", step, sum.mass,
                        sum.energy, sum.fastest);
        }
    }
    std::printf("time: %.3f s\n", seconds_now() - start);
    return 0;
}
