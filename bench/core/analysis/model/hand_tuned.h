/* `try` generates its port, and a hand-tuned one may be faster. So the GPU is not said to lose
 * where the least that such a port could take would win. */
#ifndef ANALYSIS_MODEL_HAND_TUNED_H
#define ANALYSIS_MODEL_HAND_TUNED_H

#include "machine_model.h"

/* The least time of a hand-tuned call with its data kept on the GPU, at a sweep's largest size. */
typedef struct {
    size_t size;
    double resident_s;
} HandTunedBound;

typedef struct {
    double flops_f32, flops_f64, bytes;
} LaunchCounts;

/* The least time of that many launches of a kernel, at the GPU's peak rates. */
double hand_tuned_kernel_s(const MachineModel *model, LaunchCounts each, double launches);

bool hand_tuned_store(Results *results, HandTunedBound bound, Error *error);
/* The bound at a point: the one that `try` stored for its size, or else a lower one from the case's
 * own counts, which leave out the host's code. NaN if the port was not generated. */
double hand_tuned_resident_s(const Results *results, const MachineModel *model, const Point *point);

/* The bound for a call that takes `gpu_s` in our port, with the same copies and start-up; or 0 if
 * even that would not beat the CPU. */
double hand_tuned_winning_s(const Point *point, double least_resident_s, double cpu_s,
                            double gpu_s);
/* Whether the bound beats the CPU in that mode. The point may be NULL. */
bool hand_tuned_might_win(const Results *results, const MachineModel *model, const Point *point,
                          Mode mode);
/* Turns `never` into `unknown` in each mode in which the bound wins at the largest size. */
void hand_tuned_judge(Curves *curves, const Results *results, const MachineModel *model);

#endif
