/* A whole program to watch: heat spreads over a plate, and every tenth step is reported.
 * examples/loops/heat.c has its loop alone, to try at other sizes. */
#include <stdio.h>

enum { N = 1024, STEPS = 1000, STEPS_A_REPORT = 10 };

static float grids[2][N][N];

static void step(float alpha, float u[N][N], float next[N][N]) {
#pragma omp parallel for
    for (int i = 1; i < N - 1; i++)
        for (int j = 1; j < N - 1; j++)
            next[i][j] = u[i][j] + alpha * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] -
                                            4 * u[i][j]);
}

__attribute__((noinline)) static double mean_of(float u[N][N]) {
    double sum = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            sum += u[i][j];
    return sum / (N * N);
}

int main(void) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            grids[0][i][j] = grids[1][i][j] = i == 0 ? 100 : 20;
    for (int t = 0; t < STEPS; t++) {
        step(0.2F, grids[t % 2], grids[1 - t % 2]);
        if (t % STEPS_A_REPORT == 0)
            printf("step %d: %.4f degrees\n", t, mean_of(grids[1 - t % 2]));
    }
    return 0;
}
