/* Fourier transforms on the CPU, by the libraries that a user would call. Their GPU twin is
 * kernels/fft.cu. A plan is made in `open`, and counts as start-up.
 *
 * fftw:          a plan by FFTW's rules of thumb, which is made at once.
 * fftw-measured: one by FFTW's own trials, which takes long and may run twice as fast. */
#include "workloads/fft/fft.h"
#include "cpu.h"
#include "libraries.h"
#include "loops.h"
#include "support/memory.h"
#include "wisdom.h"

#include <stdlib.h>

#if ELEMENT_BITS == 32
#define PREFIX "fftwf"
#define DESCRIPTOR(kind) "DftiCreateDescriptor_s_" #kind
#else
#define PREFIX "fftw"
#define DESCRIPTOR(kind) "DftiCreateDescriptor_d_" #kind
#endif
#define FFTW(name, type) ((type)library_routine(LIBRARY_FFTW, PREFIX "_" #name))

enum { FFTW_FORWARD = -1, FFTW_MEASURE = 0, FFTW_ESTIMATE = 1 << 6, FFTW_WISDOM_ONLY = 1 << 21 };
enum { FFTW_NO_TIMELIMIT = -1, KEPT_PLANS = 256 };
/* FFTW looks at its time limit only between trials, and a trial is several whole transforms. With
 * less time than this for each point, it would overrun the limit and still not finish. */
static const double min_s_per_point = 0.5e-6;

typedef struct {
    FftShape shape;
    int threads, effort;
    void *plan;
    double trials_s;
    void (*execute)(void *plan, void *in, void *out);
} Plan;

/* Trials overwrite the arrays that they are given. */
static void *make_plan(const BeCall *call, int flags, double limit_s) {
    typedef void *Planner(int, const int *, int, void *, const int *, int, int, void *, const int *,
                          int, int, int, unsigned);
    const FftShape *shape = call->problem->shape;
    int extents[] = {(int)shape->extents[0], (int)shape->extents[1], (int)shape->extents[2]},
        points = (int)shape->points;
    size_t bytes = round_up(be_buffer_bytes(call->problem, FFT_IN), CACHE_LINE_BYTES);
    char *arrays = memory_allocate(2 * bytes);
    FFTW(plan_with_nthreads, void (*)(int))(call->threads);
    FFTW(set_timelimit, void (*)(double))(limit_s);
    void *plan = arrays
                     ? FFTW(plan_many_dft, Planner *)((int)shape->dims, extents, (int)shape->batch,
                                                      arrays, NULL, 1, points, arrays + bytes, NULL,
                                                      1, points, FFTW_FORWARD, (unsigned)flags)
                     : NULL;
    free(arrays);
    return plan;
}

static void destroy_plan(void *plan) {
    if (plan)
        FFTW(destroy_plan, void (*)(void *))(plan);
}

/* NULL unless trials have finished for this problem. When its time is up FFTW returns an estimated
 * plan silently, and only this tells the two apart. */
static void *make_measured_plan(const BeCall *call) {
    return make_plan(call, FFTW_MEASURE | FFTW_WISDOM_ONLY, FFTW_NO_TIMELIMIT);
}

/* Unfinished trials are wasted, so after a failure no larger problem is tried without twice the
 * time. */
static void run_trials(const BeCall *call, Plan *plan) {
    static struct {
        size_t points;
        double allowed_s;
    } failures[3];
    size_t points = plan->shape.points * plan->shape.batch;
    double allowed_s = cpu_plan_trials.allowed_s, start_s = omp_get_wtime();
    size_t kind = plan->shape.dims - 1;
    if (allowed_s < min_s_per_point * (double)points ||
        (points >= failures[kind].points && allowed_s < 2 * failures[kind].allowed_s))
        return;
    destroy_plan(make_plan(call, FFTW_MEASURE, allowed_s));
    plan->trials_s = cpu_plan_trials.spent_s = omp_get_wtime() - start_s;
    if (!(plan->plan = make_measured_plan(call))) {
        failures[kind].points = points;
        failures[kind].allowed_s = allowed_s;
    }
}

static void load_or_measure(const BeCall *call, Plan *plan) {
    const size_t *extents = plan->shape.extents;
    WisdomKey key = {PREFIX, short_string("%zud-%zux%zux%zu-batch%zu-threads%d", plan->shape.dims,
                                          extents[0], extents[1], extents[2], plan->shape.batch,
                                          plan->threads)};
    plan->trials_s = wisdom_load(key);
    if (plan->trials_s > 0 && (plan->plan = make_measured_plan(call)))
        return;
    run_trials(call, plan);
    if (plan->plan)
        wisdom_save(key, plan->trials_s);
}

/* Plans are kept for later rounds, as a program would keep them. Wisdom is forgotten, so that each
 * plan pays for its own, and an estimated one gains nothing from a measured one. */
static const char *open_with_effort(BeCall *call, int effort) {
    static Plan plans[KEPT_PLANS];
    static size_t made;
    const FftShape *shape = call->problem->shape;
    Plan *plan = NULL;
    omp_set_num_threads(call->threads);
    for (Plan *kept = plans; kept < plans + KEPT_PLANS && !plan; kept++)
        if (kept->plan && kept->threads == call->threads && kept->effort == effort &&
            memcmp(&kept->shape, shape, sizeof *shape) == 0)
            plan = kept;
    if (!plan) {
        plan = &plans[made % KEPT_PLANS];
        destroy_plan(plan->plan);
        *plan = (Plan){*shape, call->threads, effort,
                       .execute = FFTW(execute_dft, void (*)(void *, void *, void *))};
        if (effort == FFTW_MEASURE)
            load_or_measure(call, plan);
        else
            plan->plan = make_plan(call, FFTW_ESTIMATE, FFTW_NO_TIMELIMIT);
        FFTW(forget_wisdom, void (*)(void))();
        if (!plan->plan)
            return effort == FFTW_MEASURE ? NO_TIME_FOR_TRIALS : "FFTW made no plan";
        made++;
    }
    cpu_plan_trials.plan_s = plan->trials_s;
    call->state = plan;
    return NULL;
}

static const char *open_estimated(BeCall *call) {
    return open_with_effort(call, FFTW_ESTIMATE);
}

static const char *open_measured(BeCall *call) {
    return open_with_effort(call, FFTW_MEASURE);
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
