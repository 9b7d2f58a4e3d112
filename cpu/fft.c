/* Fourier transforms on the CPU, by the libraries that a user would call. Their twin is
 * kernels/fft.cu. A plan is made in `open`, and counts as start-up.
 *
 * fftw:          a plan by FFTW's rules of thumb, which is made at once.
 * fftw-measured: one by FFTW's own trials, which takes long and may run faster. */
#include "workloads/fft.h"
#include "libraries.h"
#include "loops.h"

#include <stdlib.h>

#if ELEMENT_BITS == 32
#define FFTW(name, type) ((type)library_routine(LIBRARY_FFTW, "fftwf_" #name))
#define DESCRIPTOR(kind) "DftiCreateDescriptor_s_" #kind
#else
#define FFTW(name, type) ((type)library_routine(LIBRARY_FFTW, "fftw_" #name))
#define DESCRIPTOR(kind) "DftiCreateDescriptor_d_" #kind
#endif

enum { FFTW_FORWARD = -1, FFTW_MEASURE = 0, FFTW_ESTIMATE = 1 << 6, KEPT_PLANS = 256 };
/* Past this, FFTW settles for the best that it has found. */
static const double longest_planning_s = 0.15;

typedef struct {
    FftShape shape;
    int threads, effort;
    void *plan;
    void (*execute)(void *plan, void *in, void *out);
} Plan;

/* Planning by trials overwrites its arrays. What FFTW learns is forgotten, so each plan pays its
 * own. */
static void *make_plan(const BeCall *call, int effort) {
    typedef void *Planner(int, const int *, int, void *, const int *, int, int, void *, const int *,
                          int, int, int, unsigned);
    const FftShape *shape = call->problem->shape;
    int extents[] = {(int)shape->extents[0], (int)shape->extents[1], (int)shape->extents[2]},
        points = (int)shape->points;
    size_t bytes = round_up(be_buffer_bytes(call->problem, FFT_IN), CACHE_LINE_BYTES);
    char *arrays = aligned_alloc(CACHE_LINE_BYTES, 2 * bytes);
    FFTW(plan_with_nthreads, void (*)(int))(call->threads);
    FFTW(set_timelimit, void (*)(double))(longest_planning_s);
    void *plan = arrays
                     ? FFTW(plan_many_dft, Planner *)((int)shape->dims, extents, (int)shape->batch,
                                                      arrays, NULL, 1, points, arrays + bytes, NULL,
                                                      1, points, FFTW_FORWARD, (unsigned)effort)
                     : NULL;
    FFTW(forget_wisdom, void (*)(void))();
    free(arrays);
    return plan;
}

/* Plans are kept for later rounds, as a program would keep them. */
static const char *open_with_effort(BeCall *call, int effort) {
    static Plan plans[KEPT_PLANS];
    static size_t made;
    const FftShape *shape = call->problem->shape;
    omp_set_num_threads(call->threads);
    for (Plan *kept = plans; kept < plans + KEPT_PLANS && !call->state; kept++)
        if (kept->plan && kept->threads == call->threads && kept->effort == effort &&
            memcmp(&kept->shape, shape, sizeof *shape) == 0)
            call->state = kept;
    if (call->state)
        return NULL;
    Plan *plan = call->state = &plans[made++ % KEPT_PLANS];
    if (plan->plan)
        FFTW(destroy_plan, void (*)(void *))(plan->plan);
    *plan = (Plan){*shape, call->threads, effort, make_plan(call, effort),
                   FFTW(execute_dft, void (*)(void *, void *, void *))};
    return plan->plan ? NULL : "FFTW made no plan";
}

static const char *open_estimated(BeCall *call) {
    return open_with_effort(call, FFTW_ESTIMATE);
}

static const char *open_measured(BeCall *call) {
    const FftShape *shape = call->problem->shape;
    return shape->points * shape->batch > 1 << 20 ? "FFTW's trials would take too long"
                                                  : open_with_effort(call, FFTW_MEASURE);
}

static const char *run_fftw(const BeCall *call) {
    const Plan *plan = call->state;
    plan->execute(plan->plan, call->buffers[FFT_IN], call->buffers[FFT_OUT]);
    return NULL;
}

enum {
    DFTI_NUMBER_OF_TRANSFORMS = 7,
    DFTI_PLACEMENT = 11,
    DFTI_INPUT_DISTANCE = 14,
    DFTI_OUTPUT_DISTANCE = 15,
    DFTI_THREAD_LIMIT = 27,
    DFTI_COMPLEX = 32,
    DFTI_NOT_INPLACE = 44
};

#define MKL(name, type) ((type)library_routine(LIBRARY_MKL, name))

static long (*compute_forward)(void *descriptor, void *in, ...);

static void close_mkl(BeCall *call) {
    MKL("DftiFreeDescriptor", long (*)(void **))(&call->state);
}

static const char *open_mkl(BeCall *call) {
    const FftShape *shape = call->problem->shape;
    long extents[] = {(long)shape->extents[0], (long)shape->extents[1], (long)shape->extents[2]};
    long (*set)(void *, int, ...) = MKL("DftiSetValue", long (*)(void *, int, ...));
    long (*create_one)(void **, int, long) = MKL(DESCRIPTOR(1d), long (*)(void **, int, long));
    long (*create_many)(void **, int, long, long *) =
        MKL(DESCRIPTOR(md), long (*)(void **, int, long, long *));
    compute_forward = MKL("DftiComputeForward", long (*)(void *, void *, ...));
    if (!set || !create_one || !create_many || !compute_forward)
        return "this MKL has no FFT";
    library_use_threads(LIBRARY_MKL, call->threads);
    if (shape->dims == 1 ? create_one(&call->state, DFTI_COMPLEX, extents[0])
                         : create_many(&call->state, DFTI_COMPLEX, (long)shape->dims, extents))
        return "MKL made no plan";
    bool failed = set(call->state, DFTI_PLACEMENT, DFTI_NOT_INPLACE) ||
                  set(call->state, DFTI_NUMBER_OF_TRANSFORMS, (long)shape->batch) ||
                  set(call->state, DFTI_INPUT_DISTANCE, (long)shape->points) ||
                  set(call->state, DFTI_OUTPUT_DISTANCE, (long)shape->points) ||
                  set(call->state, DFTI_THREAD_LIMIT, (long)call->threads) ||
                  MKL("DftiCommitDescriptor", long (*)(void *))(call->state);
    if (failed)
        close_mkl(call);
    return failed ? "MKL made no plan" : NULL;
}

static const char *run_mkl(const BeCall *call) {
    return compute_forward(call->state, call->buffers[FFT_IN], call->buffers[FFT_OUT])
               ? "MKL's transform failed"
               : NULL;
}

void PER_BUILD(fft_register)(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "fft", "mkl", BE_CPU, OWN_REAL, OPENMP_LIBRARY(LIBRARY_MKL), "MKL",
         open_mkl, run_mkl, close_mkl},
        {sizeof(BeVariant), "fft", "fftw", BE_CPU, OWN_REAL, OPENMP_LIBRARY(LIBRARY_FFTW),
         "FFTW, planned at once", open_estimated, run_fftw, NULL},
        {sizeof(BeVariant), "fft", "fftw-measured", BE_CPU, OWN_REAL, OPENMP_LIBRARY(LIBRARY_FFTW),
         "FFTW, planned by trials", open_measured, run_fftw, NULL},
    };
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
