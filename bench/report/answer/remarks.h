/* What an answer says beyond its verdict: what would change it, and what else the case shows. */
#ifndef REPORT_ANSWER_REMARKS_H
#define REPORT_ANSWER_REMARKS_H

#include "core/analysis/answer.h"
#include "report/wording.h"

typedef struct {
    const char *topic;
    bool is_change;
    Sentence sentence;
} Remark;

enum { MOST_REMARKS = 20 };

/* The changes come first. Returns how many there are in all. */
size_t remarks_on(const Answer *answer, Remark remarks[MOST_REMARKS]);

#endif
