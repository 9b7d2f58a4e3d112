/* The answer for one case, for people and for scripts. */
#ifndef REPORT_ANSWER_ANSWER_H
#define REPORT_ANSWER_ANSWER_H

#include "core/analysis/answer.h"
#include "report/run/verdicts.h"

/* Lists that the JSON always has, and that the caller may fill. */
typedef struct {
    Table estimated;            /* in place of a missing GPU's times */
    Table loops, ports;         /* of a user's own function */
    Table diagnosis, port_rows; /* of a user's own port */
} AnswerLists;
AnswerLists answer_lists_empty(void);

/* For people, an answer is cut to this many lines. */
enum { MAX_ANSWER_LINES = 44 };

/* `swept` adds the whole sweep, in place of the table of variants. The lists are freed. */
bool print_answer(FILE *out, const Answer *answer, bool swept, AnswerLists lists, Format format,
                  Error *error);
/* Its case, machine, verdict and cause. */
void print_answer_in_brief(FILE *out, const Answer *answer);

#endif
