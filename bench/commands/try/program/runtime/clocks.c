/* To show which of a program's outputs are timings, its clocks jump ahead each time that it reads
 * one. Then even a time that is always printed as 0.00 comes out differently. The linker's --wrap
 * keeps this from the libraries, whose time-outs depend on the truth. */
#include "clocks.h"

#include "findings.h"

#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*) */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define ALSO_NAMED(name, original) __typeof__(original)(name) __attribute__((alias(#original)))

enum { BILLION = 1000000000 };

int __real_clock_gettime(clockid_t clock, struct timespec *now);
int __real_getrusage(int who, struct rusage *usage);
clock_t __real_times(struct tms *used);

static int64_t true_ns(clockid_t clock) {
    struct timespec now = {0};
    __real_clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * BILLION + now.tv_nsec;
}

double be_now_s(void) {
    return 1e-9 * (double)true_ns(CLOCK_MONOTONIC);
}

static bool are_clocks_wrong(void) {
    return be_exchange && (be_exchange->mode == RUN_COUNTED || be_exchange->mode == RUN_CHECKED);
}

static atomic_int_fast64_t jumps_ns;

void be_clocks_jump(int64_t ns) {
    jumps_ns += ns;
}

/* Long times come out doubled. The jumps differ, so that shares of the time change too. */
static int64_t next_error_ns(void) {
    static atomic_int_fast64_t readings, first_ns;
    if (!are_clocks_wrong())
        return 0;
    int64_t now_ns = true_ns(CLOCK_MONOTONIC);
    atomic_compare_exchange_strong(&first_ns, &(int_fast64_t){0}, now_ns);
    jumps_ns += CLOCK_JUMP_NS + readings++ * 7919 % 101 * 23456789;
    return now_ns - first_ns + jumps_ns;
}

/* Every part of a date comes out wrong: it is 400 days, an hour and a minute ahead. */
static int64_t error_ns(clockid_t clock) {
    static const int64_t date_error_s = 400 * 86400 + 3660;
    return next_error_ns() +
           (clock == CLOCK_REALTIME && are_clocks_wrong() ? date_error_s * BILLION : 0);
}

static int64_t told_ns(clockid_t clock) {
    return true_ns(clock) + error_ns(clock);
}

static struct timeval timeval_of(int64_t ns) {
    return (struct timeval){ns / BILLION, ns % BILLION / 1000};
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *now) {
    int failed = __real_clock_gettime(clock, now);
    int64_t ns = failed ? 0 : now->tv_nsec + error_ns(clock);
    if (!failed)
        *now = (struct timespec){now->tv_sec + ns / BILLION, ns % BILLION};
    return failed;
}

int __wrap_gettimeofday(struct timeval *now, void *zone) {
    (void)zone;
    if (now)
        *now = timeval_of(told_ns(CLOCK_REALTIME));
    return 0;
}

time_t __wrap_time(time_t *copy) {
    time_t now = told_ns(CLOCK_REALTIME) / BILLION;
    return copy ? *copy = now : now;
}

clock_t __wrap_clock(void) {
    return told_ns(CLOCK_PROCESS_CPUTIME_ID) / (BILLION / CLOCKS_PER_SEC);
}

int __wrap_getrusage(int who, struct rusage *usage) {
    int failed = __real_getrusage(who, usage);
    struct timeval error = timeval_of(next_error_ns());
    if (!failed)
        timeradd(&usage->ru_utime, &error, &usage->ru_utime);
    return failed;
}

clock_t __wrap_times(struct tms *used) {
    clock_t now = __real_times(used), error = next_error_ns() / (BILLION / sysconf(_SC_CLK_TCK));
    if (used)
        used->tms_utime += error;
    return now + error;
}

/* As libomp's does, it counts from the first reading, which matters to a program that keeps a
 * float. */
static int64_t openmp_ns(void) {
    static atomic_int_fast64_t first_ns;
    atomic_compare_exchange_strong(&first_ns, &(int_fast64_t){0}, true_ns(CLOCK_MONOTONIC));
    return told_ns(CLOCK_MONOTONIC) - first_ns;
}

RegionClocks be_region_clocks(void) {
    RegionClocks clocks = {0};
    clocks.start_ns[STEADY_CLOCK] = told_ns(CLOCK_MONOTONIC);
    clocks.start_ns[WALL_CLOCK] = told_ns(CLOCK_REALTIME);
    clocks.start_ns[OPENMP_CLOCK] = openmp_ns();
    return clocks;
}

double __wrap_omp_get_wtime(void) {
    return 1e-9 * (double)openmp_ns();
}
ALSO_NAMED(__wrap_omp_get_wtime_, __wrap_omp_get_wtime);
ALSO_NAMED(__wrap_MPI_Wtime, __wrap_omp_get_wtime);
ALSO_NAMED(__wrap_mpi_wtime_, __wrap_omp_get_wtime);

/* std::chrono::steady_clock::now() and system_clock::now() */
int64_t __wrap__ZNSt6chrono3_V212steady_clock3nowEv(void) {
    return told_ns(CLOCK_MONOTONIC);
}

int64_t __wrap__ZNSt6chrono3_V212system_clock3nowEv(void) {
    return told_ns(CLOCK_REALTIME);
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */
