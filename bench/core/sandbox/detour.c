#include "detour.h"

#include <fcntl.h>
#include <sys/syscall.h>

void detour_add(Detour *detour, SystemCall call) {
    detour->calls[detour->count++] = call;
}

/* A harmless call stands in, since kernels differ in how they stop after one that is skipped. */
void detour_answer(Detour *detour, long value) {
    detour->count = 0;
    detour_add(detour, (SystemCall){.number = SYS_getpid});
    detour->end = RETURN_VALUE;
    detour->value = value;
}

long detour_store(Detour *detour, const void *data, size_t bytes) {
    detour->free_stack = (detour->free_stack - (long)bytes) & -16L;
    return tracee_write(detour->thread, detour->free_stack, data, bytes) ? detour->free_stack : 0;
}

void detour_set_argument(Detour *detour, int index, long value) {
    if (detour->count == 0)
        detour_add(detour, detour->asked);
    detour->calls[0].arguments[index] = value;
}

void detour_set_path(Detour *detour, int index, const char *path) {
    detour_set_argument(detour, index, detour_store(detour, path, strlen(path) + 1));
}

void detour_reopen(Detour *detour, int descriptor, const char *path, int access_mode) {
    if (detour->count + 4 > MAX_DETOUR_CALLS)
        return;
    int flags = tracee_flags(detour->thread, descriptor);
    long name = detour_store(detour, path, strlen(path) + 1),
         position = tracee_position(detour->thread, descriptor);
    detour_add(detour,
               (SystemCall){SYS_openat, {AT_FDCWD, name, (flags & ~O_ACCMODE) | access_mode}});
    detour_add(detour, (SystemCall){SYS_lseek, {OPENED, position, SEEK_SET}});
    detour_add(detour, (SystemCall){SYS_dup3, {OPENED, descriptor, flags & O_CLOEXEC}});
    detour_add(detour, (SystemCall){SYS_close, {OPENED}});
    detour->end = REPEAT_CALL;
}
