// Heat flows out of a warmed cube: conjugate gradients, on a sparse matrix in compressed rows.
//
//     c++ -O3 -fopenmp poisson.cpp -o poisson && ./poisson [SIZE [STEPS]]
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <omp.h>
#include <vector>

using Vector = std::vector<double>;

constexpr int REPORTS = 4;

// Row i has the entries from starts[i] up to starts[i + 1].
struct Matrix {
    std::vector<int> starts, columns;
    Vector values;
};

template <typename Body>
void for_each(int count, Body body) {
#pragma omp parallel for
    for (int i = 0; i < count; i++)
        body(i);
}

template <typename Term>
double sum_of(int count, Term term) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < count; i++)
        sum += term(i);
    return sum;
}

// A point is coupled to the six next to it, but for those beyond a face, which is kept cold.
template <typename Visit>
void visit_row(int n, int row, Visit visit) {
    visit(row, 6.0);
    for (int axis = 0, stride = 1; axis < 3; axis++, stride *= n) {
        int place = row / stride % n;
        if (place > 0)
            visit(row - stride, -1.0);
        if (place < n - 1)
            visit(row + stride, -1.0);
    }
}

static Matrix laplacian(int n) {
    int rows = n * n * n;
    Matrix a;
    a.starts.resize(rows + 1);
    for_each(rows, [&](int row) { visit_row(n, row, [&](int, double) { a.starts[row + 1]++; }); });
    for (int row = 0; row < rows; row++)
        a.starts[row + 1] += a.starts[row];
    a.columns.resize(a.starts[rows]);
    a.values.resize(a.starts[rows]);
    for_each(rows, [&](int row) {
        int entry = a.starts[row];
        visit_row(n, row, [&](int column, double value) {
            a.columns[entry] = column;
            a.values[entry++] = value;
        });
    });
    return a;
}

static double row_times(const Matrix &a, int row, const Vector &x) {
    double sum = 0;
    for (int entry = a.starts[row]; entry < a.starts[row + 1]; entry++)
        sum += a.values[entry] * x[a.columns[entry]];
    return sum;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? std::atoi(argv[1]) : 200, steps = argc > 2 ? std::atoi(argv[2]) : 160;
    if (n < 2 || n > 600 || steps < 1 || steps > 1000000) {
        std::fprintf(stderr, "usage: poisson [SIZE [STEPS]], with a size from 2 to 600\n");
        return 2;
    }
    double start = omp_get_wtime();
    int rows = n * n * n;
    Matrix a = laplacian(n);
    Vector x(rows), residual(rows), direction(rows), product(rows);
    for_each(rows, [&](int i) { direction[i] = residual[i] = 1.0 / (n * n); });
    double first = sum_of(rows, [&](int i) { return residual[i] * residual[i]; });

    std::printf("%d unknowns, %d entries\n", rows, a.starts[rows]);
    double squared = first;
    for (int step = 1; step <= steps; step++) {
        double curvature = sum_of(rows, [&](int i) {
            product[i] = row_times(a, i, direction);
            return direction[i] * product[i];
        });
        double length = squared / curvature, before = squared;
        squared = sum_of(rows, [&](int i) {
            x[i] += length * direction[i];
            residual[i] -= length * product[i];
            return residual[i] * residual[i];
        });
        double turn = squared / before;
        for_each(rows, [&](int i) { direction[i] = residual[i] + turn * direction[i]; });

        bool is_solved = squared < 1e-20 * first;
        if (is_solved || step * REPORTS % steps < REPORTS)
            std::printf("step %d: residual %.6e, mean temperature %.9e\n", step,
                        std::sqrt(squared / first),
                        sum_of(rows, [&](int i) { return x[i]; }) / rows);
        if (is_solved)
            break;
    }
    std::printf("time: %.3f s\n", omp_get_wtime() - start);
    return 0;
}
