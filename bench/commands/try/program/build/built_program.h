/* The three builds of a user's whole program, from its sources or from its own build. */
#ifndef TRY_PROGRAM_BUILD_BUILT_PROGRAM_H
#define TRY_PROGRAM_BUILD_BUILT_PROGRAM_H

#include "request.h"
#include "saved.h"
#include "site.h"

/* Progress and the compilers' complaints go to stderr. An unchanged program is not built again. */
bool program_build(const BuildRequest *request, BuiltProgram *built, Error *error);
/* The same up to the folder in the cache that holds the product. */
bool build_or_find(const BuildRequest *request, Path *product, Error *error);

#endif
