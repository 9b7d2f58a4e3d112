/* The C that joins a user's function to the runtime. */
#ifndef TRY_FUNCTION_GLUE_H
#define TRY_FUNCTION_GLUE_H

#include "directives.h"

typedef struct {
    LoopWay way;
    LoopNeeds needs;
    const char *name; /* that its functions and sections end in */
} BuildName;

typedef struct {
    const char *name, *file;
    Signature signature;
    Usage usage;
    Directives directives;
    BuildName *builds;
    size_t build_count;
} TriedFile;

/* These come before and after the user's text. The second sees its macros. */
void glue_write_prelude(FILE *out, const TriedFile *tried);
void glue_write_calls(FILE *out, const TriedFile *tried);
/* A file of its own, which holds the kernels too. It is compiled in their folder. */
void glue_write_tables(FILE *out, const TriedFile *tried, Words kernel_files);
void put_c_string(FILE *out, const char *text);

#endif
