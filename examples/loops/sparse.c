/* y = A x, for a sparse matrix in compressed rows. The indices must be valid, so setup makes them.
 */
#include <stdlib.h>

#pragma breakeven size(n = 1 << 19) set(per_row = 9) flops(2.0 * n * per_row)
void multiply(int n, int per_row, const int starts[n + 1], const int columns[n * per_row],
              const double values[n * per_row], const double x[n], double y[n]) {
#pragma omp parallel for
    for (int row = 0; row < n; row++) {
        double sum = 0;
        for (int k = starts[row]; k < starts[row + 1]; k++)
            sum += values[k] * x[columns[k]];
        y[row] = sum;
    }
}

/* Each row's entries lie within a thousand columns after its diagonal. */
void setup(int n, int per_row, int starts[n + 1], int columns[n * per_row]) {
    for (int row = 0; row <= n; row++)
        starts[row] = row * per_row;
    for (int k = 0; k < n * per_row; k++)
        columns[k] = (k / per_row + rand() % 1000) % n;
}
