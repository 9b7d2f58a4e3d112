/* The answer to `ask`, for people and for scripts. */
#ifndef REPORT_ANSWER_H
#define REPORT_ANSWER_H

#include "analysis/answer.h"
#include "verdicts.h"

/* By Winner: "no-gpu", "cpu", "tie", "gpu". */
extern const char *const verdict_names[];

/* `swept` adds the whole sweep, in place of the ladder. */
bool print_answer(FILE *out, const Answer *answer, bool swept, Format format, Error *error);

#endif
