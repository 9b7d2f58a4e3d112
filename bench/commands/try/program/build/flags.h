/* What becomes of the user's flags in the builds that we make of the program. */
#ifndef TRY_PROGRAM_BUILD_FLAGS_H
#define TRY_PROGRAM_BUILD_FLAGS_H

#include "recipe.h"

bool flags_have_openmp(Words flags);
bool flags_are_native(Words flags);

/* The user's own. `processor_flags` is NULL, or takes the place of -march=native. */
Words flags_as_built(Words flags, const char *processor_flags);
/* The user's own without those that only help to debug, and then the best. */
Words flags_tuned(const SourceFile *source, const char *processor_flags);
/* What that adds, for the report. */
const char *flags_added_by_tuning(const SourceFile *source, const char *processor_flags);
/* Those that bear on what the source means, as clang or flang spells them. */
Words flags_for_llvm(const SourceFile *source, bool is_portable);

Words link_flags_tuned(Words words, const char *processor_flags);
/* Without the user's compiler's OpenMP library, too. */
Words link_flags_for_llvm(Words words);

/* "gcc 12.2.0 -O2": no -D, which may hold anything. */
const char *describe_compiler(const SourceFile *source);
/* gcc had -fcommon by default before version 10. */
bool compiler_merges_globals(const Step *step);

#endif
