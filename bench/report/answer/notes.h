/* What an answer says beyond its verdict: what would change it, and what else the case shows. */
#ifndef REPORT_ANSWER_NOTES_H
#define REPORT_ANSWER_NOTES_H

#include "core/analysis/answer.h"
#include "report/wording.h"

typedef struct {
    const char *topic;
    bool is_change;
    int weight; /* an answer that is too long loses its lightest notes */
    LongString sentence;
} AnswerNote;

enum { MAX_ANSWER_NOTES = 20 };

/* The changes come first. Returns how many there are in all. */
size_t answer_notes(const Answer *answer, AnswerNote notes[MAX_ANSWER_NOTES]);

#endif
