/* `ask` from stored results: with --machine, or in addition where there is no GPU.
 * Both are for the built-in workloads. */
#ifndef ASK_STORED_H
#define ASK_STORED_H

#include "options.h"

/* Whether an option rules stored results out. */
bool needs_measuring(const AskOptions *options);
bool answer_from_stored(const AskOptions *options, Error *error);
/* For a case that was measured `here` with no GPU. It prints another machine's answer; or given
 * `lists`, it fills those. It does nothing if no stored results have the workload. */
bool offer_stored_answer(const AskOptions *options, const Answer *here, AnswerLists *lists,
                         Error *error);

#endif
