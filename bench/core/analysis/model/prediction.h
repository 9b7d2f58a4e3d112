/* From a loop's counts to a verdict. The CPU wins if even the ceilings lose. The GPU wins if the
 * counts give the range a slow end, and that wins too. Anything else is no verdict.
 *
 *   PredictionInput input = {loop_taking(8e-3), .calls = 500};
 *   input.loop.items = ...;
 *   Prediction prediction = prediction_of(machine, &input);
 */
#ifndef ANALYSIS_MODEL_PREDICTION_H
#define ANALYSIS_MODEL_PREDICTION_H

#include "core/analysis/analysis.h"
#include "performance_model.h"

typedef struct {
    Loop loop;
    double calls; /* that share the start-up; 0 or NaN for warm calls */
    double share; /* of the program's time; 0 or NaN for all of it */
    bool keeps;   /* the data is to stay on the GPU from call to call */
} PredictionInput;

/* The one thing to find out where there is no verdict. */
typedef enum {
    FIND_NOTHING, /* there is a verdict, or too little to gain for one to matter */
    FIND_BYTES,
    FIND_ITEMS,
    FIND_LAUNCHES,
    FIND_BY_MEASURING,
} FindOut;

typedef struct {
    const Analysis *machine;
    PredictionInput input;
    ModelledTimes modelled; /* with no resident time if the data does not fit */
    double start_s;
    Interval gpu_s[MODE_SLOTS]; /* a call's mean over the calls, if those are given */
    Mode mode;                  /* that the verdict is about */

    Winner winner; /* the CPU, the GPU or none */
    /* `high` is the most that could be gained. The rest is NaN without a slow end. */
    Interval speedup, program_speedup;
    Cause cause; /* of the loss; or what limits the gain */
    FindOut find_out;
} Prediction;

Prediction prediction_of(const Analysis *machine, const PredictionInput *input);

/* The rule above, for any range of speed-ups. */
Winner certain_winner(Interval speedup);
Interval speedup_of(double cpu_s, Interval gpu_s);
/* Amdahl's law. */
double program_gain(const PredictionInput *input, double speedup);

/* What to scale: the whole problem, the work on the same bytes, or the items for the same work. */
typedef enum { GROWING_ALL, GROWING_WORK, GROWING_ITEMS } Growing;
/* The first power of two by which growing the loop gives the GPU the verdict; or without a slow
 * end, takes it from the CPU. 0 if none does. */
double growth_that_wins(const Prediction *prediction, Growing part);
/* The most bytes, half in and half out, with which the ceilings still win. 0 if none. */
double max_bytes_to_win(const Prediction *prediction);
/* The most launches with which they do. */
double max_launches_to_win(const Prediction *prediction);
/* The fewest items with which the slow end wins, in one launch unless told more. 0 if none. */
double min_items_to_win(const Prediction *prediction);

#endif
