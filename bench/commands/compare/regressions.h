/* What became worse between two runs of one machine, in words and as data. */
#ifndef COMPARE_REGRESSIONS_H
#define COMPARE_REGRESSIONS_H

#include "changes.h"
#include "report/table.h"

extern const char *const change_names[];

ShortString format_change(const Change *change); /* "1.20× slower", "wrong" */
/* A row for each sweep, mode and kind of change. With NULL, no rows. */
Table regressions_table(const Changes *changes);
/* A row for each case; likewise. */
Table regressions_data(const Changes *changes);
/* How many there are of each kind, and the first. */
LongString regressions_sentence(const Changes *changes);

#endif
