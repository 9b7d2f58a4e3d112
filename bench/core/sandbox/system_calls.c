#include "system_calls.h"

#include "support/error.h"
#include "support/macros.h"

#include <sys/syscall.h>

/* Old headers lack these, and a program that was built with them may run on a new kernel. */
#ifdef __x86_64__
enum { RENAMEAT2 = 316, EXECVEAT = 322, COPY_FILE_RANGE = 326, PWRITEV2 = 328, STATX = 332 };
#else
enum { RENAMEAT2 = 276, EXECVEAT = 281, COPY_FILE_RANGE = 285, PWRITEV2 = 287, STATX = 291 };
#endif
enum { IO_URING_SETUP = 425, OPEN_TREE = 428, MOVE_MOUNT = 429, OPENAT2 = 437, FACCESSAT2 = 439 };

/* clang-format off */
#define PATH(index) {NO_ARGUMENT, index}
#define PATH_AT(index) {index, (index) + 1}
#define DESCRIPTOR(index) {index, NO_ARGUMENT}
#define NO_FILE {NO_ARGUMENT, NO_ARGUMENT}
#define FOLLOW true
#define NO_FOLLOW false
#define NO_FLAGS NO_ARGUMENT

const CallSpec call_specs[] = {
#ifdef __x86_64__
    {SYS_open,         CALL_OPEN,     PATH(0),       FOLLOW,    1,        NO_FILE},
    {SYS_creat,        CALL_OPEN,     PATH(0),       FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_stat,         CALL_READ,     PATH(0),       FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_lstat,        CALL_READ,     PATH(0),       NO_FOLLOW, NO_FLAGS, NO_FILE},
    {SYS_access,       CALL_READ,     PATH(0),       FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_readlink,     CALL_READ,     PATH(0),       NO_FOLLOW, NO_FLAGS, NO_FILE},
    {SYS_mkdir,        CALL_CREATE,   PATH(0),       NO_FOLLOW, NO_FLAGS, NO_FILE},
    {SYS_mknod,        CALL_CREATE,   PATH(0),       NO_FOLLOW, NO_FLAGS, NO_FILE},
    {SYS_symlink,      CALL_CREATE,   PATH(1),       NO_FOLLOW, NO_FLAGS, NO_FILE},
    {SYS_unlink,       CALL_REMOVE,   PATH(0),       NO_FOLLOW, NO_FLAGS, NO_FILE},
    {SYS_rmdir,        CALL_REMOVE,   PATH(0),       NO_FOLLOW, NO_FLAGS, NO_FILE},
    {SYS_rename,       CALL_RENAME,   PATH(0),       NO_FOLLOW, NO_FLAGS, PATH(1)},
    {SYS_link,         CALL_LINK,     PATH(0),       NO_FOLLOW, NO_FLAGS, PATH(1)},
    {SYS_chmod,        CALL_ALTER,    PATH(0),       FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_chown,        CALL_ALTER,    PATH(0),       FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_lchown,       CALL_ALTER,    PATH(0),       NO_FOLLOW, NO_FLAGS, NO_FILE},
    {SYS_utime,        CALL_ALTER,    PATH(0),       FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_utimes,       CALL_ALTER,    PATH(0),       FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_futimesat,    CALL_ALTER,    PATH_AT(0),    FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_getdents,     CALL_LIST,     DESCRIPTOR(0), FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_dup2,         CALL_WRITE,    DESCRIPTOR(0), FOLLOW,    NO_FLAGS, NO_FILE},
#endif
    {SYS_openat,       CALL_OPEN,     PATH_AT(0),    FOLLOW,    2,        NO_FILE},
    {SYS_newfstatat,   CALL_READ,     PATH_AT(0),    FOLLOW,    3,        NO_FILE},
    {STATX,            CALL_READ,     PATH_AT(0),    FOLLOW,    2,        NO_FILE},
    {SYS_faccessat,    CALL_READ,     PATH_AT(0),    FOLLOW,    NO_FLAGS, NO_FILE},
    {FACCESSAT2,       CALL_READ,     PATH_AT(0),    FOLLOW,    3,        NO_FILE},
    {SYS_readlinkat,   CALL_READ,     PATH_AT(0),    NO_FOLLOW, NO_FLAGS, NO_FILE},
    {SYS_statfs,       CALL_READ,     PATH(0),       FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_chdir,        CALL_READ,     PATH(0),       FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_execve,       CALL_READ,     PATH(0),       FOLLOW,    NO_FLAGS, NO_FILE},
    {EXECVEAT,         CALL_READ,     PATH_AT(0),    FOLLOW,    4,        NO_FILE},
    {SYS_getxattr,     CALL_READ,     PATH(0),       FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_lgetxattr,    CALL_READ,     PATH(0),       NO_FOLLOW, NO_FLAGS, NO_FILE},
    {SYS_listxattr,    CALL_READ,     PATH(0),       FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_llistxattr,   CALL_READ,     PATH(0),       NO_FOLLOW, NO_FLAGS, NO_FILE},
    {SYS_inotify_add_watch, CALL_READ, PATH(1),      FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_mkdirat,      CALL_CREATE,   PATH_AT(0),    NO_FOLLOW, NO_FLAGS, NO_FILE},
    {SYS_mknodat,      CALL_CREATE,   PATH_AT(0),    NO_FOLLOW, NO_FLAGS, NO_FILE},
    {SYS_symlinkat,    CALL_CREATE,   PATH_AT(1),    NO_FOLLOW, NO_FLAGS, NO_FILE},
    {SYS_unlinkat,     CALL_REMOVE,   PATH_AT(0),    NO_FOLLOW, NO_FLAGS, NO_FILE},
    {SYS_renameat,     CALL_RENAME,   PATH_AT(0),    NO_FOLLOW, NO_FLAGS, PATH_AT(2)},
    {RENAMEAT2,        CALL_RENAME,   PATH_AT(0),    NO_FOLLOW, 4,        PATH_AT(2)},
    {SYS_linkat,       CALL_LINK,     PATH_AT(0),    NO_FOLLOW, 4,        PATH_AT(2)},
    {SYS_truncate,     CALL_TRUNCATE, PATH(0),       FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_fchmodat,     CALL_ALTER,    PATH_AT(0),    FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_fchownat,     CALL_ALTER,    PATH_AT(0),    FOLLOW,    4,        NO_FILE},
    {SYS_utimensat,    CALL_ALTER,    PATH_AT(0),    FOLLOW,    3,        NO_FILE},
    {SYS_setxattr,     CALL_ALTER,    PATH(0),       FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_lsetxattr,    CALL_ALTER,    PATH(0),       NO_FOLLOW, NO_FLAGS, NO_FILE},
    {SYS_removexattr,  CALL_ALTER,    PATH(0),       FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_lremovexattr, CALL_ALTER,    PATH(0),       NO_FOLLOW, NO_FLAGS, NO_FILE},
    {SYS_fchmod,       CALL_ALTER,    DESCRIPTOR(0), FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_fchown,       CALL_ALTER,    DESCRIPTOR(0), FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_fsetxattr,    CALL_ALTER,    DESCRIPTOR(0), FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_fremovexattr, CALL_ALTER,    DESCRIPTOR(0), FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_getdents64,   CALL_LIST,     DESCRIPTOR(0), FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_write,        CALL_WRITE,    DESCRIPTOR(0), FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_writev,       CALL_WRITE,    DESCRIPTOR(0), FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_pwrite64,     CALL_WRITE,    DESCRIPTOR(0), FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_pwritev,      CALL_WRITE,    DESCRIPTOR(0), FOLLOW,    NO_FLAGS, NO_FILE},
    {PWRITEV2,         CALL_WRITE,    DESCRIPTOR(0), FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_ftruncate,    CALL_WRITE,    DESCRIPTOR(0), FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_fallocate,    CALL_WRITE,    DESCRIPTOR(0), FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_sendfile,     CALL_WRITE,    DESCRIPTOR(0), FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_splice,       CALL_WRITE,    DESCRIPTOR(2), FOLLOW,    NO_FLAGS, NO_FILE},
    {COPY_FILE_RANGE,  CALL_WRITE,    DESCRIPTOR(2), FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_mmap,         CALL_WRITE,    DESCRIPTOR(4), FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_fcntl,        CALL_WRITE,    DESCRIPTOR(0), FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_dup,          CALL_WRITE,    DESCRIPTOR(0), FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_dup3,         CALL_WRITE,    DESCRIPTOR(0), FOLLOW,    NO_FLAGS, NO_FILE},
    {SYS_bind,              .kind = CALL_BIND},
    {SYS_connect,           .kind = CALL_CONNECT},
    {SYS_getcwd,            .kind = CALL_GETCWD},
    {OPENAT2,               .kind = CALL_DENIED},
    {IO_URING_SETUP,        .kind = CALL_DENIED},
    {SYS_open_by_handle_at, .kind = CALL_DENIED},
    {SYS_chroot,            .kind = CALL_DENIED},
    {SYS_pivot_root,        .kind = CALL_DENIED},
    {SYS_mount,             .kind = CALL_DENIED},
    {SYS_setns,             .kind = CALL_DENIED},
    {OPEN_TREE,             .kind = CALL_DENIED},
    {MOVE_MOUNT,            .kind = CALL_DENIED},
};
/* clang-format on */

const size_t call_spec_count = COUNT_OF(call_specs);

const CallSpec *call_spec_of(long number) {
    for (size_t i = 0; i < call_spec_count; i++)
        if (call_specs[i].number == number)
            return &call_specs[i];
    return NULL;
}
