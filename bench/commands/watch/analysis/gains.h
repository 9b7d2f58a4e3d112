/* What each site of a recording would gain on a GPU, and what the whole program would. Copies are
 * plain ones, as a first port has them; from NumPy, CuPy's. A figure that cannot be known is NaN.
 */
#ifndef WATCH_ANALYSIS_GAINS_H
#define WATCH_ANALYSIS_GAINS_H

#include "breakdown.h"
#include "remedy.h"

/* Of all of a site's calls together. */
typedef struct {
    double gpu_s;  /* with copies on every call */
    double kept_s; /* with the arrays that recur kept on the GPU */
    double start_s;
    double dropped_s; /* of helper calls that go when it is ported */
    bool is_measured;
    Winner winner;
    bool lacks_curve; /* the machine's results lack the workload that a forecast needs */

    double own_cpu_s; /* of the best CPU code, ours included, where the program ran */
    Remedy remedy;

    /* Of a region: its own copies; those of the serial code before it, were all data kept on the
     * GPU; and the time that its kernels would have to beat. */
    double copies_s, serial_copies_s, to_beat_s;
} Gain;

/* The program's time with some of its library calls moved, start-up included. */
typedef struct {
    double seconds, start_s, dropped_s;
    double part_s; /* what those calls take now, with the helper calls that would go */
    size_t sites;
    const Site *leader;         /* the one that saves the most, */
    double leader_s;            /* and how much */
    bool is_limited_by_threads; /* that compute beside the calls, so that it saves less */
} Port;

typedef struct {
    const Recording *recording;
    const Breakdown *breakdown;
    const ProxyWorkload *proxies; /* one for each site */
    const Analysis *machine;      /* whose curves and link stand in for what was not measured */
    const Analysis *measured;     /* the proxy workloads on a GPU, or NULL */
    const Analysis *on_own_cpu;   /* the proxy workloads on the program's own CPU, or NULL */
    Gain *sites;
    double predicted_cpu_s;                /* of the calls that have a prediction */
    bool by_cupy;                          /* some of those are NumPy's */
    double covered_cpu_s, uncovered_cpu_s; /* of work whose workload the machine has, and lacks */
    Port all;                              /* every call that has a prediction */
    Port best;    /* those that gain, but for any that would add more start-up than they save */
    Port kept;    /* the same, if the arrays that recur are kept on the GPU */
    Port own_cpu; /* with no GPU, but the best CPU code wherever that is faster */
    Port remedies[REMEDY_NONE];
} Gains;

/* The caller sets the first six fields, and frees `sites` afterwards. */
bool gains_find(Gains *gains, Error *error);
/* Of the best port; or if no call gains, of moving them all; or with none to move, 1. */
double gains_speedup(const Gains *gains);
/* The least that any port pays to start the GPU. */
double gains_context_s(const Gains *gains);
/* The stored sweep of the workload that is like it; or NULL. */
const Curve *gains_curve_for(const Gains *gains, const KnownWork *work);
/* Amdahl's limit, were that time to vanish for the price of starting the GPU. */
double gains_limit(const Gains *gains, double seconds);

#endif
