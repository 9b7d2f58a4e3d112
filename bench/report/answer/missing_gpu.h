/* Estimates in place of the GPU times that a plug-in lacks. */
#ifndef REPORT_ANSWER_MISSING_GPU_H
#define REPORT_ANSWER_MISSING_GPU_H

#include "core/analysis/model/prediction.h"
#include "report/table.h"

/* For curves that have the CPU alone: a row for each point, from `machine`'s GPU. `calls`, unless
 * it is NaN, share the start-up of a point that names none itself. */
Table missing_gpu_table(Format format);
void missing_gpu_add(Table *table, const Analysis *machine, const Curve *curve, double calls,
                     Format format);
/* The same for people, under a heading that says what they are. */
bool missing_gpu_print(FILE *out, const Analysis *machine, const Curve *curve, double calls,
                       Error *error);

#endif
