#include "launch.h"

#include "support/files.h"
#include "witness.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOOK_NS = 5000000, LOOKS_A_CLEARING = 20, LOOKS_A_CALLBACK = 400 };
enum { NOT_FOUND = 127, NOT_STARTED = 126 };

static const int passed_on[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

/* Under OMP_PROC_BIND, our own OpenMP runtime binds this thread to one place as it loads. The
 * program must not inherit that, so the mask is read before any library starts. A library
 * that stands in for the C library's function is not ready by then either. */
static cpu_set_t first_cpus;

static void read_first_cpus(void) {
    syscall(SYS_sched_getaffinity, 0, sizeof first_cpus, &first_cpus);
}

__attribute__((used, section(".preinit_array"))) static void (*const before_libraries)(void) =
    read_first_cpus;

static bool add_probe(const Lookout *lookout) {
    const char *others = getenv("LD_AUDIT");
    Path list = path_of_companion(PROBE_FILE);
    if (!path_exists(list.text) || strchr(list.text, ':'))
        return true;
    if (others && *others)
        APPEND(list.text, ":%s", others);
    return setenv("LD_AUDIT", list.text, 1) == 0 &&
           setenv(BOARD_VARIABLE, short_text("%d", lookout->id).text, 1) == 0;
}

static void silence(void) {
    int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nothing, STDOUT_FILENO);
    dup2(nothing, STDERR_FILENO);
}

/* What a shell would have left as it was. */
typedef struct {
    sigset_t blocked;
    struct sigaction on_child;
} Signals;

static void restore(const Signals *signals) {
    sigaction(SIGCHLD, &signals->on_child, NULL);
    sigprocmask(SIG_SETMASK, &signals->blocked, NULL);
}

/* It waits until `go` is closed, and writes to `failure` why it could not start. */
static void become_program(const Launch *launch, const Signals *signals, int go, int failure) {
    while (read(go, &(char){0}, 1) < 0 && errno == EINTR)
        continue;
    if (launch->is_silenced)
        silence();
    if (CPU_COUNT(&first_cpus) > 0)
        sched_setaffinity(0, sizeof first_cpus, &first_cpus);
    restore(signals);
    if (add_probe(&launch->lookout))
        execvp(launch->command[0], (char *const *)launch->command);
    int cause = errno;
    _exit(write(failure, &cause, sizeof cause) > 0 ? NOT_FOUND : NOT_STARTED);
}

/* One that went to the whole group has reached the program, unless that has a group of its own. */
static bool is_to_pass_on(const siginfo_t *about, pid_t child, Witness witness) {
    bool has_reached = witness_saw(witness, about->si_signo) && getpgid(child) == getpgrp();
    bool is_from_terminal = about->si_code > 0;
    return !has_reached && !is_from_terminal && about->si_pid != child;
}

static void follow(Launch *launch, pid_t child, const sigset_t *awaited, Witness witness) {
    for (size_t looks = 1;; looks++) {
        siginfo_t about;
        int signal = sigtimedwait(awaited, &about, &(struct timespec){0, LOOK_NS});
        if (signal == SIGCHLD && waitpid(child, &launch->status, WNOHANG) == child)
            return;
        if (signal > 0 && signal != SIGCHLD && is_to_pass_on(&about, child, witness))
            kill(child, signal);
        lookout_look(&launch->lookout);
        if (launch->profile)
            profile_collect(launch->profile, &launch->lookout);
        if (looks % LOOKS_A_CLEARING == 0)
            lookout_clear_lanes(&launch->lookout, OF_ENDED_THREADS);
        if (looks % LOOKS_A_CALLBACK == 0 && launch->now_and_then)
            launch->now_and_then(launch);
    }
}

static bool start_and_follow(Launch *launch, const Signals *signals, const sigset_t *awaited,
                             Witness witness, Error *error) {
    int go[2], failure[2], cause = 0;
    fflush(NULL);
    pid_t child = pipe2(go, O_CLOEXEC) == 0 && pipe2(failure, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        return FAIL(error, EXIT_FAILED, "cannot start a process: %s", strerror(errno));
    if (child == 0) {
        close(go[1]);
        become_program(launch, signals, go[0], failure[1]);
    }
    close(go[0]);
    close(failure[1]);
    launch->profile = launch->is_sampled ? profile_start(child) : NULL;
    launch->start = board_now();
    close(go[1]);
    bool failed = read(failure[0], &cause, sizeof cause) > 0;
    close(failure[0]);
    follow(launch, child, awaited, witness);
    launch->wall_s = launch_elapsed_s(launch);
    if (launch->profile)
        profile_collect(launch->profile, &launch->lookout);
    lookout_clear_lanes(&launch->lookout, WIFSIGNALED(launch->status) ? AFTER_SIGNAL : AFTER_EXIT);
    return !failed || FAIL(error, (ExitStatus)(cause == ENOENT ? NOT_FOUND : NOT_STARTED),
                           "cannot run %.200s: %s", launch->command[0], strerror(cause));
}

double launch_elapsed_s(const Launch *launch) {
    return (double)(board_now() - launch->start) * 1e-9;
}

bool launch_run(Launch *launch, Error *error) {
    Signals signals;
    sigset_t awaited;
    if (!lookout_open(&launch->lookout, error))
        return false;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(passed_on); i++)
        sigaddset(&awaited, passed_on[i]);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &signals.on_child);
    sigprocmask(SIG_BLOCK, &awaited, &signals.blocked);
    Witness witness = witness_start(&awaited);
    bool ran = start_and_follow(launch, &signals, &awaited, witness, error);
    witness_stop(witness);
    /* A signal that came as the program ended was meant for it. */
    while (sigtimedwait(&awaited, NULL, &(struct timespec){0}) > 0)
        continue;
    restore(&signals);
    return ran;
}

void launch_close(Launch *launch) {
    profile_free(launch->profile);
    lookout_close(&launch->lookout);
}

bool launch_trial(void) {
    Path program = path_of_companion("breakeven_trial");
    Launch launch = {(const char *[]){program.text, NULL}, .is_silenced = true};
    bool works = launch_run(&launch, &(Error){0}) && launch.status == 0 &&
                 launch.lookout.board->sites[0].calls == 1;
    launch_close(&launch);
    return works;
}

void launch_repeat_signal(int status) {
    if (!WIFSIGNALED(status))
        return;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, WTERMSIG(status));
    fflush(NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
    signal(WTERMSIG(status), SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(WTERMSIG(status));
}
