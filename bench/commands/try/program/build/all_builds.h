#ifndef TRY_PROGRAM_BUILD_ALL_BUILDS_H
#define TRY_PROGRAM_BUILD_ALL_BUILDS_H

#include "site.h"

/* Fills the site's product folder. It is for a process of its own (words.h), in the sandbox. */
bool make_all_builds(const Site *site, Error *error);

#endif
