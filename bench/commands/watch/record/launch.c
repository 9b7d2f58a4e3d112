#include "launch.h"

#include "signal_sentinel.h"
#include "support/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_NS = 5000000, POLLS_PER_CLEANUP = 20, POLLS_PER_CALLBACK = 400 };
enum { NOT_FOUND = 127, NOT_STARTED = 126 };

/* Under OMP_PROC_BIND, our own OpenMP runtime binds this thread to one place as it loads. The
 * program must not inherit that, so the mask is read before any library starts. It uses the raw
 * system call, as a preloaded wrapper would not be ready yet. */
static cpu_set_t initial_cpus;

static void read_initial_cpus(void) {
    syscall(SYS_sched_getaffinity, 0, sizeof initial_cpus, &initial_cpus);
}

__attribute__((used, section(".preinit_array"))) static void (*const before_libraries)(void) =
    read_initial_cpus;

static bool add_interposer(const Monitor *monitor) {
    const char *others = getenv("LD_AUDIT");
    Path list = path_of_companion(INTERPOSER_FILE);
    if (!path_exists(list.text) || strchr(list.text, ':'))
        return true;
    if (others && *others)
        APPEND(list.text, ":%s", others);
    return setenv("LD_AUDIT", list.text, 1) == 0 &&
           setenv(COUNTERS_VARIABLE, short_string("%d", monitor->id).text, 1) == 0;
}

/* A library that the user preloads may call qsort too. */
static void prepare_self_test(void) {
    int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nothing, STDOUT_FILENO);
    dup2(nothing, STDERR_FILENO);
    unsetenv("LD_PRELOAD");
}

static void restore(const Signals *signals) {
    sigaction(SIGCHLD, &signals->on_child, NULL);
    sigprocmask(SIG_SETMASK, &signals->blocked, NULL);
}

/* It waits for a byte from `go`, and writes to `failure` why it could not start. SIGKILL cannot be
 * passed on, so the kernel is asked to do that. */
static void exec_program(const Launch *launch, int go, int failure) {
    prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    if (read(go, &(char){0}, 1) != 1)
        _exit(NOT_STARTED);
    if (launch->is_self_test)
        prepare_self_test();
    if (CPU_COUNT(&initial_cpus) > 0)
        sched_setaffinity(0, sizeof initial_cpus, &initial_cpus);
    restore(&launch->signals);
    if (launch->lacks_interposer || add_interposer(&launch->monitor))
        execvp(launch->command[0], launch->command);
    int cause = errno;
    _exit(write(failure, &cause, sizeof cause) > 0 ? NOT_FOUND : NOT_STARTED);
}

/* The other end of a pipe or socket must see the program close it, so `watch` drops its own copies.
 * Descriptors that close on exec are ours, and stay. */
