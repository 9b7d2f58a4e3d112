/* What each site of a recording would gain on a GPU, and what the whole program would. Copies are
 * plain ones, as a first port has them; from NumPy, CuPy's. A figure that cannot be known is NaN.
 */
#ifndef WATCH_ANALYSIS_GAINS_H
#define WATCH_ANALYSIS_GAINS_H

#include "commands/watch/recording.h"
#include "core/analysis/analysis.h"

/* Of all of a site's calls together. */
typedef struct {
    double gpu_s;  /* with copies on every call */
    double kept_s; /* with the arrays that recur kept on the GPU */
    double start_s;
    double dropped_s; /* of helper calls that go when it is ported */
    bool is_measured;
    Winner winner;
    const char
        *missing_workload; /* the workload that the machine's results would need for a prediction */

    double own_cpu_s; /* of our own CPU code, where the program ran */
    const Timing *own;

    /* Of a region: its own copies; those of the serial code before it, were all data kept on the
     * GPU; and the time that its kernels would have to beat. */
    double copies_s, serial_copies_s, to_beat_s;
} Gain;

/* The program's time with some of its library calls moved, start-up included. */
typedef struct {
    double seconds, start_s, dropped_s;
    size_t sites;
    bool
        is_limited_by_threads; /* by threads that compute beside the calls, so that it saves less */
} Port;

typedef struct {
    const Recording *recording;
    const ProxyWorkload *proxies; /* one for each site */
    const Analysis *machine;      /* whose curves and link stand in for what was not measured */
    const Analysis *measured;     /* the proxy workloads on a GPU, or NULL */
    const Analysis *on_own_cpu;   /* the proxy workloads on the program's own CPU, or NULL */
    Gain *sites;
    double predicted_cpu_s; /* of the calls that have a prediction */
    double unknown_cpu_s;   /* of those whose workload the machine's curves lack */
    bool by_cupy;           /* some of those are NumPy's */
    Port all;               /* every call that has a prediction */
    Port best;    /* those that gain, but for any that would add more start-up than they save */
    Port kept;    /* the same, if the arrays that recur are kept on the GPU */
    Port own_cpu; /* with no GPU, but our CPU code wherever that is clearly faster */
} Gains;

/* The caller sets the first five fields, and frees `sites` afterwards. */
bool gains_find(Gains *gains, Error *error);
/* Of the best port; or if no call gains, of moving them all; or with none to move, 1. */
double gains_speedup(const Gains *gains);
/* Amdahl's limit, were that time to vanish. */
double gains_limit(const Gains *gains, double seconds);

#endif
