#include "sampler.h"

#include "findings.h"

#include <errno.h>
#include <execinfo.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum { PERIOD_NS = 1000000, MAX_FRAMES = 48 };

uint64_t be_page_faults(void) {
    struct rusage usage = {0};
    syscall(SYS_getrusage, RUSAGE_SELF, &usage);
    return (uint64_t)(usage.ru_minflt + usage.ru_majflt);
}

static void *interrupted_at(const ucontext_t *interrupted) {
#ifdef __x86_64__
    return (void *)interrupted->uc_mcontext.gregs[REG_RIP]; /* NOLINT(performance-no-int-to-ptr) */
#else
    return (void *)interrupted->uc_mcontext.pc; /* NOLINT(performance-no-int-to-ptr) */
#endif
}

/* The innermost frame in the executable, below the handler's own. */
static uint64_t place_of(void *instruction) {
    void *frames[MAX_FRAMES];
    uint64_t address = be_file_address(instruction);
    int count = address ? 0 : backtrace(frames, MAX_FRAMES), frame = 0;
    while (frame < count && frames[frame] != instruction)
        frame++;
    while (!address && ++frame < count)
        address = be_file_address((char *)frames[frame] - 1); /* within the call, not after it */
    return address;
}

static void on_timer(int signal, siginfo_t *timer, void *interrupted) {
    static uint64_t earlier_faults;
    (void)signal;
    int saved = errno;
    uint64_t faults = be_page_faults() - earlier_faults;
    earlier_faults += faults;
    uint64_t address = be_exchange->running_loop ? 0 : place_of(interrupted_at(interrupted));
    for (uint64_t tried = 0; address && tried < MAX_HOST_PLACES; tried++) {
        HostPlace *place = &be_exchange->places[(address + tried) % MAX_HOST_PLACES];
        if (place->address && place->address != address)
            continue;
        place->address = address;
        place->seconds += 1e-9 * PERIOD_NS * (1 + timer->si_overrun);
        place->page_faults += faults;
        break;
    }
    errno = saved;
}

/* The timer counts the thread's own time, and so does not cut the program's sleeps short. */
void be_sampler_start(void) {
    int signal = SIGRTMAX - 1;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = signal};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    timer_t timer = NULL;
    backtrace((void *[1]){NULL}, 1); /* the first one loads a library, which a handler must not */
    sigaction(signal,
              &(struct sigaction){.sa_sigaction = on_timer, .sa_flags = SA_SIGINFO | SA_RESTART},
              NULL);
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0)
        timer_settime(timer, 0, &(struct itimerspec){{0, PERIOD_NS}, {0, PERIOD_NS}}, NULL);
}
