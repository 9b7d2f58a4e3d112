#include "sandbox.h"

#include <errno.h>
#include <string.h>

bool sandbox_refuse(const char *cause, Error *error) {
    return FAIL(error, EXIT_FAILED,
                "cannot protect your files from the code that is to run: %s. To run it all the "
                "same, pass --no-sandbox",
                cause);
}

#ifndef HAVE_SANDBOX

bool sandbox_confine_traced(Error *error) {
    return sandbox_refuse("that needs an x86-64 or 64-bit ARM processor", error);
}

bool sandbox_enter(const atomic_bool *in_user_code, Error *error) {
    (void)in_user_code;
    return sandbox_confine_traced(error);
}

#else

#include "filter.h"
#include "overlay.h"
#include "tracer.h"
#include "work_folder.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef BREAKEVEN_SANITIZE
static bool is_confined;

/* The leak checker would need to trace this process too. */
int __lsan_is_turned_off(void);  /* NOLINT(*-reserved-identifier,cert-dcl*) */
int __lsan_is_turned_off(void) { /* NOLINT(*-reserved-identifier,cert-dcl*) */
    return is_confined;
}
#endif

static bool send_all(int socket, const void *data, size_t bytes) {
    return send(socket, data, bytes, MSG_NOSIGNAL) == (ssize_t)bytes;
}

static bool receive_all(int socket, void *data, size_t bytes) {
    return recv(socket, data, bytes, MSG_WAITALL) == (ssize_t)bytes;
}

static _Noreturn void become_tracer(int socket, pid_t program, const atomic_bool *in_user_code) {
    detach_from_program(socket);

    Error error = {EXIT_DONE, ""};
    pid_t self = getpid();
    char permitted = 0;
    bool ready = send_all(socket, &self, sizeof self) && receive_all(socket, &permitted, 1) &&
                 overlay_create(NULL, &error) && tracer_attach(program, &error);
    if (send_all(socket, &error, sizeof error) && ready)
        tracer_run(program, in_user_code);
    overlay_delete();
    _exit(0);
}

/* It is started by a second fork, so that it is no child for the user's code to wait for. */
static bool start_tracer(const int sockets[2], const atomic_bool *in_user_code, Error *error) {
    pid_t program = getpid(), tracer = 0, go_between = fork();
    if (go_between == 0) {
        if (fork() == 0)
            become_tracer(sockets[1], program, in_user_code);
        _exit(0);
    }
    close(sockets[1]);
    if (go_between > 0)
        waitpid(go_between, NULL, 0);

    Error outcome = {EXIT_FAILED, "no second process can be started"};
    if (receive_all(sockets[0], &tracer, sizeof tracer)) {
        prctl(PR_SET_PTRACER, (unsigned long)tracer, 0, 0, 0); /* for Yama, where there is one */
        if (send_all(sockets[0], "", 1))
            receive_all(sockets[0], &outcome, sizeof outcome);
    }
    close(sockets[0]);
    return outcome.status == EXIT_DONE || sandbox_refuse(outcome.message, error);
}

bool sandbox_enter(const atomic_bool *in_user_code, Error *error) {
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return sandbox_refuse(strerror(errno), error);
    return start_tracer(sockets, in_user_code, error) && sandbox_confine_traced(error);
}

bool sandbox_confine_traced(Error *error) {
#ifdef BREAKEVEN_SANITIZE
    is_confined = true;
#endif
    return (filter_install() && tracer_calibrate()) ||
           sandbox_refuse("this kernel has no seccomp filters", error);
}

#endif
