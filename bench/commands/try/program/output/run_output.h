#ifndef TRY_PROGRAM_OUTPUT_RUN_OUTPUT_H
#define TRY_PROGRAM_OUTPUT_RUN_OUTPUT_H

#include "support/files.h"

/* A run's standard output, its standard error, or a file that it wrote. */
typedef struct {
    const char *name; /* as the user knows it; the same in every run */
    const char *path; /* where its content lies now */
} OutputFile;

typedef struct {
    OutputFile *files;
    size_t count;
} RunOutput;

/* How far a number may be off, as a share of its size. */
typedef struct {
    double of_reals, of_whole_numbers;
} Tolerance;

typedef struct {
    bool is_same;
    size_t compared, varying; /* numbers that were held to the baseline's, and those left out */
    LongString difference;    /* the first one, with its file, its line and both values */
} OutputVerdict;

#endif
