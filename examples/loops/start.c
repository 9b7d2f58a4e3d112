/* Paste your loop in, and run `breakeven try` on this file. */
#include <math.h>

/* This marks the function to try. `size` names what --size sets, and `set` gives the other scalars
 * their values, which --set NAME=VALUE changes.
 *
 * Declare each array with its extents, such as u[n][n] or row[n + 1], and inputs as const. */
#pragma breakeven size(n = 1000000) set(gain = 2.5)
void step(int n, float gain, const float x[n], float y[n]) {
    /* Each loop with this before it goes to the GPU, and all else stays on the host. */
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        y[i] = gain * expf(-x[i] * x[i]);
}

/* This is optional, and takes any of those parameters. Arrays that it leaves out get random
 * numbers.
 */
void setup(int n, float x[n]) {
    for (int i = 0; i < n; i++)
        x[i] = (float)i / (float)n;
}
