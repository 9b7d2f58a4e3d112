/* What the runs of a whole program showed. A figure that is not known is NaN. */
#ifndef TRY_PROGRAM_MEASURE_FINDINGS_H
#define TRY_PROGRAM_MEASURE_FINDINGS_H

#include "commands/try/program/exchange.h"
#include "commands/try/program/output/comparison.h"
#include "support/symbols.h"

enum { MAX_RUNS = 128, MAX_HOST_FUNCTIONS = 20 };

typedef enum {
    KIND_AS_BUILT,
    KIND_BEST_FLAGS,
    KIND_ON_CPU, /* this and the rest are the offload build, in each RunMode */
    KIND_COUNTED,
    KIND_CHECKED,
    KIND_ON_GPU
} RunKind;

typedef enum {
    FATE_FINISHED, /* its output was not held to the baseline's */
    FATE_RIGHT,
    FATE_DIFFERS,
    FATE_LOOP_FAILED,
    FATE_FAILED,
    FATE_TIMED_OUT
} RunFate;

typedef struct {
    RunKind kind;
    RunFate fate;
    int threads;
    bool binds_threads, has_wide_teams;
    size_t loops_on_gpu;
    double limit_s, wall_s, loops_s;
    double start_s;       /* starting the GPU and closing it */
    double system_s;      /* loading the program and ending it */
    LongString trouble;   /* in our words; it reads on from "The run " */
    OutputVerdict output; /* its difference is in the program's words */
} RunRecord;

typedef struct {
    LoopFindings facts; /* the CPU's runs, and the samples and outcome of all runs together */
    double profiled_s;  /* on the CPU, whether or not that run's output was right */
    double cpu_s, gpu_s, prefetch_s; /* totals, from runs whose output was right */
    bool is_on_gpu;                  /* in the fastest run with the GPU */

    /* From the samples. */
    double iterations, flops_f32, flops_f64, bytes; /* of the mean run */
    double resident_s;                              /* of all runs, with the data on the GPU */
} ProgramLoop;

/* The name for the time that no function of the program has. */
#define IN_LIBRARIES "libraries"

/* A function's time outside the loops, from sampling. */
typedef struct {
    Name name, line; /* the line is its hottest, or empty */
    double cpu_s, gpu_s, page_faults;
} HostFunction;

/* The best that a GPU can do. */
typedef struct {
    ShortString name;
    ShortString date; /* of the stored results that these come from; empty if measured here */
    double start_s, launch_s, f32_flops, f64_flops, bytes_a_second;
} GpuCeilings;

/* Why the program has no time on the GPU, even if there is one. */
typedef enum {
    OBSTACLE_NONE,
    OBSTACLE_BUILD_FAILS, /* the offload build does, even on the CPU */
    OBSTACLE_NO_LOOPS,
    OBSTACLE_CHECK_FAILS,
    OBSTACLE_NO_LOOP_PORTED,
    OBSTACLE_RUN_FAILS,
    OBSTACLE_OUTPUT_DIFFERS,
    OBSTACLE_TOO_SLOW
} Obstacle;

typedef struct {
    ShortString name;
    LongString built_with, tuned_with;
    bool lacks_libdevice;
    double tolerance; /* of the output's numbers */

    LongString no_gpu; /* why there is none; empty if there is one */
    GpuCeilings ceilings;

    RunRecord runs[MAX_RUNS];
    size_t run_count;
    /* The fastest runs whose output was right. Only the last may be NULL. */
    const RunRecord *as_built, *best_cpu, *best_gpu;
    const RunRecord *profile; /* the first of KIND_ON_CPU */
    int own_threads;          /* if the program sets another number than it is given; or 0 */
    Obstacle obstacle;
    const RunRecord *obstacle_run; /* that showed it, or NULL */
    bool is_unrepeatable;          /* the user's own build gave other results when run again */

    ProgramLoop *loops; /* at the end, the hottest first */
    size_t loop_count;
    double host_cpu_s; /* outside the loops */
    HostFunction functions[MAX_HOST_FUNCTIONS];
    size_t function_count;
    double host_paging_s; /* what functions with page faults took beyond their time on the CPU */
    double measuring_s;
} Findings;

/* Such a loop was never launched. */
static inline bool is_found_on_cpu(LoopOutcome outcome) {
    return outcome == LOOP_UNPORTABLE || outcome == LOOP_RACES;
}

/* That a run on the CPU really had. */
static inline int run_threads(const Findings *findings, const RunRecord *run) {
    return findings->own_threads > 0 ? findings->own_threads : run->threads;
}

static inline bool differs_on_cpu_too(const Findings *findings) {
    return !findings->best_gpu && findings->profile->fate == FATE_DIFFERS;
}

static inline bool findings_have_gpu(const Findings *findings) {
    return !findings->no_gpu.text[0];
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name being declared */
#define EACH_LOOP(loop, findings)                                                                  \
    ProgramLoop *loop = (findings)->loops;                                                         \
    loop < (findings)->loops + (findings)->loop_count;                                             \
    loop++
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
