/* A lid drives the fluid in a square cavity: the lattice Boltzmann method, with nine velocities.
 *
 *     cc -O3 -fopenmp cavity.c -lm -o cavity && ./cavity [SIZE [STEPS]]
 */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { DIRECTIONS = 9, REPORTS = 4 };

static const int step_x[DIRECTIONS] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
static const int step_y[DIRECTIONS] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int opposite[DIRECTIONS] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
static const double weight[DIRECTIONS] = {4.0 / 9,  1.0 / 9,  1.0 / 9,  1.0 / 9, 1.0 / 9,
                                          1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36};
static const double lid_speed = 0.1, reynolds = 100;
static double relaxation;

/* Each array has a plane for each direction: the share of a cell's fluid that moves that way. */
typedef struct {
    long size;
    double *now, *next;
} Lattice;

typedef struct {
    double density, u, v;
} Flow;

static inline Flow flow_of(const double f[DIRECTIONS]) {
    Flow sum = {0, 0, 0};
    for (int d = 0; d < DIRECTIONS; d++) {
        sum.density += f[d];
        sum.u += step_x[d] * f[d];
        sum.v += step_y[d] * f[d];
    }
    return (Flow){sum.density, sum.u / sum.density, sum.v / sum.density};
}

static inline double equilibrium(Flow flow, int d) {
    double along = 3 * (step_x[d] * flow.u + step_y[d] * flow.v);
    double squared = flow.u * flow.u + flow.v * flow.v;
    return weight[d] * flow.density * (1 + along + 0.5 * along * along - 1.5 * squared);
}

/* Fluid streams in from the neighbours, or bounces back from a wall, and then collides. */
static void advance(Lattice *lattice) {
    long n = lattice->size;
#pragma omp parallel for
    for (long y = 0; y < n; y++)
        for (long x = 0; x < n; x++) {
            double f[DIRECTIONS];
            for (int d = 0; d < DIRECTIONS; d++) {
                long from_x = x - step_x[d], from_y = y - step_y[d];
                if (from_x >= 0 && from_x < n && from_y >= 0 && from_y < n)
                    f[d] = lattice->now[(d * n + from_y) * n + from_x];
                else
                    f[d] = lattice->now[(opposite[d] * n + y) * n + x] +
                           (from_y == n ? 6 * weight[d] * step_x[d] * lid_speed : 0);
            }
            Flow flow = flow_of(f);
            for (int d = 0; d < DIRECTIONS; d++)
                lattice->next[(d * n + y) * n + x] =
                    f[d] + relaxation * (equilibrium(flow, d) - f[d]);
        }
    *lattice = (Lattice){n, lattice->next, lattice->now};
}

static void report(const Lattice *lattice, long step) {
    long cells = lattice->size * lattice->size;
    double mass = 0, energy = 0, fastest = 0;
#pragma omp parallel for reduction(+ : mass, energy) reduction(max : fastest)
    for (long cell = 0; cell < cells; cell++) {
        double f[DIRECTIONS];
        for (int d = 0; d < DIRECTIONS; d++)
            f[d] = lattice->now[d * cells + cell];
        Flow flow = flow_of(f);
        double squared = flow.u * flow.u + flow.v * flow.v;
        mass += flow.density;
        energy += 0.5 * flow.density * squared;
        fastest = fmax(fastest, sqrt(squared));
    }
    printf("step %ld: mass %.9e, energy %.9e, top speed %.9e\n", step, mass, energy, fastest);
}

int main(int argc, char **argv) {
    long size = argc > 1 ? atol(argv[1]) : 1536, steps = argc > 2 ? atol(argv[2]) : 500;
    if (size < 16 || size > 32768 || steps < 1) {
        fprintf(stderr, "usage: cavity [SIZE [STEPS]], with a size from 16 to 32768\n");
        return 2;
    }
    double start = omp_get_wtime();
    relaxation = 1 / (3 * lid_speed * (double)size / reynolds + 0.5);
    long cells = size * size;
    size_t bytes = (size_t)cells * DIRECTIONS * sizeof(double);
    Lattice lattice = {size, malloc(bytes), malloc(bytes)};
    if (!lattice.now || !lattice.next) {
        fprintf(stderr, "cavity: out of memory\n");
        exit(1);
    }
#pragma omp parallel for
    for (long cell = 0; cell < cells; cell++)
        for (int d = 0; d < DIRECTIONS; d++)
            lattice.now[d * cells + cell] = weight[d];

    printf("%ld by %ld cells\n", size, size);
    for (long step = 1; step <= steps; step++) {
        advance(&lattice);
        if (step * REPORTS % steps < REPORTS)
            report(&lattice, step);
    }
    printf("time: %.3f s\n", omp_get_wtime() - start);
    free(lattice.now);
    free(lattice.next);
    return 0;
}