static void close_inherited_pipes(bool needs_stdout) {
    DIR *all = opendir("/proc/self/fd");
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (const struct dirent *entry = NULL; all && (entry = readdir(all));) {
        int file = (int)strtol(entry->d_name, NULL, 10);
        struct stat status;
        if (file != STDERR_FILENO && (file != STDOUT_FILENO || !needs_stdout) &&
            fcntl(file, F_GETFD) == 0 && fstat(file, &status) == 0 &&
            (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
            dup2(nothing, file);
    }
    close(nothing);
    if (all)
        closedir(all);
}

/* A program may hide a password from `ps`, which would still find it in our own arguments. */
static void erase_arguments(char *const *command) {
    while (*++command)
        memset(*command, 0, strlen(*command));
}

/* A signal to the whole process group has already reached the program, unless that has a group of
 * its own. Signals that `watch` causes itself, by a write or by its CPU time, are not forwarded. */
static void forward_signal(const siginfo_t *about, pid_t child, SignalSentinel sentinel) {
    int signal = about->si_signo;
    bool is_from_kernel = about->si_code > 0;
    if (signal == SIGCHLD || (is_from_kernel ? signal == SIGXCPU : about->si_pid == getpid()))
        return;
    bool has_reached = signal_sentinel_saw(sentinel, signal) && getpgid(child) == getpgrp();
    if (has_reached || (!is_from_kernel && about->si_pid == child))
        return;
    if (about->si_code == SI_QUEUE)
        sigqueue(child, signal, about->si_value);
    else
        kill(child, signal);
}

/* If the signal stops this process, it returns after SIGCONT. */
static void raise_with_default_action(int signal) {
    sigset_t only, before;
    struct sigaction action;
    sigemptyset(&only);
    sigaddset(&only, signal);
    sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, &action);
    raise(signal);
    sigprocmask(SIG_UNBLOCK, &only, &before);
    sigprocmask(SIG_SETMASK, &before, NULL);
    sigaction(signal, &action, NULL);
}

static bool is_stopped(pid_t child) {
    siginfo_t about = {0};
    return waitid(P_PID, (id_t)child, &about, WSTOPPED | WNOHANG | WNOWAIT) == 0 && about.si_pid;
}

/* On Ctrl-Z `watch` stops once the program has, which may first tidy up, or not stop at all. */
static void supervise(Launch *launch, pid_t child, const sigset_t *awaited,
                      SignalSentinel sentinel) {
    int stop_signal = 0;
    for (size_t polls = 1;; polls++) {
        siginfo_t about;
        int signal = sigtimedwait(awaited, &about, &(struct timespec){0, POLL_NS});
        if (signal == SIGCHLD && waitpid(child, &launch->status, WNOHANG) == child)
            return;
        if (signal > 0)
            forward_signal(&about, child, sentinel);
        if (signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU || signal == SIGCONT)
            stop_signal = signal == SIGCONT ? 0 : signal;
        if (stop_signal && is_stopped(child)) {
            raise_with_default_action(stop_signal);
            stop_signal = 0;
        }
        monitor_poll(&launch->monitor);
        if (launch->profile)
            profile_collect(launch->profile, &launch->monitor);
        if (polls % POLLS_PER_CLEANUP == 0)
            monitor_clear_threads(&launch->monitor, OF_ENDED_THREADS);
        if (polls % POLLS_PER_CALLBACK == 0 && launch->periodic_callback)
            launch->periodic_callback(launch);
    }
}

static bool start_and_supervise(Launch *launch, const sigset_t *awaited, Error *error) {
    int go[2], failure[2], cause = 0;
    fflush(NULL);
    pid_t child = pipe2(go, O_CLOEXEC) == 0 && pipe2(failure, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        return FAIL(error, EXIT_FAILED, "cannot start a process: %s", strerror(errno));
    if (child == 0) {
        close(go[1]);
        exec_program(launch, go[0], failure[1]);
    }
    close(go[0]);
    close(failure[1]);
    if (!launch->is_self_test) {
        close_inherited_pipes(launch->needs_stdout);
        erase_arguments(launch->command);
    }
    SignalSentinel sentinel = signal_sentinel_start(awaited);
    launch->profile = launch->is_self_test ? NULL : profile_start(child);
    launch->start = counters_now();
    bool failed = write(go[1], "", 1) == 1 && read(failure[0], &cause, sizeof cause) > 0;
    close(go[1]);
    close(failure[0]);
    supervise(launch, child, awaited, sentinel);
    launch->wall_s = launch_elapsed_s(launch);
    signal_sentinel_stop(sentinel);
    if (launch->profile)
        profile_collect(launch->profile, &launch->monitor);
    monitor_clear_threads(&launch->monitor,
                          WIFSIGNALED(launch->status) ? AFTER_SIGNAL : AFTER_EXIT);
    return !failed || FAIL(error, (ExitStatus)(cause == ENOENT ? NOT_FOUND : NOT_STARTED),
                           "cannot run %.200s: %s", launch->command[0], strerror(cause));
}

double launch_elapsed_s(const Launch *launch) {
    return (double)(counters_now() - launch->start) * 1e-9;
}

bool launch_run(Launch *launch, Error *error) {
    sigset_t all;
    sigfillset(&all);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &launch->signals.on_child);
    sigprocmask(SIG_BLOCK, &all, &launch->signals.blocked);
    bool ran = monitor_open(&launch->monitor, error) && start_and_supervise(launch, &all, error);
    /* A signal that came as the program ended was meant for it. */
    while (!launch->is_self_test && sigtimedwait(&all, NULL, &(struct timespec){0}) > 0)
        continue;
    return ran;
}

void launch_close(Launch *launch) {
    profile_free(launch->profile);
    monitor_close(&launch->monitor);
    restore(&launch->signals);
}

static bool is_request_to_end(int signal) {
    return signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT;
}

/* A Ctrl-C or the like during the self-test was meant for the program, and so ends `watch`. */
bool launch_self_test(void) {
    Path program = path_of_companion("breakeven_trial");
    Launch launch = {(char *[]){program.text, NULL}, .is_self_test = true};
    bool works = launch_run(&launch, &(Error){0}) && launch.status == 0 &&
                 launch.monitor.counters->sites[0].calls == 1;
    bool is_interrupted = WIFSIGNALED(launch.status) && is_request_to_end(WTERMSIG(launch.status));
    launch_close(&launch);
    if (is_interrupted)
        launch_repeat_signal(launch.status);
    return works;
}

void launch_repeat_signal(int status) {
    if (!WIFSIGNALED(status))
        return;
    fflush(NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
    raise_with_default_action(WTERMSIG(status));
}
