/* Finds the reals in a binary file of unknown format, from the baseline's bytes alone. To take any
 * reading under which two files agree would pass wrong results: a pair of floats, read as a double,
 * hardly moves whatever happens to one of them. */
#ifndef TRY_PROGRAM_OUTPUT_READING_H
#define TRY_PROGRAM_OUTPUT_READING_H

#include "content.h"

typedef struct {
    size_t width;  /* 4 or 8 */
    size_t offset; /* of the first element: a Fortran record's length puts doubles at 4 */
    bool is_big_endian;
} Reading;

enum { BLOCK_ELEMENTS = 64 };

/* The one that makes the most of the file look like reals. */
Reading reading_of(Content content);
size_t element_count(Content content, Reading reading);
double element_at(Content content, Reading reading, size_t index);

typedef enum { BLOCK_OF_ZEROS, BLOCK_OF_REALS, BLOCK_OF_OTHER } BlockKind;
BlockKind kind_of_block(Content content, Reading reading, size_t block);

/* Whole numbers, read as reals, are smaller than this. */
double smallest_real(Reading reading);
/* Whether `found` may be a double that was rounded otherwise, and not a float in place of a zero.
 */
bool keeps_low_half(Reading reading, double expected, double found);

#endif
