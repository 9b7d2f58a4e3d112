/* What would change an estimate's verdict. */
#ifndef ESTIMATE_WHAT_IF_H
#define ESTIMATE_WHAT_IF_H

#include "core/analysis/model/prediction.h"
#include "report/table.h"

/* Its columns are a topic and a text. */
Table what_if_table(const Prediction *prediction);

#endif
