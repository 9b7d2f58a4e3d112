/* `ask` from stored results: with --machine, or in addition where there is no GPU.
 * Both are for the built-in workloads. */
#ifndef ASK_STORED_H
#define ASK_STORED_H

#include "options.h"

/* Whether an option rules stored results out. */
bool needs_measuring(const AskOptions *options);
bool answer_from_stored(const AskOptions *options, Error *error);
/* Prints nothing if no stored results have the case. */
void offer_stored_answer(const Request *request);

#endif
