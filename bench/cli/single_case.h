/* Measures one case and explains it. */
#ifndef CLI_SINGLE_CASE_H
#define CLI_SINGLE_CASE_H

#include "core/plan/question.h"
#include "report/answer/answer.h"
#include "session.h"

/* Fills a const char *. */
extern const FlagGroup save_output_flag;

typedef struct {
    const Request *request;
    const OutputOptions *output;
    const char *save_output; /* NULL if not given */
    bool is_brief;           /* people get the verdict alone, before what the command adds */

    /* What the command adds to the answer. Each function gets the context. */
    void *context;
    /* Optional: once the answer is known, while the machine is open. It has question->parts_s. */
    bool (*measure_more)(void *context, const Machine *machine, const Question *question,
                         Answer *answer, Error *error);
    /* Optional: for scripts. */
    void (*fill_lists)(void *context, const Answer *answer, AnswerLists *lists);
    /* For people, after the answer. */
    bool (*print_more)(void *context, const Answer *answer, Error *error);
} SingleCase;

bool single_case_run(const SingleCase *asked, Error *error);

#endif
