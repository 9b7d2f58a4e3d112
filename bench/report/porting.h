/* What `try` says of a function's loops, beyond ask's answer. */
#ifndef REPORT_PORTING_H
#define REPORT_PORTING_H

#include "analysis/porting.h"
#include "table.h"

/* For scripts: the loops, and the ways to port them. */
Table porting_loops_data(const Porting *porting);
Table porting_plans_data(const Porting *porting, const Answer *answer);
bool print_porting(FILE *out, const Porting *porting, const Answer *answer, Error *error);

#endif
