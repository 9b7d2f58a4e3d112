#include "signal_sentinel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIMEOUT_MS = 100 };

void rename_process(const char *name) {
    prctl(PR_SET_NAME, name, 0, 0, 0);
    memset(program_invocation_name, ' ', strlen(program_invocation_name));
}

static void report_signals(const sigset_t *signals, pid_t parent, int file) {
    rename_process("sentinel");
    prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    while (getppid() == parent) {
        int signal = sigwaitinfo(signals, NULL);
        if (signal > 0 && write(file, &signal, sizeof signal) < 0)
            break;
    }
    _exit(0);
}

SignalSentinel signal_sentinel_start(const sigset_t *signals) {
    int ends[2] = {-1, -1};
    pid_t parent = getpid(), process = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (process == 0)
        report_signals(signals, parent, ends[1]);
    close(ends[1]);
    return (SignalSentinel){process, ends[0]};
}

bool signal_sentinel_saw(SignalSentinel sentinel, int signal) {
    int seen = 0;
    while (seen != signal)
        if (poll(&(struct pollfd){sentinel.file, POLLIN, 0}, 1, TIMEOUT_MS) <= 0 ||
            read(sentinel.file, &seen, sizeof seen) <= 0)
            return false;
    return true;
}

void signal_sentinel_stop(SignalSentinel sentinel) {
    if (sentinel.process > 0 && kill(sentinel.process, SIGKILL) == 0)
        waitpid(sentinel.process, NULL, 0);
    close(sentinel.file);
}
