/* What a forecast means for the user's program: over its calls, and as a share of the whole. */
#ifndef ANALYSIS_OUTLOOK_H
#define ANALYSIS_OUTLOOK_H

#include "analysis.h"
#include "forecast.h"

typedef struct {
    Loop loop;
    double calls, share; /* NaN if not given */
    Sentence assumed;    /* the inputs that were not given, and what stands in for them */
} Proposal;

typedef struct {
    const Analysis *machine;
    const Proposal *proposal;
    Forecast forecast;
    double start_s;
    Interval gpu_s[MODE_COUNT]; /* a call's mean over the calls, if those are given */
    Winner winner;
    Cause cause;
} Outlook;

Outlook outlook_of(const Analysis *machine, const Proposal *proposal);

Winner likely_winner(double speedup);
Interval speedup_of(double cpu_s, Interval gpu_s);
/* Amdahl's law. */
double program_gain(const Proposal *proposal, double speedup);

/* Everything; the work on the same bytes; or the items that share the same work. */
typedef enum { GROWING_ALL, GROWING_WORK, GROWING_ITEMS } Growing;
/* The first power of two by which growing the loop lets the GPU win warm calls, or 0. */
double growth_that_wins(const Outlook *outlook, Growing part);

#endif
