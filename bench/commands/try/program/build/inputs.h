/* The state of every file that a build read or looked for: sources, headers, makefiles, libraries
 * and compilers. While none of that changes, the build would give the same again. */
#ifndef TRY_PROGRAM_BUILD_INPUTS_H
#define TRY_PROGRAM_BUILD_INPUTS_H

#include "support/files.h"

/* Starts the list in `folder`, before the process that adds to it. What lies in the work folder
 * and the cache is our own, and is left out. */
bool inputs_start(const char *folder, const char *work, const char *cache, Error *error);
/* For the sandbox's Observer. */
void inputs_note(const char *path, bool is_listed);
/* False also if the folder has no list. */
bool inputs_are_unchanged(const char *folder);

#endif
