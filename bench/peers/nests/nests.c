/* Everyday loop nests whose speed on a GPU depends on their inner loops, and a loop that does next
 * to nothing. nests.cu has their ports. programs.py matches the two by the functions' names. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 4096, CLASSES = 2048, EDGE = 1024, CALLS = 50, TINY_CALLS = 2000 };

static void matvec(int n, const float *matrix, const float *x, float *y) {
#pragma omp parallel for
    for (long row = 0; row < n; row++) {
        float sum = 0;
        for (long column = 0; column < n; column++)
            sum += matrix[row * n + column] * x[column];
        y[row] = sum;
    }
}

static void pairs(int n, const float *x, const float *y, const float *z, float *potential) {
#pragma omp parallel for
    for (int body = 0; body < n; body++) {
        float sum = 0;
        for (int other = 0; other < n; other++) {
            float dx = x[body] - x[other], dy = y[body] - y[other], dz = z[body] - z[other];
            sum += 1 / sqrtf(dx * dx + dy * dy + dz * dz + 0.01F);
        }
        potential[body] = sum;
    }
}

static void softmax(int n, const float *scores, float *shares) {
#pragma omp parallel for
    for (long row = 0; row < n; row++) {
        const float *in = scores + row * CLASSES;
        float *out = shares + row * CLASSES, largest = in[0], sum = 0;
        for (int k = 0; k < CLASSES; k++)
            largest = fmaxf(largest, in[k]);
        for (int k = 0; k < CLASSES; k++)
            sum += out[k] = expf(in[k] - largest);
        for (int k = 0; k < CLASSES; k++)
            out[k] /= sum;
    }
}

static void product(int n, const float *a, const float *b, float *c) {
#pragma omp parallel for
    for (long row = 0; row < n; row++) {
        for (long column = 0; column < n; column++)
            c[row * n + column] = 0;
        for (long k = 0; k < n; k++)
            for (long column = 0; column < n; column++)
                c[row * n + column] += a[row * n + k] * b[k * n + column];
    }
}

static void transpose(int n, const float *from, float *to) {
#pragma omp parallel for
    for (long row = 0; row < n; row++)
        for (long column = 0; column < n; column++)
            to[row * n + column] = from[column * n + row];
}

static void tiny(int n, float *y) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        y[i] = 1;
}

/* This leaves both arrays on the GPU, where the ports' are before they are timed. */
static void fill(size_t count, float *in, float *out) {
#pragma omp parallel for
    for (size_t i = 0; i < count; i++) {
        in[i] = 0.5F + (float)(i * 7919 % 1009) / 1009;
        out[i] = 0;
    }
}

/* The sizes are not known to the compiler, as in a real program. */
int main(int argc, char **argv) {
    (void)argv;
    size_t count = (size_t)ROWS * ROWS;
    int rows = ROWS * argc, edge = EDGE * argc;
    float *in = argc == 1 ? malloc(2 * count * sizeof *in) : NULL;
    if (!in)
        return 1;
    float *out = in + count;
    fill(count, in, out);
    for (int call = 0; call < CALLS; call++)
        matvec(rows, in, in + ROWS, out);
    for (int call = 0; call < CALLS; call++)
        pairs(rows, in, in + ROWS, in + count / 2, out);
    for (int call = 0; call < CALLS; call++)
        softmax(rows, in, out);
    for (int call = 0; call < CALLS; call++)
        transpose(rows, in, out);
    for (int call = 0; call < CALLS; call++)
        product(edge, in, in + count / 2, out);
    for (int call = 0; call < TINY_CALLS; call++)
        tiny(argc, out);
    printf("%.4g\n", (double)out[EDGE + 1]);
    free(in);
    return 0;
}
