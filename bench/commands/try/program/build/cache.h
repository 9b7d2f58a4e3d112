/* Folders that are kept under the cache, each on a *shelf* and by a key. A shelf keeps only those
 * that were used last. None is ever changed, and none is removed while a process is using it. */
#ifndef TRY_PROGRAM_BUILD_CACHE_H
#define TRY_PROGRAM_BUILD_CACHE_H

#include "support/files.h"

#include <stdint.h>

uint64_t cache_mix(uint64_t key, const char *text);
/* Makes the folder of all shelves. */
bool cache_prepare(Path *folder, Error *error);
/* Several may have one key. `is_valid` is NULL, or says which will do. */
bool cache_find(const char *shelf, uint64_t key, bool (*is_valid)(const char *folder), Path *found);
/* Stores a copy of the folder. */
bool cache_store(const char *shelf, uint64_t key, const char *folder, Path *stored, Error *error);

#endif
