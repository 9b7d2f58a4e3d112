/* Splits a printed line into its numbers and its shape, which is all else in it but spacing.
 * "t = 0.50 s" and "t=.5 s" have one shape, and the same number. */
#ifndef TRY_PROGRAM_OUTPUT_LINE_H
#define TRY_PROGRAM_OUTPUT_LINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    NUMBER_WHOLE,
    NUMBER_WITH_POINT, /* "12.": a real, or a whole number that ends a sentence */
    NUMBER_REAL,
    /* Equal or not, but never near: hexadecimal, a time of day, the name of a day or a month, or
     * more digits than a double holds. */
    NUMBER_LABEL,
} NumberKind;

typedef struct {
    NumberKind kind;
    double value; /* of a label, a hash */
    double unit;  /* of its last printed place */
    char prefix;  /* of the unit of measure after it, such as the m of "ms"; or 0 */
    const char *text;
    int length;
} Number;

typedef struct {
    const char *start, *at, *end;
    uint64_t shape; /* a hash, which is whole once the last number is taken; 0 for a blank line */
    bool is_namelist;
    int repeats; /* of the next number, which a namelist may print as 3*0.5 */
} LineReader;

/* Reads up to the next line break. A NUL must lie at `text_end`. What Fortran's runtimes print at a
 * STOP is read as gfortran words it, and their notes of floating-point exceptions as blank. A
 * namelist is one line, however it is laid out. */
LineReader line_reader(const char *start, const char *text_end);
bool line_take_number(LineReader *line, Number *number);

#endif
