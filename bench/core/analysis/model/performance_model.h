/* A loop's time on a GPU, from that machine's ceilings and microbenchmarks:
 *
 *   the host's part + launches + copies + the kernels
 *
 * Each time is a range. Its fast end is what the ceilings allow, so no port is faster. Its slow
 * end is a port that uses the GPU worse than the loop now uses the CPU.
 */
#ifndef ANALYSIS_MODEL_PERFORMANCE_MODEL_H
#define ANALYSIS_MODEL_PERFORMANCE_MODEL_H

#include "cause.h"

/* What is known of one call. Start from loop_taking(). */
typedef struct {
    double cpu_s;
    double cpu_threads; /* that cpu_s was timed with; NaN for all of the machine's */
    double host_s;      /* the part of cpu_s that would stay on the host */

    /* Each of these is NaN if unknown. The slow end needs all but the flops. */
    double bytes_in, bytes_out; /* one that is unknown counts as 0 if the other is known */
    double items;               /* of each launch, that do not depend on each other */
    double launches;
    double flops;

    double copies;            /* separate ones, both ways together; 0 for one each way */
    double passes;            /* that all launches together make over the bytes; 0 for one */
    double kept_in, kept_out; /* those of the bytes that never cross the link */
    double forced_copies, forced_bytes; /* between launches, for host code, however data is kept */
    double branchiness; /* the share of the work on which neighbouring items take different paths */
    BeDtype dtype;      /* 0 if unknown: f32 for the fast end, and f64 for the slow one */
} Loop;

/* A loop of which only the time is known. */
Loop loop_taking(double cpu_s);
/* What a user would know of the case at a point, before porting it. It needs the CPU's result,
 * and a type that is in the table. */
Loop loop_at(const Point *point);
bool loop_has_bytes(Loop loop);

typedef struct {
    /* Of a warm call. `value` and `high` are NaN if the loop lacks what the slow end needs, and
     * `low` too for a mode that the machine has no figures for. */
    Interval call_s[MODE_SLOTS];
    Mode copies;                 /* that tuned copies use; or plain ones, if those are not known */
    Cause cause, resident_cause; /* of `value`; or without one, of `low` */
} ModelledTimes;

bool performance_model_applies(const MachineModel *model);
ModelledTimes performance_model_loop(const MachineModel *model, Loop loop);
/* What copying that much adds to a call. */
double performance_model_copies_s(const MachineModel *model, Mode mode, double bytes_in,
                                  double bytes_out);
/* The least that the loop could take on all of the machine's cores. */
double all_cores_s(const MachineModel *model, Loop loop);

#endif
