/* Whether two runs of a program gave the same results, its timings apart. */
#ifndef TRY_PROGRAM_OUTPUT_COMPARISON_H
#define TRY_PROGRAM_OUTPUT_COMPARISON_H

#include "run_output.h"

/* A baseline's output, and what is known of the ways in which a right run may differ from it. */
typedef struct ExpectedOutput ExpectedOutput;

/* The files must outlast the result. */
ExpectedOutput *expected_output_open(RunOutput baseline, Tolerance tolerance, Error *error);
void expected_output_close(ExpectedOutput *expected);

/* Two runs of one build. Whatever differs between them is a timing, a date or chance. */
bool expected_output_learn_variation(ExpectedOutput *expected, RunOutput one, RunOutput other,
                                     Error *error);
/* A run of the same compiler's build with other flags or another number of threads, which shows how
 * far rounding moves results. */
bool expected_output_learn_rounding(ExpectedOutput *expected, RunOutput run, Error *error);

/* `threads` are the baseline's. If `other_team` is not 0, the run was told that it has that many
 * threads, and may print so. */
bool expected_output_check(const ExpectedOutput *expected, RunOutput run, int threads,
                           int other_team, OutputVerdict *verdict, Error *error);

#endif
