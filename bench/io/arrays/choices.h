/* How to read a file: the user's flags, and what the workload can take. All may be zero. */
#ifndef ARRAYS_CHOICES_H
#define ARRAYS_CHOICES_H

#include "io/models/feature_names.h"
#include "support/csv.h"

typedef enum { HEADER_BY_RULE, HEADER_YES, HEADER_NO } HeaderChoice;

typedef struct {
    const char *columns, *label;
    const FeatureNames *features; /* a model's, to be matched with the columns and their cells */
    size_t feature_count;
    HeaderChoice header;
    CsvMarks marks;

    bool takes_labels;  /* so the label column may be text, and need not be among `columns` */
    bool takes_sparse;  /* so a Matrix Market file stays sparse */
    bool needs_columns; /* so a line such as 3,14 holds two numbers */
    bool refuses_gaps;  /* so advice leaves out the columns with missing values too */

    /* For the advice in a refusal. */
    bool is_one_of_several;
    const char *layers;
} InputChoices;

#endif
