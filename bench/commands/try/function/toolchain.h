/* The commands of the user's compiler and of clang that every build of a function starts from. */
#ifndef TRY_FUNCTION_TOOLCHAIN_H
#define TRY_FUNCTION_TOOLCHAIN_H

#include "commands/try/program/build/engine.h"
#include "compilation.h"

typedef struct {
    const Compilation *compilation;
    const char *work, *folder, *copy; /* the last is what compilers read in place of the source */
    Llvm llvm;
    Words cc, clang; /* each with the user's flags */
    bool cc_is_clang;
} Toolchain;

bool toolchain_find(const Compilation *compilation, const char *work, Toolchain *tools,
                    Error *error);
/* Shows the compiler's errors if there are any. Otherwise it leaves the file as clang sees it. */
bool toolchain_check_source(const Toolchain *tools, const char **preprocessed, Error *error);
/* `flags` are split at blanks, and the words after them are not. */
Task toolchain_task(Words compiler, const char *flags, Words more);
/* `meaning` completes "mine.c ...". */
bool toolchain_run(const Toolchain *tools, Tasks tasks, const char *meaning, Error *error);
bool toolchain_link(const Toolchain *tools, Words objects, const char *plugin, Error *error);

#endif
