/* Cells that name a model's categories, turned into the codes that its trees test. */
#ifndef ARRAYS_CATEGORIES_H
#define ARRAYS_CATEGORIES_H

#include "classes.h"
#include "read_summary.h"

/* The feature that a selected column holds, if the model has names for its categories; or NULL. */
const FeatureNames *categories_of_column(const InputChoices *choices, const Selection *selection,
                                         size_t column);
/* Rows of category names can be mistaken for header lines. This corrects the heading by the model's
 * own names. */
void categories_correct_heading(const InputChoices *choices, Heading *heading);

typedef struct {
    const Csv *csv;
    const FeatureNames *feature;
    const TextLabels *cells; /* one for each row */
    size_t column, place;    /* in the grid, and in the file */
    bool by_name;            /* the column was found by the feature's name */
} CategoryColumn;

bool categories_number(CategoryColumn column, Grid *grid, ReadSummary *summary, Error *error);

#endif
