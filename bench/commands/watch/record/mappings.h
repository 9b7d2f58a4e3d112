/* Which file holds the code at an address of another process. */
#ifndef WATCH_RECORD_MAPPINGS_H
#define WATCH_RECORD_MAPPINGS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { MAX_FILES = 1024, MAX_MAPPINGS = 8192 };

typedef struct {
    uint32_t file; /* from 1; 0 for code that is in no file, or whose process had ended */
    uint64_t offset;
    bool lacks_interposer; /* its process does */
} CodeLocation;

/* It starts as zeros. The oldest mappings make way for new ones. */
typedef struct {
    char *files[MAX_FILES + 1];
    uint32_t file_count;
    struct Mapping {
        pid_t process;
        uint64_t start, end;
        CodeLocation location;
    } known[MAX_MAPPINGS];
    size_t count;
} Mappings;

CodeLocation mappings_find(Mappings *mappings, pid_t process, uint64_t address);
void mappings_free(Mappings *mappings);

#endif
