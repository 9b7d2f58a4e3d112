/* Uses each word of the pragma, and most kinds of loop. Every value is exact in a float. */
static float mean(float left, float right) {
    return (left + right) / 2;
}

void setup(int n, float ring[n], int order[n]) {
    for (int i = 0; i < n; i++) {
        ring[i] = (float)(i * i % 16);
        order[i] = (5 * i + 3) % n;
    }
}

#pragma breakeven size(blocks = 8) set(n = 4 * blocks, gain = 2) steps(3) work(next) input(order) from(4) flops(4.0 * n) tolerance(1e-6) absolute(1e-9) strict
void step(int blocks, int n, float gain, const int order[n], float ring[n], float next[n]) {
    float most = 0;
#pragma omp parallel for reduction(max : most)
    for (int i = 0; i < n; i++) {
        next[i] = gain * mean(ring[order[i]], ring[(i + 1) % n]);
        most = next[i] > most ? next[i] : most;
    }
#pragma acc parallel loop
    for (int block = 0; block < blocks; block++)
        for (int i = 0; i < 4; i++)
            ring[4 * block + i] = most - next[4 * block + i];
}
