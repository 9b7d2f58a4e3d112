/* Folders that are kept under the cache, by their kind and a key. Of each kind, only those that
 * were used last are kept. None is ever changed, and none is removed while a process is using it.
 */
#ifndef TRY_PROGRAM_BUILD_CACHE_H
#define TRY_PROGRAM_BUILD_CACHE_H

#include "support/files.h"

#include <stdint.h>

uint64_t cache_mix(uint64_t key, const char *text);
/* Makes the folder that holds them all. */
bool cache_prepare(Path *folder, Error *error);
/* Several may have one key. `is_valid` is NULL, or says which will do. */
bool cache_find(const char *kind, uint64_t key, bool (*is_valid)(const char *folder), Path *found);
/* Stores a copy of the folder. */
bool cache_store(const char *kind, uint64_t key, const char *folder, Path *stored, Error *error);

#endif
