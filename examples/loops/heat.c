/* Heat spreads over a square plate whose edges are held at their temperature. The function has a
 * parameter `steps`, so it makes them itself, and can swap its two grids. */

#pragma breakeven size(n = 1024) steps(100) set(alpha = 0.2) flops(7.0 * n * n)
void heat(int n, int steps, float alpha, float u[n][n], float next[n][n]) {
    for (int t = 0; t < steps; t++) {
#pragma omp parallel for
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                next[i][j] = u[i][j] + alpha * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] +
                                                u[i][j + 1] - 4 * u[i][j]);
        float(*old)[n] = u;
        u = next;
        next = old;
    }
}

void setup(int n, float u[n][n], float next[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            u[i][j] = next[i][j] = 20 + (float)((i / 8 + j / 8) % 2) * 80;
}
