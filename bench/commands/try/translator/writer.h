/* Writes C or CUDA in which the user's tokens keep their file and line, so that a compiler's errors
 * point there. */
#ifndef LOOPS_WRITER_H
#define LOOPS_WRITER_H

#include "program.h"

typedef enum {
    AS_WRITTEN, /* C, with no OpenMP */
    AS_PARALLEL,
    AS_CUDA
} Dialect;

typedef struct {
    FILE *out;
    const Program *program;
    Dialect dialect;
    const Nest *nest; /* whose body is being written, or NULL */
    const char *file; /* of the present line; NULL if the next token must say */
    unsigned line;
    unsigned uses, writing_uses; /* of arrays, so far */
} Writer;

/* As printf does, with no line break, and with these in place of the usual conversions:
 *   %s text    %u unsigned    %z size_t    %S a Span, as it is    %N a Token
 *   %C a Span of statements, with its atomics and pragmas in this dialect
 *   %T the type of a Variable's element    %U the same without const */
void put(Writer *writer, const char *format, ...);
/* On a line of its own. */
void put_line(Writer *writer, const char *text);
/* Makes the next words count as being on that token's line. */
void put_place(Writer *writer, const Token *token);
void put_includes(Writer *writer, const char *header);
/* An item of the file's top level, up to `end`, with nothing in it visible to other files. */
void put_item(Writer *writer, const Item *item, Token *end);

#endif
