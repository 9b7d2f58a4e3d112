#include "descriptors.h"

#include "system_calls.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

enum { MIN_DEFERRED_BYTES = 1 << 20 };
enum { OFD_SETLK = 37, OFD_SETLKW = 38 }; /* not in old headers */

static void move_descriptors(Detour *detour, const struct stat *original, const char *copy) {
    DIR *links = opendir(short_string("/proc/%d/fd", detour->thread).text);
    for (const struct dirent *link; links && (link = readdir(links));) {
        struct stat status;
        if (fstatat(dirfd(links), link->d_name, &status, 0) != 0 ||
            status.st_dev != original->st_dev || status.st_ino != original->st_ino)
            continue;
        int descriptor = (int)strtol(link->d_name, NULL, 10);
        bool is_deferred = descriptor >= FIRST_DEFERRED && descriptor <= LAST_DEFERRED;
        /* One that is open for writing came from the user, as with 2>log. */
        if ((tracee_flags(detour->thread, descriptor) & (O_ACCMODE | O_PATH)) == O_RDONLY)
            detour_reopen(detour, descriptor, copy, is_deferred ? O_RDWR : O_RDONLY);
    }
    if (links)
        closedir(links);
}

int descriptors_move_to_copy(Detour *detour, Node *node, bool keep_data) {
    int cause = overlay_copy(node, keep_data);
    if (!cause)
        move_descriptors(detour, &node->status, node->content.text);
    return cause;
}

static bool has_free_deferred_number(pid_t thread) {
    struct rlimit limit;
    return prlimit(thread, RLIMIT_NOFILE, NULL, &limit) == 0 && limit.rlim_cur > LAST_DEFERRED &&
           !path_exists(tracee_link(thread, LAST_DEFERRED).text);
}

bool descriptor_open_deferred(Detour *detour, Node *node, int flags) {
    if ((flags & (O_ACCMODE | O_TRUNC)) != O_RDWR || node->status.st_size < MIN_DEFERRED_BYTES ||
        !has_free_deferred_number(detour->thread) || overlay_defer_copy(node) != 0)
        return false;
    long name = detour_store(detour, node->content.text, strlen(node->content.text) + 1);
    int duplicate = flags & O_CLOEXEC ? F_DUPFD_CLOEXEC : F_DUPFD;
    detour_add(detour, (SystemCall){SYS_openat, {AT_FDCWD, name, flags & ~(O_ACCMODE | O_CREAT)}});
    detour_add(detour, (SystemCall){SYS_fcntl, {OPENED, duplicate, FIRST_DEFERRED}});
    detour_add(detour, (SystemCall){SYS_close, {OPENED}});
    detour->value = 1;
    return true;
}

/* A duplicate counts, since its number would hide its writes from the filter. */
static bool needs_write_access(const Detour *detour) {
    const long *arguments = detour->asked.arguments;
    struct flock lock;
    if (detour->asked.number == SYS_mmap)
        return arguments[2] & PROT_WRITE && arguments[3] & MAP_SHARED;
    if (detour->asked.number != SYS_fcntl)
        return true;
    int command = (int)arguments[1];
    if (command == F_SETLK || command == F_SETLKW || command == OFD_SETLK || command == OFD_SETLKW)
        return tracee_read(detour->thread, arguments[2], &lock, sizeof lock) &&
               lock.l_type == F_WRLCK;
    return command == F_DUPFD || command == F_DUPFD_CLOEXEC;
}

int descriptor_before_write(Detour *detour, int descriptor) {
    struct stat original;
    Node node;
    if (stat(tracee_link(detour->thread, descriptor).text, &original) != 0 ||
        !overlay_find_deferred(&original, &node))
        return 0;
    if (detour->asked.number == SYS_fcntl && (int)detour->asked.arguments[1] == F_GETFL) {
        detour_answer(detour, (tracee_flags(detour->thread, descriptor) & ~O_CLOEXEC) | O_RDWR);
        return 0;
    }
    if (!needs_write_access(detour))
        return 0;
    int cause = overlay_copy(&node, true);
    if (!cause)
        move_descriptors(detour, &original, node.content.text);
    return cause;
}

/* A folder is opened as it is, and so keeps its identity, which `rm -r` and `find` check. Only its
 * entries come from the shadow. A listing that has begun goes on where it began. */
int descriptor_before_listing(Detour *detour, int descriptor) {
    Path opened = path_of_link(tracee_link(detour->thread, descriptor).text), listing;
    if (tracee_position(detour->thread, descriptor) != 0)
        return 0;
    Path folder = overlay_unshadow(opened.text);
    overlay_note_look(folder.text, true);
    int cause = overlay_listing(folder.text, &listing);
    if (!cause && !same(listing.text, opened.text))
        detour_reopen(detour, descriptor, listing.text, O_RDONLY);
    return cause;
}
