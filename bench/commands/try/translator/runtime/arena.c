#include "arena.h"

#include "data.h"
#include "fields.h"
#include "support/memory.h"

#include <sys/mman.h>

enum { LEAST_SHIFT = 23, ROOM_FOR_MISSES = 8 };

static size_t cell_shift_of(size_t array) {
    size_t bits = loop_program.arrays[array].element_bytes;
    for (size_t f = 0; f < fields_of(array)->count; f++)
        bits |= fields_of(array)->fields[f].bytes;
    return (size_t)__builtin_ctzl(bits);
}

static uint64_t hash_of(const Arena *arena, const Problem *problem) {
    uint64_t hash = 0;
    for (size_t a = 0; a < loop_program.array_count; a++)
        hash = random_bits(hash, memory_hash(arena->arrays[a], problem->arrays[a].bytes));
    return hash;
}

/* The set-up function is not watched, but a write just past an array shows. */
static const char *fill(Arena *arena, const Problem *problem) {
    enum { MARK = 0xA5, MARKED_BYTES = 256 };
    char marks[MARKED_BYTES];
    memset(marks, MARK, sizeof marks);
    for (size_t a = 0; a < loop_program.array_count; a++)
        memset((char *)arena->arrays[a] - sizeof marks, MARK,
               problem->arrays[a].bytes + 2 * sizeof marks);
    data_fill(problem, arena->arrays);
    for (size_t a = 0; a < loop_program.array_count; a++) {
        const char *start = arena->arrays[a];
        if (memcmp(start - sizeof marks, marks, sizeof marks) != 0 ||
            memcmp(start + problem->arrays[a].bytes, marks, sizeof marks) != 0)
            return refuse("%s: at size %zu, setup writes outside %s", loop_program.file,
                          problem_size(problem), loop_program.arrays[a].name);
    }
    return NULL;
}

const char *arena_open(Arena *arena, const Problem *problem) {
    *arena = (Arena){.shift = LEAST_SHIFT};
    for (size_t a = 0; a < loop_program.array_count; a++)
        while ((size_t)1 << arena->shift < ROOM_FOR_MISSES * problem->arrays[a].bytes)
            arena->shift++;
    size_t bytes = loop_program.array_count << arena->shift;
    if (bytes == 0)
        return NULL;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return "there is too little memory to check the loops";
    arena->memory = memory;
    arena->bytes = bytes;
    for (size_t a = 0; a < loop_program.array_count; a++) {
        arena->arrays[a] = arena->memory + ((2 * a + 1) << (arena->shift - 1));
        arena->cell_shifts[a] = cell_shift_of(a);
        arena->cells[a] = calloc(problem->arrays[a].bytes >> arena->cell_shifts[a], sizeof(Cell));
        if (!arena->cells[a])
            return "there is too little memory to check the loops";
    }
    RETURN_IF_FAILED(fill(arena, problem));
    uint64_t hash = hash_of(arena, problem);
    RETURN_IF_FAILED(fill(arena, problem));
    return hash == hash_of(arena, problem)
               ? NULL
               : refuse("%s: setup must write the same data each time that it is called; rand and "
                        "drand48 are seeded for it",
                        loop_program.file);
}

void arena_close(Arena *arena) {
    if (arena->memory)
        munmap(arena->memory, arena->bytes);
    for (size_t a = 0; a < loop_program.array_count; a++)
        free(arena->cells[a]);
}
