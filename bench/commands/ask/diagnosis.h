/* Why the user's own port is slow: which row its time resembles, and what to change first. */
#ifndef ASK_DIAGNOSIS_H
#define ASK_DIAGNOSIS_H

#include "port_rows.h"
#include "report/answer/answer.h"

/* Of one call. Each is 0 if not given. */
typedef struct {
    double gpu_s, cpu_s;
} UserTimes;

/* Both need an answer with a GPU. */
bool diagnosis_print(FILE *out, const Answer *answer, CaseScale scale, UserTimes times,
                     Error *error);
void diagnosis_fill(AnswerLists *lists, const Answer *answer, CaseScale scale, UserTimes times);

#endif
