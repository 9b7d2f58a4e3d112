/* What an estimate with no verdict asks the user to find out. */
#ifndef ESTIMATE_FIND_OUT_H
#define ESTIMATE_FIND_OUT_H

#include "core/analysis/model/prediction.h"

/* By FindOut: "", "bytes", "items", "launches",  "measurement". */
extern const char *const find_out_names[];
/* How to find it, and what it must be for the GPU to win. Empty if there is a verdict. */
LongString find_out_sentence(const Prediction *prediction);

#endif
