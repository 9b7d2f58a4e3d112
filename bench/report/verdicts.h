/* The verdicts of a run, as tables and sentences. */
#ifndef REPORT_VERDICTS_H
#define REPORT_VERDICTS_H

#include "analysis/wording.h"
#include "table.h"

/* The modes that summaries show. */
enum { HEADLINE_MODES = 4 };
extern const Mode headline_modes[HEADLINE_MODES];

Sentence verdict_sentence(const Curve *curve);

/* The probes speak through the claims, unless there is nothing else. */
bool is_headline(const Analysis *analysis, const Curve *curve);

/* For people: a row a workload. Without a GPU, the CPU's own speed. */
Table breakeven_table(const Analysis *analysis);
Table speedup_table(const Analysis *analysis);
Table cpu_table(const Analysis *analysis);
/* Every case at one point, with its share of the roof. `brief` leaves out the GPU's middle rungs.
 */
Table ladder_table(const Results *results, const Point *point, bool brief);
Table reuse_table(const Results *results, const Curve *curve);
Table ceilings_table(const Results *results);
Table accuracy_table(const Analysis *analysis);
Table facts_table(const Results *results);

/* For scripts: breakeven.csv, speedups.csv, roofs.csv and accuracy.csv. */
Table breakeven_data(const Analysis *analysis);
Table speedup_data(const Analysis *analysis);
Table roof_data(const Analysis *analysis);
Table accuracy_data(const Analysis *analysis);

#endif
