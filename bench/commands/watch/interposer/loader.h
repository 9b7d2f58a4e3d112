/* What the interposer's files that deal with glibc's loader share. */
#ifndef WATCH_INTERPOSER_LOADER_H
#define WATCH_INTERPOSER_LOADER_H

#include "interposer.h"

#include <link.h>

#define EXPORTED __attribute__((visibility("default")))
#pragma GCC visibility push(hidden)

typedef struct {
    ElfW(Sym) * symbols;
    size_t count;
    const char *names;
} Symbols;

/* An entry of a loaded file's dynamic section; 0 or NULL if it has none. */
uintptr_t dynamic_value(const struct link_map *map, ElfW(Sxword) tag);
const void *dynamic_table(const struct link_map *map, ElfW(Sxword) tag);
Symbols symbols_of(const struct link_map *map);
/* A library's segment of that type; for PT_LOAD, the one that holds the address. */
bool segment_of(const struct link_map *map, uint32_t type, const void *address, ElfW(Phdr) * found);
/* mprotect, for the pages that hold these bytes. */
bool protect(void *start, size_t bytes, int protection);
/* Makes a library's symbols writable, or leaves them as its file has them. */
bool symbols_set_writable(const struct link_map *map, bool is_writable);
/* The first that the file defines with that name and type; or NULL. */
ElfW(Sym) * symbol_named(const struct link_map *map, const char *name, unsigned type);

void static_tls_start(void);
/* For the program, and each library that it starts with. It may start the process anew. */
void static_tls_admit(const struct link_map *program, const struct link_map *library);

/* Whether glibc is older than 2.35. */
bool binding_is_profiled(void);
void binding_start(void);
/* What la_objopen is to answer. */
unsigned binding_flags(void);

#pragma GCC visibility pop
#endif
