/* Which loaded file holds an address. dladdr would tell, but takes the loader's lock and searches
 * all of the file's symbols. */
#include "interposer.h"

#include <link.h>
#include <unistd.h>

enum { MAX_LOADED = 4096 };

/* A file's code lies between its base and its dynamic section. */
typedef struct {
    uintptr_t start, end;
    const char *path; /* the loader's, which lasts as long as the code; "" for the program */
    uint16_t module;  /* 0 until it is asked for */
} LoadedFile;

static LoadedFile files[MAX_LOADED];
static uint32_t file_count;

/* The loader calls this under its lock. */
void files_add(const struct link_map *map) {
    if (file_count == MAX_LOADED)
        return;
    files[file_count] = (LoadedFile){map->l_addr, (uintptr_t)map->l_ld, map->l_name, 0};
    ATOMIC_STORE(file_count, file_count + 1);
}

static bool holds(const LoadedFile *file, uintptr_t code) {
    return code >= file->start && code < file->end;
}

/* The newest comes first, as it may lie where an unloaded one did. */
static LoadedFile *file_holding(uintptr_t code) {
    static PER_THREAD LoadedFile *last;
    static PER_THREAD uint32_t count_then;
    uint32_t count = ATOMIC_LOAD(file_count);
    if (last && count == count_then && holds(last, code))
        return last;
    count_then = count;
    while (count > 0 && !holds(&files[count - 1], code))
        count--;
    return last = count > 0 ? &files[count - 1] : NULL;
}

static uint16_t module_of(const LoadedFile *file) {
    char program[sizeof counters->modules->path] = "";
    bool is_program = !file->path[0] && readlink("/proc/self/exe", program, sizeof program - 1) > 0;
    return module_for(is_program ? program : file->path, false);
}

uint16_t files_find(uintptr_t code, uint64_t *offset) {
    LoadedFile *file = file_holding(code);
    *offset = file ? code - file->start : code;
    if (file && !ATOMIC_LOAD(file->module))
        ATOMIC_STORE(file->module, module_of(file));
    return file ? ATOMIC_LOAD(file->module) : 0;
}
