/* An array of numbers, saved as .npy or as .csv by the ending of the file's name. */
#ifndef ARRAYS_OUTPUT_H
#define ARRAYS_OUTPUT_H

#include "breakeven.h"
#include "support/error.h"

/* Call this before the work, so that a bad name costs none. */
bool output_check_name(const char *path, Error *error);
/* `count` values in rows of `columns`, or a flat array if that is 0. CSV has no header, and reads
 * back to the same values. A failure leaves an existing file as it was. */
bool output_write(const char *path, BeDtype dtype, const void *values, size_t count, size_t columns,
                  Error *error);

#endif
