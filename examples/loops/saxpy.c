/* y = a x + y: two flops for twelve bytes, so the copies decide. */
#pragma breakeven size(n = 1 << 22) set(a = 2.5) flops(2.0 * n)
void saxpy(int n, float a, const float x[n], float y[n]) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        y[i] += a * x[i];
}
