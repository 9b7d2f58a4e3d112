/* Atomic additions to every type, in a loop and in a helper. */
#include <stdint.h>

static void count(int *place) {
#pragma omp atomic
    (*place)++;
}

#pragma breakeven size(n = 3000)
void add(int n, const int keys[n], int8_t a[4], uint16_t b[4], unsigned c[4], int64_t d[4],
         float e[4], double f[4], int g[101], long h[n]) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        int k = keys[i] % 4;
#pragma omp atomic
        a[k] += i % 2 ? 1 : -1;
#pragma omp atomic update
        ++b[k];
#pragma omp atomic
        c[k] -= 2;
#pragma omp atomic
        d[k] = d[k] - (keys[i] + 1);
#pragma omp atomic
        e[k] += 0.5f;
#pragma omp atomic
        f[k] += 1.0 / keys[i];
    }
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        count(&g[keys[i]]);
#pragma omp atomic
        h[i / 2] += i;
    }
}
