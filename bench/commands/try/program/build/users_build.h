/* The first build, which is the user's own, and from which the recipe is learned. */
#ifndef TRY_PROGRAM_BUILD_USERS_BUILD_H
#define TRY_PROGRAM_BUILD_USERS_BUILD_H

#include "recipe.h"
#include "site.h"

bool build_from_sources(const Site *site, ProgramRecipe *recipe, Error *error);
bool build_by_command(const Site *site, ProgramRecipe *recipe, Error *error);

#endif
