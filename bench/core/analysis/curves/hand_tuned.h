/* `try` generates its port, and a hand-tuned one may be faster. So the GPU is not said to lose
 * where the least that such a port could take would win. */
#ifndef ANALYSIS_CURVES_HAND_TUNED_H
#define ANALYSIS_CURVES_HAND_TUNED_H

#include "curves.h"

/* The least time of a hand-tuned call with its data kept on the GPU, at a sweep's largest size. */
typedef struct {
    size_t size;
    double resident_s;
} HandTunedBound;

bool hand_tuned_store(Results *results, HandTunedBound bound, Error *error);
/* Its size is 0 if the results hold none. */
HandTunedBound hand_tuned_stored(const Results *results);

/* The bound for a call that takes `gpu_s` in our port, with the same copies and start-up; or 0 if
 * even that would not beat the CPU. */
double hand_tuned_winning_s(const Point *point, double least_resident_s, double cpu_s,
                            double gpu_s);
/* Turns `never` into `unknown` in each mode in which the bound wins. */
void hand_tuned_judge(Curves *curves, HandTunedBound bound);

#endif
