/* Which of a file's columns are taken, in what order, and which is the label. Places count all the
 * file's columns, from 0. */
#ifndef ARRAYS_SELECTION_H
#define ARRAYS_SELECTION_H

#include "breakeven.h"
#include "outline.h"

typedef struct {
    size_t *places, count;
    size_t label; /* among those taken; or else `count` */
    bool listed;  /* by --columns */
    bool by_name; /* they were matched with a model's features */
} Selection;

/* The places are the caller's to free, after a failure too. */
bool selection_make(const Outline *outline, const InputChoices *choices, Selection *selection,
                    Error *error);

/* Drops the columns that were taken only since a line ended in a separator. */
void selection_trim(Selection *selection, size_t used);
/* Gives the table the places and the label. */
void selection_move_to_table(Selection *selection, BeTable *table);

#endif
