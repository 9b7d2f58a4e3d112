/* Names for places in a program's files, from binutils. Without those, a file's own name stands. */
#ifndef WATCH_RECORD_SYMBOLS_H
#define WATCH_RECORD_SYMBOLS_H

#include "support/text.h"

#include <stdint.h>

typedef struct {
    char text[128];
} Name;

/* For each address in the file: "heat.c:12" if it has lines, or else the function, or else the file
 * and the address. Unless `looks_up`, just the last. */
void name_lines(const char *path, const uint64_t *addresses, size_t count, bool looks_up,
                Name *names);
/* For each offset in the file: its function, or "". */
void name_functions(const char *path, const uint64_t *offsets, size_t count, Name *names);

#endif
