/* What a whole program's findings mean, in numbers alone. A figure that is not known is NaN. */
#ifndef TRY_PROGRAM_REPORT_VERDICT_H
#define TRY_PROGRAM_REPORT_VERDICT_H

#include "commands/try/program/measure/findings.h"

typedef enum { VERDICT_NO_GPU, VERDICT_UNKNOWN, VERDICT_CPU, VERDICT_TIE, VERDICT_GPU } Verdict;

/* The parts of the time with a GPU. */
typedef enum {
    COST_START,
    COST_HOST_CODE,
    COST_MOVING,
    COST_KERNELS,
    COST_LOOPS_ON_CPU,
    COST_COUNT
} Cost;

typedef struct {
    Verdict verdict;
    double gpu_s, speedup; /* over the CPU's best time */
    double least_gpu_s;    /* that a hand-tuned port of the loops could take */
    bool could_win;        /* such a port */
    /* The program ran faster, but its loops on the GPU do not account for that. */
    bool is_gain_unexplained;
    /* It ran faster, but it keeps to fewer threads than the CPU has, and might not with all. */
    bool more_threads_might_win;

    double costs[COST_COUNT]; /* of gpu_s */
    double host_moving_s;     /* the part of the moving that host code waits for */
    /* If the GPU wins, the largest cost. If only a better port would, the one that is furthest
     * above that port's. If none would, the largest that every port has. */
    Cost limit;
    /* The loops that are furthest above their least times, on each side; or NULL. */
    const ProgramLoop *slowest_kernel, *slowest_on_cpu;
    /* The host code that takes longest on the CPU, and that waits longest for data; or NULL. */
    const HostFunction *hottest_function, *paging_function;
} Judgement;

Judgement judge_program(const Findings *findings);

double loop_least_gpu_s(const Findings *findings, const ProgramLoop *loop);
/* Of the time on the CPU. */
double loop_share(const Findings *findings, const ProgramLoop *loop);
/* What a loop's time on the GPU holds beyond its kernels'. */
double loop_moving_s(const ProgramLoop *loop);

#endif
