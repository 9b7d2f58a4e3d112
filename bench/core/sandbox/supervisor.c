#include "supervisor.h"

#include "current_callback.h"
#include "sandbox.h"
#include "support/clock.h"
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
static const double estimate_margin = 3;
static const double poll_s = 0.2, max_poll_s = 1;
static const int awaited[] = {SIGINT, SIGTERM, SIGUSR1, SIGCHLD};

typedef struct {
    pid_t child;
    CurrentCallback *shared;
    SupervisorOptions options;
    double now_s;     /* since the start, without the time that the job was suspended */
    double step_s;    /* when the child's present step was first seen */
    double signal_s;  /* when the first signal came */
    int signal;       /* that one, or 0 */
    bool interrupted; /* by a SIGINT */
} Supervisor;

static _Noreturn void exit_naming_plugin(const char *plugin, const char *event,
                                         const char *location, const char *remedy) {
    char message[2048] = "";
    if (current_callback_source())
        APPEND(message, "breakeven: %.1023s %s%s", current_callback_source(), event,
               starts_with(location, "in the ") ? "" : short_string(" %s", location).text);
    else
        APPEND(message, "breakeven: the plug-in %.1023s %s %.255s", plugin, event, location);
    APPEND(message, ". Any results so far are kept.%s", remedy);
    fputc('\n', stderr);
    text_print(stderr, message);
    fputc('\n', stderr);
    _exit(EXIT_FAILED);
}

static _Noreturn void exit_by_signal(int number) {
    sigset_t none;
    sigemptyset(&none);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_SETMASK, &none, NULL);
    _exit(128 + number);
}

static void kill_child(const Supervisor *supervisor) {
    kill(supervisor->child, SIGKILL);
    waitpid(supervisor->child, NULL, 0);
}

/* `status` is waitpid's. */
static _Noreturn void end_as_child_did(const Supervisor *supervisor, int status) {
    const CurrentCallback *shared = supervisor->shared;
    bool as_meant = shared->finished && WEXITSTATUS(status) == (int)shared->status;
    if (WIFEXITED(status) && (as_meant || !shared->loaded[0]))
        _exit(WEXITSTATUS(status));
    if (WIFSIGNALED(status) && supervisor->signal)
        exit_by_signal(supervisor->signal);
    if (WIFSIGNALED(status) && !shared->in_plugin)
        exit_by_signal(WTERMSIG(status));
    ShortString how = WIFEXITED(status) ? short_string("status %d", WEXITSTATUS(status))
                                        : short_string("signal %d", WTERMSIG(status));
    if (!shared->in_plugin)
        exit_naming_plugin(shared->loaded, "is loaded, and may be what ended the program with",
                           how.text, "");
    exit_naming_plugin(
        shared->plugin,
        short_string(WIFEXITED(status) ? "ended the program (%s)" : "was killed (%s)", how.text)
            .text,
        shared->location, "");
}

/* Ctrl-C reaches the child by itself too, and must not count twice there. So it goes on as SIGTERM,
 * which may come any number of times. */
static void forward_signal(Supervisor *supervisor, int number) {
    if (number == SIGINT && supervisor->interrupted) {
        kill_child(supervisor);
        exit_by_signal(SIGINT);
    }
    supervisor->interrupted |= number == SIGINT;
    if (!supervisor->signal) {
        supervisor->signal = number;
        supervisor->signal_s = supervisor->now_s;
    }
    kill(supervisor->child, number == SIGINT ? SIGTERM : number);
}

static double deadline_s(const Supervisor *supervisor) {
    SupervisorOptions options = supervisor->options;
    double start_s = supervisor->step_s + 1e-3 * supervisor->shared->planned_ms;
    if (options.call_limit_s > 0)
        return start_s + options.call_limit_s;
    start_s += estimate_margin * 1e-3 * supervisor->shared->expected_ms;
    if (options.budget_s > 0)
        return fmax(start_s, options.budget_s) + grace_s;
    return start_s + usual_call_limit_s;
}

static void stop_if_overdue(const Supervisor *supervisor) {
    bool late = supervisor->now_s > deadline_s(supervisor);
    bool ignores_signal =
        supervisor->signal &&
        supervisor->now_s > fmax(supervisor->step_s, supervisor->signal_s) + grace_s;
    if (!late && !ignores_signal)
        return;
    kill_child(supervisor);
    exit_naming_plugin(
        supervisor->shared->plugin,
        short_string("was stopped after %s",
                     format_seconds(supervisor->now_s - supervisor->step_s).text)
            .text,
        supervisor->shared->location,
        late ? " If it is slow and not stuck, allow each call more time with --call-limit TIME."
             : " A signal had asked the run to end.");
}

static _Noreturn void supervise(Supervisor supervisor, const sigset_t *signals) {
    unsigned seen_steps = 0;
    for (;;) {
        double before_s = system_clock_s();
        int number = sigtimedwait(signals, NULL, &(struct timespec){0, (long)(1e9 * poll_s)});
        supervisor.now_s += fmin(system_clock_s() - before_s, max_poll_s);
        int status = 0;
        if (number == SIGCHLD && waitpid(supervisor.child, &status, WNOHANG) == supervisor.child)
            end_as_child_did(&supervisor, status);
        if (number > 0 && number != SIGCHLD)
            forward_signal(&supervisor, number);
        bool in_plugin = supervisor.shared->in_plugin;
        unsigned steps = supervisor.shared->steps;
        if (steps != seen_steps)
            supervisor.step_s = supervisor.now_s;
        else if (in_plugin)
            stop_if_overdue(&supervisor);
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

bool supervisor_start(SupervisorOptions options, Error *error) {
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(awaited); i++)
        sigaddset(&signals, awaited[i]);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, the child's status would be lost */
    sigprocmask(SIG_BLOCK, &signals, &before);
    CurrentCallback *shared = current_callback_share();
    pid_t parent = getpid(), child = shared ? fork() : -1;
    if (child > 0)
        supervise((Supervisor){.child = child, .shared = shared, .options = options}, &signals);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (child < 0)
        return FAIL(error, EXIT_FAILED, "cannot start a process for the plug-ins: %s",
                    strerror(errno));
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        return FAIL(error, EXIT_FAILED, "it was killed as it started");
    tie_process_to_thread();
    return (options.no_sandbox || sandbox_enter(&shared->in_plugin, error)) &&
           streams_divert(error);
}
