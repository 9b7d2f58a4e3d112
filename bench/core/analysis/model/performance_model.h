/* A loop's time on a GPU, estimated from that machine's model:
 *
 *   launch + copies(mode, bytes) + the larger of (memory time, arithmetic time on the threads in
 * use)
 *
 * No part of it, even at the low end of its range, beats a ceiling of that machine.
 */
#ifndef ANALYSIS_MODEL_PERFORMANCE_MODEL_H
#define ANALYSIS_MODEL_PERFORMANCE_MODEL_H

#include "cause.h"

typedef struct {
    double cpu_s, cpu_threads;
    double bytes_in, bytes_out;
    double flops;       /* NaN if unknown: the CPU's time then stands in for them */
    double items;       /* that can be computed independently */
    double branchiness; /* the share of the work on which neighbouring items take different paths */
    BeDtype dtype;      /* whose arithmetic ceiling it meets */
    /* 0 for one launch, and for one pass over the bytes in and out. */
    double launches, traffic_bytes;
    double kept_in, kept_out; /* those of the bytes that never cross the link */
} Loop;

typedef struct {
    Interval call_s[MODE_SLOTS]; /* warm; NaN for a mode that the machine has no figures for */
    Mode copies;                 /* that tuned copies use; or plain ones, if those are not known */
    Cause cause, resident_cause;
} ModelledTimes;

bool performance_model_applies(const MachineModel *model);
ModelledTimes performance_model_loop(const MachineModel *model, Loop loop);
/* What copying that much adds to a call. */
double performance_model_copies_s(const MachineModel *model, Mode mode, double bytes_in,
                                  double bytes_out);
/* The least that the loop could take on all of the machine's cores. */
double all_cores_s(const MachineModel *model, Loop loop);
/* What a user would know of the case at a point, before porting it. It needs the CPU's result,
 * and a type that is in the table. */
Loop loop_at(const Point *point);

#endif
