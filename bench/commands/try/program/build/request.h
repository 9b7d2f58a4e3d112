/* What is to be built, and what comes of it. */
#ifndef TRY_PROGRAM_BUILD_REQUEST_H
#define TRY_PROGRAM_BUILD_REQUEST_H

#include "support/files.h"

struct Site;

typedef struct {
    const char *const *sources; /* either these, */
    size_t source_count;
    const char *command, *program; /* or a shell command and the program that it makes */
    const char *save;              /* NULL, or a folder for builds that suit other processors too */
    bool no_sandbox;

    /* For one function: what builds it, and the options that its product depends on. */
    bool (*make)(const struct Site *site, Error *error);
    const void *context;
    const char *options;
} BuildRequest;

/* All paths are absolute. */
typedef struct {
    ShortString name;
    Path as_built; /* as the user builds it */
    Path tuned;    /* likewise, with the best flags and our allocator; empty if that failed */
    Path offload;  /* by LLVM, with its regions ready for the GPU */
    Path kernel_folder;
    Path library_folder;   /* for the end of LD_LIBRARY_PATH; or empty */
    LongString built_with; /* "gcc 12.2 -O2", for the report */
    LongString tuned_with; /* "-O3 -march=native" */
    bool lacks_libdevice;  /* so a kernel that calls math.h cannot be loaded */
} BuiltProgram;

#endif
