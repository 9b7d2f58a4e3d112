/* How to read a file: the user's flags, and what the workload can take. All may be zero. */
#ifndef INPUTS_CHOICES_H
#define INPUTS_CHOICES_H

#include "support/csv.h"

typedef enum { HEADER_BY_RULE, HEADER_YES, HEADER_NO } HeaderChoice;

typedef struct {
    const char *columns, *label;
    HeaderChoice header;
    CsvMarks marks;

    bool takes_labels;     /* so the label column may be text, and need not be among `columns` */
    bool takes_sparse;     /* so a Matrix Market file stays sparse */
    char *const *features; /* a model's names for its features, to be matched with the columns' */
    size_t feature_count;
} InputChoices;

#endif
