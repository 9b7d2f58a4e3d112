/* What a machine can do, from its ceilings and microbenchmarks alone. No workload's timings go into
 * it, so they can all be used to test what is estimated from it. A figure that is lacking is NaN.
 */
#ifndef ANALYSIS_MODEL_MACHINE_MODEL_H
#define ANALYSIS_MODEL_MACHINE_MODEL_H

#include "core/analysis/curves/curves.h"

typedef struct {
    const Ceiling *ceilings;
    size_t ceiling_count;
    const Curve *link_microbenchmark, *shuffled, *grouped; /* NULL if not measured */
    double threads, context_s, launch_s, gpu_memory_bytes;
    double cpu_chain_flops, gpu_chain_flops; /* a second, along one chain of dependent steps */
} MachineModel;

MachineModel machine_model_of(const Results *results, const Curves *curves);

/* The highest value of that name, among rows with that many threads (0 for any) and at least that
 * many bytes; failing that, the one with the most bytes. */
double ceiling_of(const MachineModel *model, BeSide side, const char *name, size_t threads,
                  double min_bytes);
/* Flops a second, with all threads. */
double peak_flops(const MachineModel *model, BeSide side, BeDtype dtype);
/* Bytes a second, over data of that size, which a cache may hold. */
double gpu_memory_rate(const MachineModel *model, double bytes);

/* What copying this many bytes each way adds to a call; and so many in and out. */
double round_trip_s(const MachineModel *model, Mode mode, double bytes);
double copies_s(const MachineModel *model, Mode mode, double bytes_in, double bytes_out);

/* The least time that the link allows, one way after the other or both at once. */
double link_ceiling_s(const MachineModel *model, double bytes_in, double bytes_out, bool at_once);

/* The time with items shuffled over the paths / the plain variant's with grouped ones. */
Interval divergence_cost(const MachineModel *model, Mode mode, Rung rung, size_t paths);
/* Of that many launches with one wait. NaN counts as one launch. */
double launches_s(const MachineModel *model, double launches);

#endif
