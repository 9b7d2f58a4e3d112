/* Builds a recipe's program again with the user's own compilers, in a folder of ours. */
#ifndef TRY_PROGRAM_BUILD_REPLAY_H
#define TRY_PROGRAM_BUILD_REPLAY_H

#include "recipe.h"
#include "tasks.h"

typedef struct {
    const ProgramRecipe *recipe;
    const char *folder;
    Tasks compiles; /* one for each source */
    Words objects;  /* likewise */
} Replay;

/* The folder is made, under `work`. */
Replay replay_start(const ProgramRecipe *recipe, const char *work, const char *name);
/* Starts with the Fortran modules that the user's build found first: those in its own folder. */
void replay_take_modules(const Replay *replay);
/* For each source in turn. */
Task *replay_add_compile(Replay *replay, const SourceFile *source, Words flags);
/* Once they are compiled. `words` are the flags and the libraries. */
Task replay_link(const Replay *replay, Words words, const char *program);

/* Adds the tasks in the order in which the user's build ran them, as Fortran's modules need. */
void add_in_order_of_recipe(Tasks *tasks, Tasks compiles, const ProgramRecipe *recipe);
const char *folder_made_in(const char *work, const char *name);

#endif
