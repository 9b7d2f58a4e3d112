/* An estimate's verdict in sentences. Each is empty where it has nothing to say. */
#ifndef REPORT_ANSWER_ESTIMATE_WORDS_H
#define REPORT_ANSWER_ESTIMATE_WORDS_H

#include "core/analysis/model/prediction.h"

/* "cpu", "gpu" or "unknown". */
const char *estimate_verdict_name(const Prediction *prediction);
/* The verdict, the range or the most that could be gained, and the cause. */
LongString estimate_verdict(const Prediction *prediction);
/* Amdahl's law, for a loop that is part of a program. */
LongString estimate_for_program(const Prediction *prediction);

/* "2.10× to 9.14×"; or without a slow end, "at most 9.14×". */
ShortString format_estimated_speedup(Interval speedup);
/* A ratio, with more digits if it is near 1. */
ShortString format_gain(double gain);

#endif
