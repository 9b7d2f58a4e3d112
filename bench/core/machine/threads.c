#include "threads.h"

#include "support/files.h"
#include "support/host.h"

#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static struct {
    cpu_set_t allowed;
    cpu_set_t main_place; /* where OpenMP's own binding put the main thread */
    bool user_binds;
    Topology topology;
    int usable;
    const char *why_unbound; /* why we do not bind; NULL if we do */
} team;

static bool may_use(int cpu) {
    return cpu >= 0 && cpu < CPU_SETSIZE && CPU_ISSET((size_t)cpu, &team.allowed);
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
    topology_read(&team.topology, &team.allowed);
}

/* On shared CPUs, another process might bind to the same ones while the rest stood idle. */
static const char *why_not_bind(double quota) {
    if (team.user_binds)
        return "as the OMP_ variables say";
    if (quota < team.topology.cpu_count)
        return "none, under a quota";
    if (host_is_shared_slot(team.topology.cpu_count) ||
        (team.usable < team.topology.cpu_count && host_has_cpu_weight()))
        return "none, on shared CPUs";
    return team.usable > team.topology.cpu_count ? "none, with more threads than CPUs" : NULL;
}

/* Threads and programs inherit their creator's mask, and a BLAS may start its workers at any call.
 * So the main thread keeps to its place only while one of our teams is timed. */
static void place_main_thread(bool bound) {
    if (team.user_binds)
        sched_setaffinity(0, sizeof(cpu_set_t), bound ? &team.main_place : &team.allowed);
}

/* What a parallel region can get, as long as OpenMP does not adjust teams by itself. */
static int largest_team(void) {
    return omp_get_max_active_levels() == 0 ? 1 : omp_get_thread_limit();
}

int threads_start(int wanted) {
    static int from_environment;
    bool is_first_start = from_environment == 0;
    if (is_first_start)
        from_environment = omp_get_max_threads();
    team.user_binds = omp_get_proc_bind() != omp_proc_bind_false || getenv("OMP_PROC_BIND");
    omp_set_dynamic(0);
    find_cpus(team.user_binds);
    if (is_first_start)
        sched_getaffinity(0, sizeof team.main_place, &team.main_place);
    place_main_thread(false);
    double quota = host_cpu_quota();
    double usable = wanted ? wanted : fmin(from_environment, fmax(1, floor(quota)));
    team.usable = (int)fmin(usable, fmin(largest_team(), MAX_THREADS));
    team.why_unbound = why_not_bind(quota);
    omp_set_num_threads(team.usable);
    return team.usable;
}

int threads_cpu_count(void) {
    return team.topology.cpu_count;
}

int threads_core_count(void) {
    return team.topology.core_count;
}

const char *threads_binding(void) {
    return team.why_unbound ? team.why_unbound : "a CPU each, spread over the cores";
}

const Topology *threads_topology(void) {
    return &team.topology;
}

bool threads_are_bound(void) {
    return !team.why_unbound || omp_get_proc_bind() != omp_proc_bind_false;
}

Places threads_places(bool nodes) {
    const Cpu *cpus[CPU_SETSIZE];
    Places list = {""};
    topology_spread(&team.topology, team.usable, cpus);
    for (int thread = 0; thread < team.usable && !team.why_unbound; thread++)
        APPEND(list.text, "%s%d", thread ? " " : "",
               nodes ? cpus[thread]->node : cpus[thread]->number);
    return list;
}

static void place_team(int count, bool bound) {
    const Cpu *cpus[CPU_SETSIZE];
    bool binds = bound && count <= team.topology.cpu_count;
    if (binds)
        topology_spread(&team.topology, count, cpus);
#pragma omp parallel num_threads(count)
    if (!team.why_unbound) {
        cpu_set_t mask = team.allowed;
        if (binds) {
            CPU_ZERO(&mask);
            CPU_SET((size_t)cpus[omp_get_thread_num()]->number, &mask);
        }
        sched_setaffinity(0, sizeof mask, &mask);
    }
    place_main_thread(bound);
}

/* A single thread stays unbound, unless it could migrate to another NUMA node than its memory's. */
static bool is_placed(int count) {
    return count > 1 || (count == 1 && team.topology.node_count > 1);
}

void threads_enter(int count) {
#if defined(HAVE_OMP_PAUSE)
    if (count <= 1)
        omp_pause_resource_all(omp_pause_soft);
#endif
    if (is_placed(count))
        place_team(count, true);
}

void threads_leave(int count) {
    if (is_placed(count))
        place_team(count, false);
}

void threads_free_main(void) {
    if (!team.why_unbound)
        sched_setaffinity(0, sizeof team.allowed, &team.allowed);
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
    while (file && fgets(line, sizeof line, file) && starts_with(line, "cpu"))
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
