/* Loops with host code between them. Each array has n floats, so the copies can be counted. */
#include <math.h>
#include <stdio.h>

static void write_out(int n, const float *values) {
    fwrite(values, sizeof *values, (size_t)n, stdout);
}

#pragma breakeven size(n = 1000) steps(6) work(doubled) set(every = 3, limit = 0)
int relax(int n, int steps, int every, float limit, const float source[n], float u[n], float doubled[n],
          float sums[n]) {
    int t = 0;
    while (t < steps) {
        float change = 0;
#pragma omp parallel for
        for (int i = 0; i < n; i++)
            doubled[i] = 2 * u[i];
#pragma omp parallel for reduction(max : change)
        for (int i = 0; i < n; i++) {
            float next = doubled[i] / 4 + source[i];
            for (int k = 0; k < 50; k++)
                next = next / 2 + sqrtf(next);
            change = fmaxf(change, fabsf(next - u[i]));
            u[i] = next;
        }
        if (++t % every == 0)
            write_out(n, u);
        if (change < limit)
            break;
    }
    for (int i = 0; i < n; i++)
        sums[i] = u[i] + (i ? sums[i - 1] : 0);
    return t;
}
