/* A results folder, read and sorted into curves: all that any report starts from. */
#ifndef ANALYSIS_ANALYSIS_H
#define ANALYSIS_ANALYSIS_H

#include "crossing.h"
#include "roof.h"

typedef struct {
    Results results;
    Curves curves;
} Analysis;

bool analysis_open(Analysis *analysis, const char *folder, Error *error);
/* For results that are in memory already. */
bool analysis_build(Analysis *analysis, Error *error);
void analysis_close(Analysis *analysis);
bool analysis_has_gpu(const Analysis *analysis);

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name being declared */
#define FOR_EACH_CURVE(curve, analysis)                                                            \
    for (const Curve *curve = (analysis)->curves.curves;                                           \
         curve < (analysis)->curves.curves + (analysis)->curves.curve_count; curve++)
#define FOR_EACH_POINT(point, curve)                                                               \
    for (const Point *point = (curve)->points;                                                     \
         (curve)->point_count && point < (curve)->points + (curve)->point_count; point++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A probe tests a claim, and is no job that anyone would port. */
bool curve_is_probe(const Curve *curve);
/* The workload, and whichever of its params tell it from the workload's other curves. */
Short curve_name(const Analysis *analysis, const Curve *curve);
Short curve_name_among(const Curve *curves, size_t count, const Curve *curve);
/* Whether it has both sides, and is not one of the points that crowd around a crossing. */
bool point_is_surveyed(const Point *point);
/* The quicker of pageable and staged: the best that data in ordinary memory can get. */
Mode ordinary_mode(const Point *point);
Interval ordinary_speedup(const Point *point);

#endif
