/* A results folder, read and sorted into curves: all that any report starts from. */
#ifndef ANALYSIS_ANALYSIS_H
#define ANALYSIS_ANALYSIS_H

#include "core/analysis/model/amortization.h"
#include "core/analysis/model/cause.h"

typedef struct {
    Results results;
    Curves curves;
    MachineModel model;
    bool only_microbenchmarks;
} Analysis;

bool analysis_open(Analysis *analysis, const char *folder, Error *error);
/* For results that are in memory already. */
bool analysis_build(Analysis *analysis, Error *error);
void analysis_close(Analysis *analysis);
bool analysis_has_gpu(const Analysis *analysis);
bool analysis_is_finished(const Analysis *analysis);

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name being declared */
#define FOR_EACH_CURVE(curve, analysis)                                                            \
    for (const Curve *curve = (analysis)->curves.curves;                                           \
         curve < (analysis)->curves.curves + (analysis)->curves.curve_count; curve++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Microbenchmarks appear only as evidence for the claims, unless nothing else was measured. */
static inline bool is_headline(const Analysis *analysis, const Curve *curve) {
    return curve->point_count > 0 && !curve_is_secondary(curve) &&
           (analysis->only_microbenchmarks || !curve_is_microbenchmark(curve));
}

#endif
