/* The answer to `ask`, for people and for scripts. */
#ifndef REPORT_ANSWER_H
#define REPORT_ANSWER_H

#include "analysis/porting.h"
#include "verdicts.h"

/* By Winner: "no-gpu", "cpu", "tie", "gpu". */
extern const char *const verdict_names[];

/* `swept` adds the whole sweep, in place of the ladder. `estimated` goes into the JSON, and is
 * freed. `porting` has no loops unless this answers `try`. */
bool print_answer(FILE *out, const Answer *answer, const Porting *porting, bool swept,
                  Table estimated, Format format, Error *error);
/* Its machine, verdict and cause. It must have a GPU. */
void print_answer_in_brief(FILE *out, const Answer *answer);

#endif
