/* The answer to `estimate`, which says that it is no measurement. */
#ifndef ESTIMATE_REPORT_H
#define ESTIMATE_REPORT_H

#include "core/analysis/model/prediction.h"
#include "report/run/verdicts.h"

/* One prediction for each machine. `assumed` lists what stands in for missing inputs. */
bool print_estimates(FILE *out, const Prediction *predictions, size_t count, const char *assumed,
                     Format format, Error *error);

#endif
