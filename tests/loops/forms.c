/* Every form of loop and of body that the manual promises, in the style of older code. */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define DEPTH 5
#define AT(i, j) flat[(i) * n + (j)]

typedef float real;
typedef real Triple[3];
struct cell { int8_t tag; struct { real x, y; } corners[2]; uint16_t age; bool alive; };
typedef struct cell Cell;
enum { LOW, HIGH = 3 };

static const real weights[3] = {0.25f, 0.5f, 0.25f};
static const double gain = 1.5;
static real twice(real x);
static int calls;
static const int usual = 24;
static void unused(void) {}
void (*table[])(void) = {unused};

inline real middle(int n, const real grid[n][n], int i, int j) { return twice(grid[i][j]) / 2; }
static real twice(real x) { return 2 * x; }
static void split(real x, real *whole, real *part) { *whole = floorf(x); *part = x - *whole; }

#pragma breakeven size(n = usual) set(m = n / 2 + 1, scale = 0.5, seed = 7)
#pragma breakeven work(scratch)
double forms(int n, size_t m, real scale, uint64_t seed, const real grid[n][n], real new[n][n],
             real flat[n * n], double cube[n][m][DEPTH], real scratch[n][n], Cell cells[n],
             Triple triples[m], uint8_t bytes[n], int16_t shorts[n], int64_t longs[n],
             const int picks[n], real rows[n], real columns[n][n], unsigned counts[8])
{
    int i, j, k, least = 1000, hits = 0;
    real tmp, whole, part, most = -INFINITY, window[3];
    const real taps[] = {1, scale, 1};
    double sum = 1;

#pragma omp parallel for private(j, tmp)
    for (i = 0; i < n; ++i)
        for (j = 0; j <= n - 1; j += 1) {
            tmp = middle(n, grid, i, j);
            scratch[i][j] = isnan(tmp) ? 0 : tmp * gain + sqrt(tmp) + pow(tmp, 2);
        }
#pragma omp parallel for collapse(2)
    for (j = n - 1; j >= 0; j--) {
        for (i = 0; i < n; i++) {
            if (i == j)
                continue;
            new[i][j] = scratch[j][i] * weights[i % 3] * taps[j % 3];
        }
    }
#pragma omp parallel for
    for (int a = 1; a < n; a += 2) {
        const int base = a - 1;
        real *row = new[a];
        for (int b = 0; b != n; b = b + 1)
            AT(a, b) = row[b] + (real)base;
    }
#pragma omp parallel
    {
#pragma omp for reduction(+ : sum) reduction(max : most)
        for (long a = 0; a < n; a++)
            for (size_t b = m; b > 0; b--)
                for (k = 0; k < DEPTH; k++) {
                    cube[a][b - 1][k] *= scale;
                    sum += cube[a][b - 1][k];
                    most = fmaxf(most, (real)cube[a][b - 1][k]);
                }
    }
#pragma omp parallel for reduction(min : least) private(window)
    for (i = 0; i < n; i++) {
        Cell cell = cells[i];
        split(cell.corners[1].y * 10, &whole, &part);
        memcpy(window, weights, sizeof window);
        cell.corners[0].x = part + window[1];
        cell.age += HIGH;
        cell.alive = !cell.alive;
        cells[i] = cell;
        bytes[i] = (uint8_t)(bytes[i] * 3);
        shorts[i] = (int16_t)-shorts[picks[i] * 0 + i];
        longs[i] = (int64_t)((seed + (uint64_t)i) * 0x9E3779B97F4A7C15u);
        if (picks[i] < least)
            least = picks[i];
    }
#pragma omp parallel for schedule(dynamic)
    for (size_t t = 0; t < m; t++)
        switch (t % 2) {
        case LOW: triples[t][0] += triples[t][2]; break;
        default: triples[t][1] = grid[picks[t] % n][0];
        }
    /* The inner loops of these two are not independent. */
#pragma omp parallel for
    for (i = 0; i < n; i++)
        for (j = 0; j < n; j++)
            rows[i] += grid[i][j];
#pragma omp parallel for
    for (j = 0; j < n; j++)
        for (i = 1; i < n; i++)
            columns[i][j] += columns[i - 1][j] / 2;
#pragma omp parallel for reduction(+ : counts[:8])
    for (i = 0; i < n * n; i++) {
        counts[picks[i % n] % 8]++;
        if (i % 3 == 0) {
#pragma omp atomic
            hits++;
        }
    }
    printf("call %d\n", calls++);
    return sum + most + least + hits;
}
