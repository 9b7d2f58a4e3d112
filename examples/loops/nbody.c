/* The pull of gravity on each of n bodies from all the others. */
#include <math.h>

typedef struct {
    float x, y, z;
} Vector;

#pragma breakeven size(n = 8192) set(softening = 0.01) flops(20.0 * n * n)
void pull(int n, float softening, const float x[n], const float y[n], const float z[n],
          const float mass[n], Vector acceleration[n]) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        float ax = 0, ay = 0, az = 0;
        for (int j = 0; j < n; j++) {
            float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
            float squared = dx * dx + dy * dy + dz * dz + softening;
            float strength = mass[j] / (squared * sqrtf(squared));
            ax += strength * dx;
            ay += strength * dy;
            az += strength * dz;
        }
        acceleration[i] = (Vector){ax, ay, az};
    }
}
