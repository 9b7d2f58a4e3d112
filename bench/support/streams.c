#include "streams.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static FILE *moved;

FILE *our_stdout(void) {
    return moved ? moved : stdout;
}

/* Unbuffered, so that a plug-in's last words are not lost if it is stopped. */
bool streams_divert(Error *error) {
    int copy = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    moved = copy < 0 ? NULL : fdopen(copy, "w");
    if (!moved || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return FAIL(error, EXIT_FAILED, "cannot write the output: %s", strerror(errno));
    setvbuf(stdout, NULL, _IONBF, 0);
    return true;
}

bool streams_discard_others(Error *error) {
    static char buffer[BUFSIZ];
    return (freopen("/dev/null", "w", stdout) &&
            setvbuf(stdout, buffer, _IOFBF, sizeof buffer) == 0) ||
           FAIL(error, EXIT_FAILED, "cannot open /dev/null: %s", strerror(errno));
}
