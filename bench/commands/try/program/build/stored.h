/* The folder that holds a program's builds, in the cache or within a saved program. Users keep
 * saved programs, so every later version must open what this one writes.
 *
 *   program.txt           its format, and facts for the report, as "key: value" lines
 *   as-built[-PROCESSOR]  the three builds. One without a processor in its name suits them all.
 *   best-flags-PROCESSOR
 *   offload-PROCESSOR
 *   kernel-*
 *   lib/                  libomp, which the offload builds find by themselves
 *   spare/                libraries for a machine on which the builds do not load without them */
#ifndef TRY_PROGRAM_BUILD_STORED_H
#define TRY_PROGRAM_BUILD_STORED_H

#include "request.h"

#define BUILD_AS_BUILT "as-built"
#define BUILD_TUNED "best-flags"
#define BUILD_OFFLOAD "offload"
#define OWN_LIBRARIES "lib"
#define SPARE_LIBRARIES "spare"

typedef struct {
    const char *name;  /* as LLVM has it */
    const char *flags; /* for the user's compiler, which may be too old for that name */
} Processor;

enum { MAX_PROCESSORS = 2 };

/* This one alone, or those for a saved program. The best comes first. */
const Processor *processors_to_build_for(bool is_portable, size_t *count);
/* The best of the portable ones whose code runs here, or NULL. */
const Processor *processor_here(void);

typedef struct {
    ShortString name, built_with, tuned_with[MAX_PROCESSORS];
    bool has_libdevice;
} StoredFacts;

Path stored_build(const char *folder, const char *kind, const Processor *processor_or_null);
bool stored_describe(const char *folder, const StoredFacts *facts, const Processor *processors,
                     size_t count, Error *error);
/* Whether it is such a folder, of any format. */
bool stored_is_in(const char *folder);
bool stored_open(const char *folder, BuiltProgram *built, Error *error);

/* A file or a folder, to a name that is free. */
bool copy_files(const char *from, const char *to, Error *error);

#endif
