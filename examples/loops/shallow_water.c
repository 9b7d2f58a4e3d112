/* One time step of the shallow-water equations on a staggered grid that wraps around: eight loops
 * on shared arrays, with a time step that the host chooses. */
#include <math.h>

static const float gravity = 9.81F;

static void wrap(int n, float a[n + 2][n + 2]) {
#pragma omp parallel for
    for (int k = 1; k <= n; k++) {
        a[0][k] = a[n][k];
        a[n + 1][k] = a[1][k];
        a[k][0] = a[k][n];
        a[k][n + 1] = a[k][1];
    }
}

#pragma breakeven size(n = 1024) steps(20) set(dx = 1000, drag = 1e-5) work(flux_x, flux_y, energy)
double step(int n, float dx, float drag, float h[n + 2][n + 2], float u[n + 2][n + 2],
            float v[n + 2][n + 2], const float bed[n + 2][n + 2], float flux_x[n + 2][n + 2],
            float flux_y[n + 2][n + 2], float energy[n + 2][n + 2]) {
    float fastest = 0;
#pragma omp parallel for reduction(max : fastest)
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= n; j++)
            fastest = fmaxf(fastest, fabsf(u[i][j]) + fabsf(v[i][j]) + sqrtf(gravity * h[i][j]));
    float dt = 0.4F * dx / fastest, courant = dt / dx;

#pragma omp parallel for
    for (int i = 1; i <= n; i++) {
        for (int j = 1; j <= n; j++) {
            flux_x[i][j] = 0.5F * (h[i][j] + h[i][j + 1]) * u[i][j];
            flux_y[i][j] = 0.5F * (h[i][j] + h[i + 1][j]) * v[i][j];
        }
    }
    wrap(n, flux_x);
    wrap(n, flux_y);

#pragma omp parallel for
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= n; j++)
            h[i][j] -=
                courant * (flux_x[i][j] - flux_x[i][j - 1] + flux_y[i][j] - flux_y[i - 1][j]);
    wrap(n, h);

#pragma omp parallel for
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= n; j++)
            energy[i][j] = gravity * (h[i][j] + bed[i][j]) +
                           0.25F * (u[i][j] * u[i][j] + u[i][j - 1] * u[i][j - 1] +
                                    v[i][j] * v[i][j] + v[i - 1][j] * v[i - 1][j]);
    wrap(n, energy);

#pragma omp parallel for
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= n; j++)
            u[i][j] -= courant * (energy[i][j + 1] - energy[i][j]) + dt * drag * u[i][j];
#pragma omp parallel for
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= n; j++)
            v[i][j] -= courant * (energy[i + 1][j] - energy[i][j]) + dt * drag * v[i][j];
    wrap(n, u);
    wrap(n, v);

    double volume = 0;
#pragma omp parallel for reduction(+ : volume)
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= n; j++)
            volume += h[i][j];
    return volume * dx * dx;
}

void setup(int n, float h[n + 2][n + 2], float u[n + 2][n + 2], float v[n + 2][n + 2],
           float bed[n + 2][n + 2]) {
    for (int i = 0; i < n + 2; i++) {
        for (int j = 0; j < n + 2; j++) {
            float x = (float)(j % 16) / 16 - 0.5F, y = (float)(i % 16) / 16 - 0.5F;
            bed[i][j] = x * x;
            h[i][j] = 10 + 8 * (0.5F - x * x - y * y) - bed[i][j];
            u[i][j] = 1;
            v[i][j] = 0.5F;
        }
    }
}
