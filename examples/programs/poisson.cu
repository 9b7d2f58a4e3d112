// poisson.cpp, ported by hand. The matrix is built on the GPU, and stored so that neighbouring
// threads read neighbouring entries (ELLPACK). It is still a general sparse matrix, not a stencil.
//
//     nvcc -O3 -arch=native poisson.cu -o poisson && ./poisson [SIZE [STEPS]]
#include "port.cuh"

#include <algorithm>
#include <cmath>

constexpr int REPORTS = 4, ROW_ENTRIES = 7;
// A thread takes several rows, so that few blocks add to a sum.
constexpr unsigned MOST_BLOCKS = 4096;

// Entry k of row i lies at k * rows + i. A short row is filled up with zeros.
struct Matrix {
    int rows;
    int *columns;
    double *values;
};

#define FOR_EACH_ROW(i, rows) for (long i = thread_index(); i < (rows); i += gridDim.x * BLOCK)

__global__ void build(Matrix a, int n, double *entries) {
    int count = 0;
    FOR_EACH_ROW(i, a.rows) {
        int row = static_cast<int>(i);
        long at = i;
        auto put = [&](bool is_there, int column, double value) {
            a.columns[at] = is_there ? column : row;
            a.values[at] = is_there ? value : 0;
            at += a.rows;
            count += is_there;
        };
        put(true, row, 6);
        for (int axis = 0, stride = 1; axis < 3; axis++, stride *= n) {
            int place = row / stride % n;
            put(place > 0, row - stride, -1);
            put(place < n - 1, row + stride, -1);
        }
    }
    add_to(entries, count);
}

__global__ void begin(int rows, double heat, double *residual, double *direction, double *squared) {
    double sum = 0;
    FOR_EACH_ROW(i, rows) {
        direction[i] = residual[i] = heat;
        sum += heat * heat;
    }
    add_to(squared, sum);
}

__global__ void multiply(Matrix a, const double *__restrict__ direction,
                         double *__restrict__ product, double *curvature) {
    double sum = 0;
    FOR_EACH_ROW(i, a.rows) {
        double value = 0;
#pragma unroll
        for (long k = 0; k < ROW_ENTRIES; k++)
            value += a.values[k * a.rows + i] * direction[a.columns[k * a.rows + i]];
        product[i] = value;
        sum += direction[i] * value;
    }
    add_to(curvature, sum);
}

__global__ void correct(int rows, double length, const double *__restrict__ product,
                        double *__restrict__ residual, double *squared) {
    double sum = 0;
    FOR_EACH_ROW(i, rows) {
        double value = residual[i] - length * product[i];
        residual[i] = value;
        sum += value * value;
    }
    add_to(squared, sum);
}

// Moving x here saves reading the direction twice.
__global__ void move_and_turn(int rows, double length, double turn,
                              const double *__restrict__ residual, double *__restrict__ direction,
                              double *__restrict__ x) {
    FOR_EACH_ROW(i, rows) {
        x[i] += length * direction[i];
        direction[i] = residual[i] + turn * direction[i];
    }
}

__global__ void add_up(int rows, const double *x, double *total) {
    double sum = 0;
    FOR_EACH_ROW(i, rows) {
        sum += x[i];
    }
    add_to(total, sum);
}

int main(int argc, char **argv) {
    int n = argc > 1 ? std::atoi(argv[1]) : 200, steps = argc > 2 ? std::atoi(argv[2]) : 160;
    if (n < 2 || n > 600 || steps < 1 || steps > 1000000) {
        std::fprintf(stderr, "usage: poisson [SIZE [STEPS]], with a size from 2 to 600\n");
        return 2;
    }
    double *sum = device_zeros<double>(1); // starts CUDA, off the clock
    double start = seconds_now();
    int rows = n * n * n;
    unsigned blocks = std::min(blocks_for(rows), MOST_BLOCKS);
    size_t slots = size_t{ROW_ENTRIES} * rows;
    Matrix a = {rows, device_zeros<int>(slots), device_zeros<double>(slots)};
    double *x = device_zeros<double>(rows), *residual = device_zeros<double>(rows);
    double *direction = device_zeros<double>(rows), *product = device_zeros<double>(rows);
    build<<<blocks, BLOCK>>>(a, n, sum);
    std::printf("%d unknowns, %.0f entries\n", rows, take_from_device(sum));
    begin<<<blocks, BLOCK>>>(rows, 1.0 / (n * n), residual, direction, sum);
    double first = take_from_device(sum), squared = first;

    for (int step = 1; step <= steps; step++) {
        multiply<<<blocks, BLOCK>>>(a, direction, product, sum);
        double length = squared / take_from_device(sum), before = squared;
        correct<<<blocks, BLOCK>>>(rows, length, product, residual, sum);
        squared = take_from_device(sum);
        move_and_turn<<<blocks, BLOCK>>>(rows, length, squared / before, residual, direction, x);

        bool is_solved = squared < 1e-20 * first;
        if (is_solved || step * REPORTS % steps < REPORTS) {
            add_up<<<blocks, BLOCK>>>(rows, x, sum);
            std::printf("step %d: residual %.6e, mean temperature %.9e\n", step,
                        std::sqrt(squared / first), take_from_device(sum) / rows);
        }
        if (is_solved)
            break;
    }
    std::printf("time: %.3f s\n", seconds_now() - start);
    return 0;
}
