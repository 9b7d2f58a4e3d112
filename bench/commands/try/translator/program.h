/* A user's file of loops, read and found fit to translate. */
#ifndef LOOPS_PROGRAM_H
#define LOOPS_PROGRAM_H

#include "nest.h"
#include "signature.h"

typedef struct {
    Unit unit;
    Signature signature;
    Nest *nests; /* that the function can reach, in the file's order */
    size_t nest_count;
    ShortString name, file; /* the workload's; the file's, without its folder */
} Program;

/* Free it even on failure. */
bool program_read(const char *preprocessed, Program *program, Error *error);
void program_free(Program *program);
/* The nest whose pragma this is, or NULL. */
const Nest *program_nest_at(const Program *program, const Token *token);

#endif
