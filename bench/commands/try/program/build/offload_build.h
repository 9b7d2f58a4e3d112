/* The build through LLVM: each source to bitcode, all of that through the engine, and a link. */
#ifndef TRY_PROGRAM_BUILD_OFFLOAD_BUILD_H
#define TRY_PROGRAM_BUILD_OFFLOAD_BUILD_H

#include "engine.h"
#include "recipe.h"
#include "site.h"

typedef struct {
    const Site *site;
    const ProgramRecipe *recipe;
    const Llvm *llvm;
    const char *folder;
    const char *macros; /* that the user's compiler defines, as -dM lists them */
    Tasks compiles;     /* one for each source */
    Words bitcode, member_bitcode;
} OffloadBuild;

bool offload_build_plan(const Site *site, const ProgramRecipe *recipe, const Llvm *llvm,
                        OffloadBuild *build, Error *error);
/* After the compiles have run. */
bool offload_build_finish(const OffloadBuild *build, const Engine *engine, const char *libdevice,
                          Error *error);

/* The start of a command that reads a source as the compiler of `step` would. It finds omp.h in
 * `folder`, once that has been offered there. */
Words clang_for_bitcode(const Llvm *llvm, const char *folder, const Step *step, bool is_c);
bool clang_offer_openmp_header(const Llvm *llvm, const char *folder, Error *error);

/* What a link needs for our runtime: `flags_file` is one that was built with it. */
Words runtime_link_words(const char *flags_file);

#endif
