/* The tables for people, in the terminal and on the page. */
#ifndef TRY_PROGRAM_REPORT_TABLES_H
#define TRY_PROGRAM_REPORT_TABLES_H

#include "report/table.h"
#include "sentences.h"

Table program_times_table(const ProgramAnswer *answer);
/* The `most` hottest loops that ran, a row for the others, and one for the host code. */
Table program_loops_table(const ProgramAnswer *answer, size_t most);
/* What each run of a loop does, and the least time that it could take. */
Table program_work_table(const Findings *findings, size_t most);
Table program_functions_table(const Findings *findings, size_t most);

/* Of the loops that ran. They come first. */
size_t count_loops_that_ran(const Findings *findings);

#endif
