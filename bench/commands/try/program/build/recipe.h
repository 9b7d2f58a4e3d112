/* How a program is made: its sources with their flags, and what else it is linked with. */
#ifndef TRY_PROGRAM_BUILD_RECIPE_H
#define TRY_PROGRAM_BUILD_RECIPE_H

#include "journal.h"

typedef struct SourceFile {
    const Step *step; /* its compiler, flags, folder and environment */
    Argument file;
    const char *path; /* absolute */
    bool is_member;   /* of a static library, and so linked only if it is needed */
    size_t order;     /* of its step in the journal */
    /* What the user's compiler was given, if the build preprocesses this C or C++ in a step of its
     * own. That suits no other compiler, and its macros may expand to directives. */
    const struct SourceFile *preprocessed;
} SourceFile;

typedef struct {
    const char *program;
    SourceFile *sources; /* in the order of linking */
    size_t source_count;
    const Step *link;
    Words link_words; /* flags and files, apart from what is made of those sources */
    /* The project's own shared libraries are taken apart, and their sources count as the program's.
     */
    bool has_own_shared_library;
    /* The project's objects and libraries that no command in the journal has made. */
    Words unexplained;
} ProgramRecipe;

/* Follows the commands back from the program. False if none has linked it. */
bool recipe_derive(Journal journal, const char *program, ProgramRecipe *recipe);
bool recipe_has_language(const ProgramRecipe *recipe, Language language);
/* A step's flags, without its files. */
Words flags_of_step(const Step *step);

#endif
