/* Usage: sandboxed PROGRAM [ARGUMENT...]. Runs any program in the sandbox. */
#include "core/sandbox/sandbox.h"

#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
    Error error = {EXIT_USAGE, "usage: sandboxed PROGRAM [ARGUMENT...]"};
    if (argc < 2 || !sandbox_enter(NULL, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 125;
    }
    execvp(argv[1], argv + 1);
    perror(argv[1]);
    return 127;
}
