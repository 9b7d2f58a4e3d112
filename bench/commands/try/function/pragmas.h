/* The #pragma lines of a preprocessed file, where each is one line. */
#ifndef TRY_FUNCTION_PRAGMAS_H
#define TRY_FUNCTION_PRAGMAS_H

#include "commands/try/program/build/words.h"

/* `collapse(2)`; or a word such as `parallel`, whose argument is NULL. */
typedef struct {
    const char *name, *argument;
} Clause;

typedef struct {
    size_t start, end; /* of the line */
    Clause *clauses;   /* after the family's name */
    size_t clause_count;
    const char *family;
} Pragma;

typedef struct {
    Pragma *items;
    size_t count;
} Pragmas;

/* `families` is a list such as "omp acc". */
Pragmas pragmas_in(const char *text, const char *families);
/* The first clause whose name fits the patterns, or NULL. */
const Clause *clause_of(const Pragma *pragma, const char *patterns);
/* The parts between commas that are in no brackets, without the blanks around them. */
Words items_of(const char *list);
/* The identifiers in an expression. */
Words names_in(const char *text);
/* Its first place as a whole identifier, or NULL. */
const char *find_name(const char *text, const char *name);

#endif
