/* The compilers' command lines. They heed the usual variables, such as CC and CUDACXX. */
#ifndef LOOPS_TOOLCHAIN_H
#define LOOPS_TOOLCHAIN_H

#include "support/files.h"

typedef struct {
    const char *source;
    const char *isa;  /* NULL for all that this processor has */
    bool wants_gpu;   /* if there is an nvcc */
    bool is_portable; /* for any processor and GPU of this kind of machine */
    bool no_sandbox;

    /* Known once the file has been read. */
    bool is_strict; /* every operation stays as it is written, on both sides */
    bool is_clang;
} Options;

enum { MAX_ARGUMENTS = 128, MAX_JOBS = 6 };

typedef struct {
    const char *arguments[MAX_ARGUMENTS + 1];
    size_t count, used;
    char text[4 * sizeof(Path)];
    bool is_too_long;
} CommandLine;

/* Each job compiles one object, in the folder that has the written files. */
typedef struct {
    CommandLine jobs[MAX_JOBS], link;
    size_t job_count;
    bool has_gpu_half;
} Recipe;

extern const char *const written_files[]; /* by Dialect */
extern const char linked_file[];

void old_toolchain_preprocess(const char *source, CommandLine *line);
void old_toolchain_check_syntax(const char *source, CommandLine *line);
bool old_toolchain_recipe(Options compilation, Recipe *recipe, Error *error);
/* The library that every plug-in of loops is linked with. */
Path old_toolchain_runtime(void);

#endif
