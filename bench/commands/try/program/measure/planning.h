/* What is worth running, and for how long, so that the answer takes no more than 20 s and ten times
 * the program's own run. */
#ifndef TRY_PROGRAM_MEASURE_PLANNING_H
#define TRY_PROGRAM_MEASURE_PLANNING_H

#include "findings.h"

/* For all the runs of a program that takes `cpu_s`. */
double plan_budget_s(double cpu_s);
/* When to stop one more run of it on the CPU. */
double plan_cpu_limit_s(double cpu_s);
/* How often to time a build that takes this long. The baseline's runs are also compared. */
int plan_repeats(RunKind kind, double seconds);
/* Whether its loops are so short that a smaller team may be faster. */
bool plan_wants_fewer_threads(const Findings *findings);

/* The time for all samples of a run. */
double plan_sampling_s(const Findings *findings);
/* Sets each loop's `samples`, and returns how long the run may be expected to take. Unless
 * `is_thorough`, only first runs are sampled. */
double plan_samples(const Findings *findings, bool is_thorough, LoopOrders *orders);
double plan_kernel_limit_s(const Findings *findings);

/* Which loops a timed run sends to the GPU. */
typedef enum {
    PLACE_ALL,    /* every one that was checked */
    PLACE_WINNERS /* of those, the ones whose samples beat the CPU */
} Placement;

typedef struct {
    size_t loops_on_gpu;
    double expected_s; /* if moving data and starting the GPU cost nothing */
} PlacementPlan;

PlacementPlan plan_placement(const Findings *findings, Placement placement, LoopOrders *orders);

#endif
