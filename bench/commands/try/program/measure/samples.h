/* From a few sampled runs of a loop to all of them. */
#ifndef TRY_PROGRAM_MEASURE_SAMPLES_H
#define TRY_PROGRAM_MEASURE_SAMPLES_H

#include "findings.h"

/* How many of its runs could be sampled. */
int sample_count(const LoopFindings *loop);
/* Takes in what a counted or checked run found. Earlier counts stay, but earlier checks do not. */
void samples_merge(ProgramLoop *loop, const LoopFindings *found);
/* Sets the loop's figures that come from its samples. */
void samples_extrapolate(ProgramLoop *loop);

#endif
