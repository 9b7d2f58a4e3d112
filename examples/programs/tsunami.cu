// tsunami.f90, ported by hand. One kernel takes a whole step, from one copy of the water to
// another: a thread works out the speeds at all four faces of its cell, so each array is read only
// once.
//
//     nvcc -O3 -arch=native tsunami.cu -o tsunami && ./tsunami [SIZE [STEPS]]
#include "port.cuh"

#include <cmath>
#include <utility>

constexpr int REPORTS = 4;
constexpr double gravity = 9.81, width = 1.0e6, deepest = 4000;

// Cell (i, j) lies at j * (n + 2) + i, for i and j from 0 to n + 1.
struct Water {
    double *height, *u, *v;
};

struct Totals {
    double volume, energy, highest;
};

__device__ double bell(long i, long j, long n, double x, double y, double radius) {
    double across = (i - 0.5) / n - x, along = (j - 0.5) / n - y;
    return exp(-(across * across + along * along) / (radius * radius));
}

__global__ void fill_basin(double *height, double *depth, long n) {
    long i = thread_index(), j = blockIdx.y;
    if (i > n + 1)
        return;
    height[j * (n + 2) + i] = 2 * bell(i, j, n, 0.4, 0.45, 0.05);
    depth[j * (n + 2) + i] = deepest * (1 - 0.9 * bell(i, j, n, 0.6, 0.5, 0.1));
}

__global__ void advance(Water now, Water next, const double *depth, long n, double push,
                        double rise) {
    long i = thread_index() + 1, j = blockIdx.y + 1, row = n + 2, at = j * row + i;
    if (i > n)
        return;
    const double *h = now.height + at, *d = depth + at, *u = now.u + at, *v = now.v + at;
    // The loads do not depend on the walls, so that they can all be under way at once.
    double east = (u[0] - push * (h[1] - h[0])) * (i < n);
    double west = (u[-1] - push * (h[0] - h[-1])) * (i > 1);
    double north = (v[0] - push * (h[row] - h[0])) * (j < n);
    double south = (v[-row] - push * (h[0] - h[-row])) * (j > 1);
    double outflow = east * (d[0] + d[1]) - west * (d[0] + d[-1]) + north * (d[0] + d[row]) -
                     south * (d[0] + d[-row]);
    next.height[at] = h[0] - rise * outflow;
    next.u[at] = east;
    next.v[at] = north;
}

__global__ void measure(Water now, const double *depth, long n, Totals *totals) {
    long i = thread_index() + 1, j = blockIdx.y + 1, at = j * (n + 2) + i;
    double height = 0, energy = 0;
    if (i <= n) {
        double u = now.u[at], v = now.v[at];
        height = now.height[at];
        energy = gravity * height * height + depth[at] * (u * u + v * v);
    }
    add_to(&totals->volume, height);
    add_to(&totals->energy, energy);
    raise_to(&totals->highest, height > 0 ? height : 0);
}

static Water still_water(size_t cells) {
    return {device_zeros<double>(cells), device_zeros<double>(cells), device_zeros<double>(cells)};
}

int main(int argc, char **argv) {
    long n = argc > 1 ? std::atol(argv[1]) : 2560, steps = argc > 2 ? std::atol(argv[2]) : 800;
    if (n < 16 || n > 32768 || steps < 1 || steps > 100000000) {
        std::fprintf(stderr, "usage: tsunami [SIZE [STEPS]], with a size from 16 to 32768\n");
        return 2;
    }
    Totals *totals = device_zeros<Totals>(1); // starts CUDA, off the clock
    double start = seconds_now();
    double dx = width / n, dt = 0.5 * dx / std::sqrt(gravity * deepest);
    size_t cells = (n + 2) * (n + 2);
    Water now = still_water(cells), next = still_water(cells);
    double *depth = device_zeros<double>(cells);
    fill_basin<<<dim3(blocks_for(n + 2), n + 2), BLOCK>>>(now.height, depth, n);

    std::printf("%ld by %ld cells\n", n, n);
    dim3 grid(blocks_for(n), n);
    for (long step = 1; step <= steps; step++) {
        advance<<<grid, BLOCK>>>(now, next, depth, n, gravity * dt / dx, 0.5 * dt / dx);
        std::swap(now, next);
        if (step * REPORTS % steps < REPORTS) {
            measure<<<grid, BLOCK>>>(now, depth, n, totals);
            Totals sum = take_from_device(totals);
            std::printf("step %ld: volume %.9E, energy %.9E, highest wave %.9E\n", step,
                        sum.volume * dx * dx, 0.5 * sum.energy * dx * dx, sum.highest);
        }
    }
    std::printf("time: %.3f s\n", seconds_now() - start);
    return 0;
}
