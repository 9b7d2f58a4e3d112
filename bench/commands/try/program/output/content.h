/* What the comparisons of text and of binary files have in common. */
#ifndef TRY_PROGRAM_OUTPUT_CONTENT_H
#define TRY_PROGRAM_OUTPUT_CONTENT_H

#include "run_output.h"

/* A whole file, with a NUL after it. */
typedef struct {
    char *bytes;
    size_t size;
} Content;

/* One file's check. It adds to the verdict's counts, and gives it a difference if it has none. */
typedef struct {
    const char *name;
    Tolerance tolerance;
    int threads, other_team;
    OutputVerdict *verdict;
} FileCheck;

#define NOTE_DIFFERENCE(verdict, ...)                                                              \
    do {                                                                                           \
        if ((verdict)->is_same)                                                                    \
            SET_TEXT((verdict)->difference.text, __VA_ARGS__);                                     \
        (verdict)->is_same = false;                                                                \
    } while (0)

#endif
