/* The pull of gravity on each of n bodies from all the others. An item is one body's acceleration.
 * Every item needs all the bodies, so those are a whole buffer: x, y, z and mass, [4 x n]. */
#include <breakeven.h>
#include <math.h>

const char *on_gpu(const BeCall *call);

static const char *describe(const BeRequest *request, BeProblem *problem) {
    double n = (double)request->size;
    be_add_array(problem, BE_IN, BE_F32, 4 * request->size);
    be_add_array(problem, BE_OUT | BE_PER_ITEM, BE_F32, 3);
    problem->work = 20 * n * n; /* the customary count for one pair */
    problem->result_columns = 3;
    return NULL;
}

static const char *on_cpu(const BeCall *call) {
    size_t n = call->problem->items;
    const float *x = call->buffers[0], *y = x + n, *z = y + n, *mass = z + n;
    float *accelerations = call->buffers[1];
#pragma omp parallel for
    for (size_t i = call->first; i < call->first + call->count; i++) {
        float ax = 0, ay = 0, az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
        for (size_t j = 0; j < n; j++) {
            float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
            float squared = dx * dx + dy * dy + dz * dz + 0.01F;
            float pull = mass[j] / (squared * sqrtf(squared));
            ax += pull * dx;
            ay += pull * dy;
            az += pull * dz;
        }
        memcpy(accelerations + 3 * i, (float[]){ax, ay, az}, 3 * sizeof(float));
    }
    return NULL;
}

BE_PLUGIN(registrar) {
    const BeWorkload workload = {sizeof workload,
                                 "nbody",
                                 "all-pairs gravity",
                                 "bodies",
                                 .traits = BE_SLICEABLE,
                                 .usual_size = 8192,
                                 .smallest = 16,
                                 .largest = 32768,
                                 .growth = 2,
                                 .describe = describe};
    const BeVariant variants[] = {
        {sizeof(BeVariant), "nbody", "openmp", BE_CPU, .run = on_cpu},
#ifdef WITH_CUDA
        {sizeof(BeVariant), "nbody", "cuda", BE_GPU, .run = on_gpu},
#endif
    };
    registrar->add_workload(registrar, &workload);
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
