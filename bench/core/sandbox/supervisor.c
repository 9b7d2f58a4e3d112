#include "supervisor.h"

#include "current_callback.h"
#include "sandbox.h"
#include "support/macros.h"
#include "support/streams.h"
#include "support/text.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const double usual_call_limit_s = 30, grace_s = 5;
static const double foresight_margin = 3;
static const double look_every_s = 0.2, longest_look_s = 1;
static const int awaited[] = {SIGINT, SIGTERM, SIGUSR1, SIGCHLD};

typedef struct {
    pid_t child;
    CurrentCallback *notes;
    Timeouts timeouts;
    double now_s;     /* since the start, without the time that the job was suspended */
    double step_s;    /* when the child's present step was first seen */
    double signal_s;  /* when the first signal came */
    int signal;       /* that one, or 0 */
    bool interrupted; /* by a SIGINT */
} Watch;

static double system_clock_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static _Noreturn void blame(const char *plugin, const char *deed, const char *doing,
                            const char *remedy) {
    char message[2048] = "";
    APPEND(message, "breakeven: the plug-in %.1023s %s %.255s. Any results so far are kept.%s",
           plugin, deed, doing, remedy);
    fputc('\n', stderr);
    text_print(stderr, message);
    fputc('\n', stderr);
    _exit(EXIT_FAILED);
}

static _Noreturn void die_of(int number) {
    sigset_t none;
    sigemptyset(&none);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_SETMASK, &none, NULL);
    _exit(128 + number);
}

static void kill_child(const Watch *watch) {
    kill(watch->child, SIGKILL);
    waitpid(watch->child, NULL, 0);
}

/* `status` is waitpid's. */
static _Noreturn void end_as_child_did(const Watch *watch, int status) {
    const CurrentCallback *notes = watch->notes;
    bool as_meant = notes->finished && WEXITSTATUS(status) == (int)notes->status;
    if (WIFEXITED(status) && (as_meant || !notes->loaded[0]))
        _exit(WEXITSTATUS(status));
    if (WIFSIGNALED(status) && watch->signal)
        die_of(watch->signal);
    if (WIFSIGNALED(status) && !notes->in_plugin)
        die_of(WTERMSIG(status));
    ShortString how = WIFEXITED(status) ? short_string("status %d", WEXITSTATUS(status))
                                        : short_string("signal %d", WTERMSIG(status));
    if (!notes->in_plugin)
        blame(notes->loaded, "is loaded, and may be what ended the program with", how.text, "");
    blame(notes->plugin,
          short_string(WIFEXITED(status) ? "ended the program (%s)" : "was killed (%s)", how.text)
              .text,
          notes->doing, "");
}

/* Ctrl-C reaches the child by itself too, and must not count twice there. So it goes on as SIGTERM,
 * which may come any number of times. */
static void pass_on(Watch *watch, int number) {
    if (number == SIGINT && watch->interrupted) {
        kill_child(watch);
        die_of(SIGINT);
    }
    watch->interrupted |= number == SIGINT;
    if (!watch->signal) {
        watch->signal = number;
        watch->signal_s = watch->now_s;
    }
    kill(watch->child, number == SIGINT ? SIGTERM : number);
}

static double deadline_s(const Watch *watch) {
    Timeouts timeouts = watch->timeouts;
    double start_s = watch->step_s + 1e-3 * watch->notes->planned_ms;
    if (timeouts.call_limit_s > 0)
        return start_s + timeouts.call_limit_s;
    start_s += foresight_margin * 1e-3 * watch->notes->foreseen_ms;
    if (timeouts.budget_s > 0)
        return fmax(start_s, timeouts.budget_s) + grace_s;
    return start_s + usual_call_limit_s;
}

static void stop_if_overdue(const Watch *watch) {
    bool late = watch->now_s > deadline_s(watch);
    bool deaf = watch->signal && watch->now_s > fmax(watch->step_s, watch->signal_s) + grace_s;
    if (!late && !deaf)
        return;
    kill_child(watch);
    blame(watch->notes->plugin,
          short_string("was stopped after %s", format_seconds(watch->now_s - watch->step_s).text)
              .text,
          watch->notes->doing,
          late ? " If it is slow and not stuck, allow each call more time with --call-limit TIME."
               : " A signal had asked the run to end.");
}

static _Noreturn void supervise(Watch watch, const sigset_t *signals) {
    unsigned seen_steps = 0;
    for (;;) {
        double before_s = system_clock_s();
        int number = sigtimedwait(signals, NULL, &(struct timespec){0, (long)(1e9 * look_every_s)});
        watch.now_s += fmin(system_clock_s() - before_s, longest_look_s);
        int status = 0;
        if (number == SIGCHLD && waitpid(watch.child, &status, WNOHANG) == watch.child)
            end_as_child_did(&watch, status);
        if (number > 0 && number != SIGCHLD)
            pass_on(&watch, number);
        bool in_plugin = watch.notes->in_plugin;
        unsigned steps = watch.notes->steps;
        if (steps != seen_steps)
            watch.step_s = watch.now_s;
        else if (in_plugin)
            stop_if_overdue(&watch);
        seen_steps = steps;
    }
}

static void end_with_thread(void *unused) {
    (void)unused;
    _exit(EXIT_FAILED);
}

/* After a pthread_exit on the main thread, idle threads would keep the process alive. */
static void tie_process_to_thread(void) {
    static pthread_key_t key;
    if (pthread_key_create(&key, end_with_thread) == 0)
        pthread_setspecific(key, &key);
}

bool supervisor_start(Timeouts timeouts, Error *error) {
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(awaited); i++)
        sigaddset(&signals, awaited[i]);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, the child's status would be lost */
    sigprocmask(SIG_BLOCK, &signals, &before);
    CurrentCallback *notes = current_callback_share();
    pid_t parent = getpid(), child = notes ? fork() : -1;
    if (child > 0)
        supervise((Watch){.child = child, .notes = notes, .timeouts = timeouts}, &signals);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (child < 0)
        return FAIL(error, EXIT_FAILED, "cannot start a process for the plug-ins: %s",
                    strerror(errno));
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        return FAIL(error, EXIT_FAILED, "it was killed as it started");
    tie_process_to_thread();
    return (timeouts.no_sandbox || sandbox_enter(&notes->in_plugin, error)) &&
           streams_divert(error);
}
