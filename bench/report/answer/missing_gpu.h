/* Estimates in place of the GPU times that a plug-in lacks. */
#ifndef REPORT_ANSWER_MISSING_GPU_H
#define REPORT_ANSWER_MISSING_GPU_H

#include "core/analysis/model/prediction.h"
#include "report/table.h"

/* What is known of a loop beyond its results. */
typedef struct {
    double calls;       /* unless it is NaN, they share the start-up of a point that names none */
    const Point *point; /* NULL, or the one at which `loop` has been counted */
    const Loop *loop;
    bool items_are_unknown; /* elsewhere, the size does not tell how many items are independent */
} KnownCounts;

/* For curves that have the CPU alone: a row for each point, from `machine`'s GPU. */
Table missing_gpu_table(Format format);
void missing_gpu_add(Table *table, const Analysis *machine, const Curve *curve, KnownCounts known,
                     Format format);
/* The same for people, under a heading that says what they are. */
bool missing_gpu_print(FILE *out, const Analysis *machine, const Curve *curve, KnownCounts known,
                       Error *error);

#endif
