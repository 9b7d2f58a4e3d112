/* Where the rows of a text file start, and what names their columns. The rules are stated in
 * docs/inputs.md. */
#ifndef ARRAYS_HEADING_H
#define ARRAYS_HEADING_H

#include "choices.h"

/* Where the rows lie among the first of a file. */
typedef struct {
    const Csv *first, *end;
    const Csv *names;   /* or NULL; any more rows of names lie between it and the data */
    const Csv *data;    /* its first row */
    bool unnamed_index; /* the names start above the second column */
} Heading;

/* The heading comes with `first` and `end`, which have a row or more between them. */
bool heading_find(Heading *heading, HeaderChoice header, Error *error);

/* Fails if there is no header and each row may be one number, with a decimal comma or thousands. */
bool heading_check_one_number(const Heading *heading, Error *error);

/* Whether a comma or a blank between two cells may belong to a number: 1,234.5 or 1,5. */
bool row_may_split_number(const Csv *row);
#define SPLIT_NUMBER_ADVICE                                                                        \
    "this may be one number or two. Give --decimal , for decimal commas or --separator , for "     \
    "columns, or save it without thousands separators"

#endif
