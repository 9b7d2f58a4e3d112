/* Labels that are text become the numbers 0, 1, 2..., in the order of their bytes. */
#ifndef ARRAYS_CLASSES_H
#define ARRAYS_CLASSES_H

#include "grid.h"
#include "support/text.h"

typedef struct {
    const char *text;
    size_t row;
} TextLabel;

typedef struct {
    TextLabel *labels; /* the caller's to free */
    size_t count;
} TextLabels;

/* False without memory. */
bool classes_add(TextLabels *labels, const char *text, size_t row);
/* Writes each row's class in a column of the grid, and returns how many there are. `names` gets the
 * first few. */
size_t classes_number(TextLabels *labels, Grid *grid, size_t column, ShortString *names);

#endif
