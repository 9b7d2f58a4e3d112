#include "tracer.h"

#include "overlay.h"
#include "redirect.h"
#include "resolve.h"
#include "support/macros.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPTION_EXITKILL = 1 << 20, EVENT_SECCOMP = 7, EVENT_STOP = 128 }; /* not in old headers */
enum { SYSTEM_CALL_STOP = SIGTRAP | 0x80 };

typedef struct {
    pid_t id;
    bool is_announced; /* its parent's fork has been seen, and so `is_ours` is known */
    bool is_held;      /* it stopped before that */
    bool is_ours;      /* it belongs to a program that our own code started */

    Detour detour;
    Registers registers; /* at the call that the detour replaces */
    size_t step;
    int stops_left; /* until that step has its result; 0 outside a detour */
    long opened;
    uint64_t postponed_signals;
} Thread;

static struct {
    pid_t program;
    const atomic_bool *in_user_code;
    const Observer *observer;
    void *threads; /* a tree for tsearch */
    bool is_calibrated;
    /* Before Linux 4.8, a call stops for the filter, on entry and on exit. Since then the stop on
     * entry comes first, and so we do not see it. */
    int stops_after_filter;
} tracer = {.stops_after_filter = 1};

static int compare_ids(const void *a, const void *b) {
    return ORDER(*(const pid_t *)a, *(const pid_t *)b);
}

static Thread *thread_of(pid_t id) {
    Thread **found = tfind(&id, &tracer.threads, compare_ids);
    if (found)
        return *found;
    Thread *thread = calloc(1, sizeof *thread);
    if (!thread)
        abort(); /* which kills the program too */
    thread->id = id;
    if (!tsearch(thread, &tracer.threads, compare_ids))
        abort();
    return thread;
}

static void forget(pid_t id) {
    Thread *thread = thread_of(id);
    tdelete(&id, &tracer.threads, compare_ids);
    free(thread);
}

static void resume(const Thread *thread, int signal) {
    tracee_request(thread->stops_left > 0 ? PTRACE_SYSCALL : PTRACE_CONT, thread->id, 0, signal);
}

static bool runs_our_code(const Thread *thread) {
    return thread->is_ours ||
           (thread->id == tracer.program && tracer.in_user_code && !*tracer.in_user_code);
}

static pid_t event_thread(const Thread *thread) {
    unsigned long id = 0;
    tracee_request(PTRACE_GETEVENTMSG, thread->id, 0, (long)&id);
    return (pid_t)id;
}

/* Further threads of the program are never ours: OpenMP's run the user's code too. */
static void announce_child(const Thread *parent, bool is_thread) {
    Thread *child = thread_of(event_thread(parent));
    child->is_ours = is_thread ? parent->is_ours : runs_our_code(parent);
    child->is_announced = true;
    if (child->is_held)
        resume(child, 0);
}

static void begin_detour(Thread *thread) {
    Detour *detour = &thread->detour;
    if (!tracee_get_registers(thread->id, &thread->registers))
        return;
    *detour = (Detour){thread->id, registers_call(&thread->registers),
                       .free_stack = registers_free_stack(&thread->registers)};
    if (tracer.is_calibrated)
        redirect_call(detour);
    else
        detour_add(detour, detour->asked);
    if (detour->count == 0)
        return;
    tracee_replace_call(thread->id, thread->registers, &detour->calls[0]);
    thread->step = 0;
    thread->stops_left = tracer.stops_after_filter;
}

static void send_postponed_signals(Thread *thread) {
    for (int signal = 1; thread->postponed_signals; signal++, thread->postponed_signals >>= 1)
        if (thread->postponed_signals & 1)
            syscall(SYS_tkill, thread->id, signal);
}

