/* The flags that would make a table with text in it readable, all in one message. */
#ifndef ARRAYS_ADVICE_H
#define ARRAYS_ADVICE_H

#include "selection.h"

/* Adds them to the error. `is_refused` tells, for each selected column, whether it cannot be taken.
 */
void advise_on_columns(const Outline *outline, const InputChoices *choices,
                       const Selection *selection, const bool *is_refused, Error *error);

#endif
