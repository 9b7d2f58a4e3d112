#include "process.h"

#include <errno.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns an errno. */
static int start_and_wait(const char *const *command, FILE *out, FILE *complaints, int *status) {
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    fflush(NULL);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(out), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(complaints), STDERR_FILENO);
    int cause = posix_spawnp(&child, command[0], &actions, NULL, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    while (cause == 0 && waitpid(child, status, 0) < 0)
        cause = errno == EINTR ? 0 : errno;
    return cause;
}

Outcome process_run(const char *const *command, FILE *out, Error *error) {
    char said[800] = "";
    int status = 0;
    FILE *complaints = tmpfile();
    int cause = complaints ? start_and_wait(command, out, complaints, &status) : errno;
    if (complaints) {
        rewind(complaints);
        size_t bytes = fread(said, 1, sizeof said - 1, complaints);
        said[bytes - (bytes > 0 && said[bytes - 1] == '\n')] = '\0';
        fclose(complaints);
    }
    if (cause) {
        error_set(error, EXIT_FAILED, "cannot start %s: %s", command[0],
                  cause == ENOENT ? "it is not on the PATH" : strerror(cause));
        return PROCESS_ABSENT;
    }
    if (status != 0) {
        error_set(error, EXIT_FAILED, "%s failed: %s", command[0],
                  *said ? said : "it gave no reason");
        return PROCESS_FAILED;
    }
    if (*said)
        text_print_wrapped(stderr, "", said);
    return PROCESS_DONE;
}
