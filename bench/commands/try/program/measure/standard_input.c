/* A pipe may never end, as under ssh. So it is not read ahead: it flows to the first run, and what
 * has passed by that run's end is kept for the others. */
#include "standard_input.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool pass_on(FILE *out, const char *block, size_t bytes) {
    return !out || (fwrite(block, 1, bytes, out) == bytes && fflush(out) == 0);
}

/* `also` may be NULL. */
static void copy_input(FILE *copy, FILE *also) {
    char block[1 << 16];
    for (ssize_t bytes; (bytes = read(STDIN_FILENO, block, sizeof block)) > 0;)
        if (!pass_on(copy, block, (size_t)bytes) || !pass_on(also, block, (size_t)bytes))
            return;
}

static bool start_copier(StandardInput *input, FILE *copy, Error *error) {
    fflush(NULL);
    pid_t copier = mkfifo(input->next.text, 0600) == 0 ? fork() : -1;
    if (copier == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        copy_input(copy, fopen(input->next.text, "w"));
        _exit(EXIT_DONE);
    }
    if (copier < 0)
        return FAIL(error, EXIT_FAILED, "cannot pass on the standard input: %s", strerror(errno));
    input->copier = copier;
    return true;
}

bool standard_input_open(StandardInput *input, const char *work_folder, Error *error) {
    struct stat status;
    FILE *copy = NULL;
    *input = (StandardInput){.copy = path_join(work_folder, "standard-input")};
    input->next = input->copy;
    if (!file_create(input->copy.text, &copy, error))
        return false;
    mode_t type = fstat(STDIN_FILENO, &status) == 0 ? status.st_mode : 0;
    bool opened = true;
    if (S_ISREG(type)) {
        copy_input(copy, NULL);
    } else if (S_ISFIFO(type) || S_ISSOCK(type)) {
        input->next = path_join(work_folder, "standard-input-pipe");
        opened = start_copier(input, copy, error);
    }
    return file_close(copy, input->copy.text, error) && opened;
}

void standard_input_rewind(StandardInput *input) {
    if (input->copier > 0 && kill(input->copier, SIGKILL) == 0)
        waitpid(input->copier, NULL, 0);
    input->copier = 0;
    input->next = input->copy;
}
