/* The verdicts of a run, as tables and sentences. */
#ifndef REPORT_RUN_VERDICTS_H
#define REPORT_RUN_VERDICTS_H

#include "report/table.h"
#include "report/wording.h"

/* These headings, and then the three headline columns. */
Table table_by_headline(const char *headings);

/* The number of the page's section on that sweep, and a cell that names it and links there. */
size_t section_of(const Analysis *analysis, const Curve *curve);
void table_workload(Table *table, const Analysis *analysis, const Curve *curve);

/* Empty if the CPU alone was measured. */
LongString verdict_sentence(const Curve *curve);

/* For people: a row a workload. Without a GPU, the CPU's own speed. */
Table breakeven_table(const Analysis *analysis);
Table speedup_table(const Analysis *analysis);
/* The break-evens of the modes that the headline leaves out. */
Table other_modes_table(const Analysis *analysis);
/* For the sweeps in which a library won on either side, at the largest size. */
extern const char libraries_heading[];
Table libraries_table(const Analysis *analysis);
Table cpu_table(const Analysis *analysis);

/* "460 (416–512)", "a tie, 224–2,048" or "never". */
ShortString format_breakeven(Crossing crossing);

#endif
