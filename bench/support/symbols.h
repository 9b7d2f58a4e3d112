/* Names for places in a program's files. Functions come from a file's own symbols, and lines from
 * addr2line, where binutils are installed. */
#ifndef SUPPORT_SYMBOLS_H
#define SUPPORT_SYMBOLS_H

#include "text.h"

#include <stdint.h>

typedef struct {
    char text[128];
} Name;

/* Both leave a name as it is if the file does not tell. A line reads "heat.c:12". */
void symbols_find_functions(const char *path, const uint64_t *addresses, size_t count, Name *names);
void symbols_find_lines(const char *path, const uint64_t *addresses, size_t count, Name *names);

/* For each address in the file: its line, or else its function, or else the file and the address.
 * Unless `looks_up`, just the last. */
void name_lines(const char *path, const uint64_t *addresses, size_t count, bool looks_up,
                Name *names);
/* For each offset in the file: its function, or "". */
void name_functions(const char *path, const uint64_t *offsets, size_t count, Name *names);

#endif
