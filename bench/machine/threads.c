#include "threads.h"

#include "host.h"
#include "support/files.h"

#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static struct {
    cpu_set_t allowed;
    int order[CPU_SETSIZE], cpus, cores, usable;
    const char *left_alone; /* why we do not bind; NULL if we do */
} team;

static bool may_use(int cpu) {
    return cpu >= 0 && cpu < CPU_SETSIZE && CPU_ISSET((size_t)cpu, &team.allowed);
}

static bool is_first_of_core(int cpu) {
    Short siblings = file_value(
        short_text("/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu).text, "");
    int first = siblings.text[0] ? (int)strtol(siblings.text, NULL, 10) : cpu;
    return first == cpu || !may_use(first);
}

/* Under OpenMP's own binding, each thread sees only its place: the team's masks together are the
 * process's. */
static void find_cpus(bool user_binds) {
    CPU_ZERO(&team.allowed);
#pragma omp parallel num_threads(omp_get_num_procs()) if (user_binds)
    {
        cpu_set_t mine;
        if (sched_getaffinity(0, sizeof mine, &mine) == 0) {
#pragma omp critical
            CPU_OR(&team.allowed, &team.allowed, &mine);
        }
    }
    team.cpus = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
            if (may_use(cpu) && is_first_of_core(cpu) == (pass == 0))
                team.order[team.cpus++] = cpu;
        team.cores = pass == 0 ? team.cpus : team.cores;
    }
}

int threads_start(int wanted) {
    static int from_environment;
    if (from_environment == 0)
        from_environment = omp_get_max_threads();
    bool user_binds = omp_get_proc_bind() != omp_proc_bind_false || getenv("OMP_PROC_BIND");
    omp_set_dynamic(0);
    find_cpus(user_binds);
    double quota = host_cpu_quota();
    double usable = wanted ? wanted : fmin(from_environment, fmax(1, floor(quota)));
    team.usable = (int)fmin(usable, fmin(omp_get_thread_limit(), MOST_THREADS));
    /* Under a quota, the CPUs are shared with others, who might bind to the same ones. */
    team.left_alone = user_binds                ? "as the OMP_ variables say"
                      : quota < team.cpus       ? "none, under a quota"
                      : team.usable > team.cpus ? "none, with more threads than CPUs"
                                                : NULL;
    omp_set_num_threads(team.usable);
    return team.usable;
}

int threads_cpu_count(void) {
    return team.cpus;
}

int threads_core_count(void) {
    return team.cores;
}

const char *threads_binding(void) {
    return team.left_alone ? team.left_alone : "a CPU each, spread over the cores";
}

/* With fewer threads than cores, spreading them reaches every socket and cache. */
static int cpu_for(int thread, int count) {
    return team.order[count < team.cores ? thread * team.cores / count : thread];
}

static void place_team(int count, bool bound) {
#pragma omp parallel num_threads(count)
    if (!team.left_alone) {
        cpu_set_t mask = team.allowed;
        if (bound) {
            CPU_ZERO(&mask);
            CPU_SET((size_t)cpu_for(omp_get_thread_num(), count), &mask);
        }
        sched_setaffinity(0, sizeof mask, &mask);
    }
}

void threads_enter(int count) {
    if (count > 1)
        place_team(count, true);
#if defined(HAVE_OMP_PAUSE)
    else
        omp_pause_resource_all(omp_pause_soft);
#endif
}

/* Threads inherit their creator's mask, so it must not stay narrowed. */
void threads_leave(int count) {
    if (count > 1)
        place_team(count, false);
}

static void add_cpu_line(CpuTimes *times, char *fields) {
    enum { IDLE = 3, WAITING = 4, STOLEN = 7 };
    for (int field = 0; field <= STOLEN; field++) {
        double seconds = strtod(fields, &fields) / (double)sysconf(_SC_CLK_TCK);
        times->total_s += seconds;
        times->stolen_s += field == STOLEN ? seconds : 0;
        times->busy_s += field == IDLE || field == WAITING || field == STOLEN ? 0 : seconds;
    }
}

CpuTimes threads_cpu_times(void) {
    CpuTimes times = {0};
    char line[512], *fields = NULL;
    FILE *file = fopen("/proc/stat", "re");
    while (file && fgets(line, sizeof line, file) && strncmp(line, "cpu", 3) == 0)
        if (line[3] != ' ' && may_use((int)strtol(line + 3, &fields, 10)))
            add_cpu_line(&times, fields);
    if (file)
        fclose(file);
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) == 0)
        times.own_s = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                      1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
    return times;
}
