/* What a prediction means for the user's program: over its calls, and as a share of the whole. */
#ifndef ANALYSIS_MODEL_PREDICTION_H
#define ANALYSIS_MODEL_PREDICTION_H

#include "core/analysis/analysis.h"
#include "performance_model.h"

typedef struct {
    Loop loop;
    double calls, share; /* NaN if not given */
    double passes;       /* over its bytes; 0 if not known */
    bool keeps;          /* the data is to stay on the GPU from call to call */
    bool lacks_bytes;    /* neither those in nor those out were given */
    bool lacks_items;
    LongString assumed; /* the inputs that were not given, and what stands in for them */
} PredictionInput;

typedef struct {
    const Analysis *machine;
    const PredictionInput *input;
    ModelledTimes modelled; /* with no resident time if the data does not fit */
    double start_s;
    Interval gpu_s[MODE_SLOTS]; /* a call's mean over the calls, if those are given */
    Mode mode;                  /* that the verdict is about */
    Winner winner;              /* none, if too little was given to tell */
    Cause cause;
} Prediction;

Prediction prediction_of(const Analysis *machine, const PredictionInput *input);

Winner likely_winner(double speedup);
Interval speedup_of(double cpu_s, Interval gpu_s);
/* Amdahl's law. */
double program_gain(const PredictionInput *input, double speedup);

/* What to scale: the whole problem, the work on the same bytes, or the items for the same work. */
typedef enum { GROWING_ALL, GROWING_WORK, GROWING_ITEMS } Growing;
/* The first power of two by which growing the loop lets the GPU win, or 0. */
double growth_that_wins(const Prediction *prediction, Growing part);
/* For a loop whose bytes are not known: the most, in and out together, with which the GPU wins. */
double max_bytes_to_win(const Prediction *prediction);

#endif
