/* The arguments that a saved program is run with, unless others are given. */
#ifndef TRY_SAVED_ARGUMENTS_H
#define TRY_SAVED_ARGUMENTS_H

#include "cli/flags.h"

/* A program's argv. */
typedef struct {
    const char *words[MAX_WORDS + 2]; /* its name, its arguments, and NULL */
    size_t count;                     /* of the arguments */
    char *stored;                     /* NULL, or what they point into, to free */
} ProgramArguments;

/* Only their owner can read them. */
bool saved_arguments_write(const char *folder, const ProgramArguments *arguments, Error *error);
bool saved_arguments_read(const char *folder, ProgramArguments *arguments, Error *error);

#endif
