/* Matrix Market: a banner, % comments, a line of sizes, and then one entry a line. */
#ifndef ARRAYS_MARKET_H
#define ARRAYS_MARKET_H

#include "read_summary.h"

bool market_starts(const char *text);
/* Gives the table its `sparse` matrix if `keep_sparse`, and else its values. */
bool market_read(const char *text, bool keep_sparse, BeTable *table, ReadSummary *summary,
                 Error *error);

#endif
