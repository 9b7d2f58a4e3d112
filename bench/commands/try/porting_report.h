/* What `try` says of a function's loops, beyond ask's answer. */
#ifndef TRY_PORTING_REPORT_H
#define TRY_PORTING_REPORT_H

#include "porting.h"
#include "report/table.h"

/* For scripts: the loops, and the ways to port them. */
Table porting_loops_data(const Porting *porting);
Table porting_plans_data(const Porting *porting, const Answer *answer);
bool print_porting(FILE *out, const Porting *porting, const Answer *answer, Error *error);

#endif
