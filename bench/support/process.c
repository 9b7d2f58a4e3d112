#include "process.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_FOUND = 127, NOT_STARTED = 126 }; /* as `env` has them */

/* posix_spawn can change folder only from glibc 2.29 on. */
Process process_start(const char *const *command, const char *folder, FILE *out) {
    Process process = {command[0], tmpfile(), .id = -1};
    fflush(NULL);
    if (process.complaints)
        process.id = fork();
    if (process.id != 0)
        return process;
    if (dup2(fileno(out), STDOUT_FILENO) < 0 ||
        dup2(fileno(process.complaints), STDERR_FILENO) < 0 || chdir(folder) != 0)
        _exit(NOT_STARTED);
    execvp(command[0], (char *const *)command);
    _exit(errno == ENOENT ? NOT_FOUND : NOT_STARTED);
}

ProcessEnd process_wait(Process process, Error *error) {
    char said[800] = "";
    int status = W_EXITCODE(NOT_STARTED, 0);
    while (process.id > 0 && waitpid(process.id, &status, 0) < 0 && errno == EINTR)
        continue;
    if (process.complaints) {
        rewind(process.complaints);
        size_t bytes = process.is_muted ? 0 : fread(said, 1, sizeof said - 1, process.complaints);
        said[bytes - (bytes > 0 && said[bytes - 1] == '\n')] = '\0';
        fclose(process.complaints);
    }
    bool absent = status == W_EXITCODE(NOT_FOUND, 0);
    if (!*said && (absent || status == W_EXITCODE(NOT_STARTED, 0))) {
        error_set(error, EXIT_FAILED, "cannot start %s: %s", process.name,
                  absent ? "it is not on the PATH" : "the system would not run it");
        return PROCESS_ABSENT;
    }
    if (status != 0) {
        error_set(error, EXIT_FAILED, "%s failed: %s", process.name,
                  *said ? said : "it gave no reason");
        return PROCESS_FAILED;
    }
    if (*said)
        text_print_wrapped(stderr, "", said);
    return PROCESS_DONE;
}

ProcessEnd process_run(const char *const *command, FILE *out, Error *error) {
    return process_wait(process_start(command, ".", out), error);
}