static void end_step(Thread *thread, long result) {
    Detour *detour = &thread->detour;
    if (detour->calls[thread->step].number == SYS_openat)
        thread->opened = result;
    if (result < 0 || (detour->end == RETURN_RESULT && detour->value == (long)thread->step)) {
        detour->end = RETURN_VALUE;
        detour->value = result;
    }
    if (result >= 0 && ++thread->step < detour->count) {
        SystemCall *next = &detour->calls[thread->step];
        if (next->arguments[0] == OPENED)
            next->arguments[0] = thread->opened;
        tracee_add_call(thread->id, thread->registers, next);
        thread->stops_left = 2;
        return;
    }
    if (detour->end == REPEAT_CALL)
        tracee_add_call(thread->id, thread->registers, &detour->asked);
    else
        tracee_return(thread->id, thread->registers, detour->value);
    send_postponed_signals(thread);
}

bool tracer_calibrate(void) {
    return syscall(SYS_faccessat, AT_FDCWD, "/", F_OK) == 0;
}

static void on_system_call_stop(Thread *thread) {
    Registers now;
    if (--thread->stops_left > 0 || !tracee_get_registers(thread->id, &now))
        return;
    bool is_calibrating = !tracer.is_calibrated;
    tracer.is_calibrated = true;
    if (is_calibrating && registers_result(&now) != 0) { /* so the call has not run yet */
        tracer.stops_after_filter = 2;
        thread->stops_left = 1;
        return;
    }
    end_step(thread, registers_result(&now));
}

static Path locate(pid_t process, const char *path) {
    Resolved resolved;
    bool exists = resolve_path(process, AT_FDCWD, path, true, &resolved) == 0 &&
                  resolved.node.status.st_mode != 0;
    return exists ? resolved.node.content : (Path){""};
}

/* The new program starts with fresh registers, and with the id of its process's first thread. */
static void on_exec(Thread *thread) {
    pid_t former = event_thread(thread);
    if (former != thread->id)
        forget(former);
    thread->stops_left = 0;
    if (tracer.observer) {
        Path folder = path_of_link(tracee_link(thread->id, AT_FDCWD).text);
        tracer.observer->on_exec(thread->id, overlay_visible_path(folder.text).text, locate);
    }
}

static void on_stop(Thread *thread, int signal, int event) {
    int delivered = 0;
    if (!thread->is_announced) {
        thread->is_held = true;
        return;
    }
    if (event == EVENT_STOP && signal != SIGTRAP) { /* suspended, as by Ctrl-Z */
        tracee_request(PTRACE_LISTEN, thread->id, 0, 0);
        return;
    }
    if (event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK || event == PTRACE_EVENT_CLONE)
        announce_child(thread, event == PTRACE_EVENT_CLONE);
    else if (event == PTRACE_EVENT_EXEC)
        on_exec(thread);
    else if (event == EVENT_SECCOMP && thread->stops_left == 0 &&
             (!tracer.is_calibrated || !runs_our_code(thread)))
        begin_detour(thread);
    else if (event == 0 && signal == SYSTEM_CALL_STOP)
        on_system_call_stop(thread);
    else if (event == 0 && thread->stops_left > 0) /* a handler's calls would upset the detour */
        thread->postponed_signals |= UINT64_C(1) << (signal - 1);
    else if (event == 0)
        delivered = signal;
    resume(thread, delivered);
}

bool tracer_attach(pid_t program, Error *error) {
    long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                   PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | 1 << EVENT_SECCOMP | OPTION_EXITKILL;
    return tracee_request(PTRACE_SEIZE, program, 0, options) == 0 ||
           FAIL(error, EXIT_FAILED, "ptrace is forbidden here, or a debugger is using it (%s)",
                strerror(errno));
}

void tracer_observe(const Observer *observer_or_null) {
    tracer.observer = observer_or_null;
    overlay_observe(observer_or_null);
}

int tracer_run(pid_t program, const atomic_bool *in_user_code) {
    tracer.program = program;
    tracer.in_user_code = in_user_code;
    thread_of(program)->is_announced = true;
    for (;;) {
        int status = 0;
        pid_t id = waitpid(-1, &status, __WALL);
        if (id < 0 || (id == program && !WIFSTOPPED(status)))
            return status;
        if (WIFSTOPPED(status))
            on_stop(thread_of(id), WSTOPSIG(status), status >> 16);
        else
            forget(id);
    }
}
