/* The results of analysis in a few characters. */
#ifndef REPORT_WORDING_H
#define REPORT_WORDING_H

#include "core/analysis/analysis.h"

/* By Outcome, RoofKind and Cause. */
extern const char *const outcome_names[], *const roof_names[];
typedef struct {
    const char *name, *meaning;
} CauseWords;
extern const CauseWords causes[];

extern const char not_measured[], tuned_not_measured[];
/* A footnote to a queued time. */
extern const char host_needs_result[];

/* What each of the three headline terms means, in their order, with CUDA's own word for it. */
extern const char *const headline_meanings[HEADLINE_COUNT];
/* How to read a table of break-evens, what a model is, and the modes outside the headline. */
extern const char breakeven_meaning[], model_meaning[], other_modes_meaning[];
/* For a sweep that has OUTCOME_UNKNOWN in some mode. */
extern const char unknown_meaning[];
bool has_unknown(const Crossing crossings[MODE_SLOTS]);

/* For a page that may be passed on: of each path in the text, only the last name stays. */
LongString without_folders(const char *text);

LongString machine_sentence(const Results *results);
/* "the NVIDIA H100 measured in results/a on 2025-01-31" */
LongString estimate_source(const Analysis *machine);
/* By Winner: "no-gpu", "cpu", "tie", "gpu". */
extern const char *const verdict_names[];

/* By Winner: "The CPU wins." */
extern const char *const verdict_openings[];
LongString cause_sentence(Cause cause, Winner winner);

/* "OpenBLAS" or "cuFFT", if it is little but a call of one of the patterns' libraries; or NULL. */
const char *library_of(const Timing *timing);
/* Both sides' rates, and their shares of the peak, at a point that has the GPU resident. */
LongString linpack_sentence(const MachineModel *model, const Point *point);

/* Its name, which for a model that programs would keep says that each call copies it. */
ShortString curve_label(const Curve *curve);
ShortString sweep_label(ShortString name, unsigned traits, const CaseKey *key);
/* "the dot product of two vectors", for a built-in workload; or else "". */
const char *workload_meaning(const CaseKey *key, Suite suite);
ShortString format_size(size_t size);
ShortString format_crossing(Crossing crossing);
/* 5.92× (5.71–6.14) */
ShortString format_speedup(Interval speedup);
/* The same, or "not measured". */
ShortString format_speedup_at(const Point *point, Mode mode);
/* CPU; GPU, plain copies; kept on the GPU */
ShortString format_place(Mode mode);
/* "with plain copies", for a mode that a verdict can name. */
const char *mode_in_words(Mode mode);
/* tuned, 16 threads */
ShortString format_case(const Timing *timing);
/* 83% of arithmetic */
ShortString format_roof(Roof roof);
/* A count, "never" or "-". */
ShortString format_calls(double calls);
/* One of the things that would change a verdict. `topic` is its name in JSON. */
void print_under_topic(FILE *out, const char *topic, const char *text);

#endif
