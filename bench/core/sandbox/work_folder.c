#include "work_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

bool temporary_folder_create(const char *parent_or_null, Path *folder, Error *error) {
    const char *parent = parent_or_null ? parent_or_null : getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    Path made = path_join(parent, "breakeven-XXXXXX");
    return (mkdtemp(made.text) && realpath(made.text, folder->text)) ||
           FAIL(error, EXIT_FAILED, "no temporary folder can be made in %s (%s); set TMPDIR",
                parent, strerror(errno));
}

/* Someone may be waiting for the end of a pipe that this process has inherited. */
static void close_all_but(int kept) {
    DIR *descriptors = opendir("/proc/self/fd");
    for (const struct dirent *entry; descriptors && (entry = readdir(descriptors));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor != kept && descriptor != dirfd(descriptors))
            close(descriptor);
    }
    if (descriptors)
        closedir(descriptors);
}

void detach_from_program(int kept) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    close_all_but(kept);
}

static _Noreturn void delete_when_closed(int lifeline, const char *path) {
    char nothing = 0;
    while (read(lifeline, &nothing, 1) > 0)
        continue;
    folder_delete(path);
    _exit(0);
}

/* The process that deletes it is started by a second fork, so that nobody need wait for it. */
bool work_folder_create(WorkFolder *folder, Error *error) {
    int ends[2];
    *folder = (WorkFolder){0};
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL(error, EXIT_FAILED, "cannot make a pipe: %s", strerror(errno));
    bool made = temporary_folder_create(NULL, &folder->path, error);
    pid_t go_between = made ? fork() : -1;
    if (go_between == 0) {
        detach_from_program(ends[0]);
        if (fork() == 0)
            delete_when_closed(ends[0], folder->path.text);
        _exit(0);
    }
    if (go_between > 0)
        waitpid(go_between, NULL, 0);
    close(ends[0]);
    folder->lifeline = ends[1];
    if (!made)
        close(ends[1]);
    return made;
}

void work_folder_delete(WorkFolder *folder) {
    if (!folder->path.text[0])
        return;
    folder_delete(folder->path.text);
    close(folder->lifeline);
    *folder = (WorkFolder){0};
}
