/* With -fsanitize=thread, gcc and clang call these before each access to memory, and with
 * -fsanitize=bounds the last for an index past its extent. No sanitizer's own library is linked. */
#include "checker.h"

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#define HOOK(name, parameters, action)                                                             \
    void name parameters;                                                                          \
    void name parameters {                                                                         \
        action;                                                                                    \
    }
#define HOOKS_OF(bytes)                                                                            \
    HOOK(__tsan_read##bytes, (void *at), checker_access(at, bytes, false))                         \
    HOOK(__tsan_write##bytes, (void *at), checker_access(at, bytes, true))                         \
    HOOK(__tsan_unaligned_read##bytes, (void *at), checker_access(at, bytes, false))               \
    HOOK(__tsan_unaligned_write##bytes, (void *at), checker_access(at, bytes, true))

HOOKS_OF(1)
HOOKS_OF(2)
HOOKS_OF(4)
HOOKS_OF(8)
HOOKS_OF(16)
HOOK(__tsan_read_range, (void *at, size_t bytes), checker_access(at, bytes, false))
HOOK(__tsan_write_range, (void *at, size_t bytes), checker_access(at, bytes, true))
HOOK(__tsan_memcpy, (void *to, void *from, size_t bytes), loop_memmove(to, from, bytes))
HOOK(__tsan_memmove, (void *to, void *from, size_t bytes), loop_memmove(to, from, bytes))
HOOK(__tsan_memset, (void *to, int byte, size_t bytes), loop_memset(to, byte, bytes))
HOOK(__tsan_init, (void), (void)0)
HOOK(__tsan_func_entry, (void *caller), (void)caller)
HOOK(__tsan_func_exit, (void), (void)0)

typedef struct {
    const char *file;
    uint32_t line;
} SourceLocation;
HOOK(__ubsan_handle_out_of_bounds, (const SourceLocation *at),
     checker_bad_index(at->file, at->line))
/* NOLINTEND(bugprone-reserved-identifier) */

void *loop_memmove(void *to, const void *from, size_t bytes) {
    checker_access(from, bytes, false);
    checker_access(to, bytes, true);
    return memmove(to, from, bytes);
}

void *loop_memset(void *to, int byte, size_t bytes) {
    checker_access(to, bytes, true);
    return memset(to, byte, bytes);
}
