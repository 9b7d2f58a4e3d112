#include "by_hand.h"

#include "commands/try/function/runtime/problem.h"
#include "support/macros.h"

float *result_of(const BeCall *call) {
    return (float *)((Problem *)call->problem->shape)->result;
}

static const char *saxpy(const BeCall *call) {
    const float *x = call->buffers[0];
    float *y = call->buffers[1];
    int n = (int)call->count;
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        y[i] += 2.5F * x[i];
    return NULL;
}

static void heat_row(const float *restrict u, float *restrict next, int n) {
    for (int j = 1; j < n - 1; j++)
        next[j] = u[j] + 0.2F * (u[j - n] + u[j + n] + u[j - 1] + u[j + 1] - 4 * u[j]);
}

static const char *heat(const BeCall *call) {
    int n = (int)call->count;
    for (int step = 0; step < HEAT_STEPS; step++) {
        const float *u = call->buffers[step % 2];
        float *next = call->buffers[1 - step % 2];
#pragma omp parallel for
        for (int i = 1; i < n - 1; i++)
            heat_row(u + (ptrdiff_t)i * n, next + (ptrdiff_t)i * n, n);
    }
    return NULL;
}

static const char *nbody(const BeCall *call) {
    const float *x = call->buffers[0], *y = call->buffers[1], *z = call->buffers[2],
                *mass = call->buffers[3];
    float(*acceleration)[3] = call->buffers[4];
    int n = (int)call->count;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        float ax = 0, ay = 0, az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
        for (int j = 0; j < n; j++) {
            float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
            float squared = dx * dx + dy * dy + dz * dz + 0.01F;
            float strength = mass[j] / (squared * sqrtf(squared));
            ax += strength * dx;
            ay += strength * dy;
            az += strength * dz;
        }
        memcpy(acceleration[i], (float[]){ax, ay, az}, sizeof acceleration[i]);
    }
    return NULL;
}

static const char *sparse(const BeCall *call) {
    const int *starts = call->buffers[0], *columns = call->buffers[1];
    const double *values = call->buffers[2], *x = call->buffers[3];
    double *y = call->buffers[4];
    int n = (int)call->count;
#pragma omp parallel for
    for (int row = 0; row < n; row++) {
        double sum = 0;
        for (int k = starts[row]; k < starts[row + 1]; k++)
            sum += values[k] * x[columns[k]];
        y[row] = sum;
    }
    return NULL;
}

static float uniform(uint32_t counter) {
    counter = (counter ^ counter >> 16) * 0x7FEB352DU;
    counter = (counter ^ counter >> 15) * 0x846CA68BU;
    return ((float)(int)(counter >> 9) + 0.5F) / (1 << 23);
}

static const char *monte_carlo(const BeCall *call) {
    int n = (int)call->count;
    double payoffs = 0;
#pragma omp parallel for simd reduction(+ : payoffs)
    for (int i = 0; i < n; i++) {
        unsigned counter = 2 * (unsigned)i;
        float normal = sqrtf(-2 * logf(uniform(counter))) * cosf(6.2831853F * uniform(counter + 1));
        float gain = 100 * expf(0.01F + 0.2F * normal) - 105;
        payoffs += gain > 0 ? gain : 0;
    }
    *result_of(call) = (float)(exp(-0.03) * payoffs / n);
    return NULL;
}

BE_PLUGIN(registrar) {
#ifdef WITH_CUDA
#define BOTH(name)                                                                                 \
    {                                                                                              \
#name, {                                                                                   \
            name, name##_on_gpu                                                                    \
        }                                                                                          \
    }
#else
#define BOTH(name)                                                                                 \
    {                                                                                              \
#name, {                                                                                   \
            name                                                                                   \
        }                                                                                          \
    }
#endif
    const struct {
        const char *workload;
        const char *(*run[2])(const BeCall *);
    } loops[] = {BOTH(saxpy), BOTH(heat), BOTH(nbody), BOTH(sparse), BOTH(monte_carlo)};
    for (size_t i = 0; i < COUNT_OF(loops); i++) {
        for (BeSide side = BE_CPU; side <= BE_GPU && loops[i].run[side]; side++) {
            BeVariant variant = {sizeof variant, loops[i].workload, "by-hand", side,
                                 .run = loops[i].run[side]};
            registrar->add_variants(registrar, &variant, 1);
        }
    }
}
