/* Ways of writing that are common in other people's code. */
#include <math.h>
#include <stdlib.h>

#define steps 3
#define tolerance 1e-3
#define shape 2

static double squares(int n, const float r[n]) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += r[i] * r[i];
    return sum;
}

#pragma breakeven size(n = 100 * shape)
double habits(int n, const int picks[n], const float grid[n][n], float r[n], int bins[8]) {
    const int K = 4;
    float noise = (float)(rand() % 100) / 100;
#pragma omp parallel for firstprivate(n, grid, r, noise)
    for (int i = 0; i < n; i++) {
        float last[K];
        for (int j = 0; j < n; j++) {
            last[j % K] = grid[i][j];
            if (j == K)
                goto found;
        }
    found:
        r[i] += last[1] + noise;
    }
#pragma omp parallel
    {
        float t, pair[2];
#pragma omp for
        for (int i = 0; i < n; i++) {
            t = r[i];
            pair[i % 2] = t / 2;
            r[i] = pair[i % 2];
        }
#pragma omp for reduction(+ : bins[:8])
        for (int i = 0; i < n; i++) {
            t = (float)picks[i];
            ++bins[(int)t % 8];
        }
    }
    return sqrt(squares(n, r));
}
