#include "host.h"

#include "files.h"
#include "list.h"
#include "macros.h"

#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

ShortString host_architecture(void) {
    struct utsname system;
    return short_string("%s", uname(&system) == 0 ? system.machine : "");
}

ShortString host_cpu_model(void) {
    ShortString model = file_value("/proc/cpuinfo", "model name");
    return model.text[0] ? model : host_architecture();
}

static double number_in(const char *folder, const char *file, const char *key) {
    ShortString value = file_value(path_join(folder, file).text, key);
    char *end = NULL;
    double number = strtod(value.text, &end);
    return end == value.text || number < 0 ? NAN : number;
}

ShortString host_caches(void) {
    ShortString list = {""};
    for (int index = 0;; index++) {
        ShortString folder = short_string("/sys/devices/system/cpu/cpu0/cache/index%d", index);
        double level = number_in(folder.text, "level", ""),
               kibibytes = number_in(folder.text, "size", "");
        char type = file_value(path_join(folder.text, "type").text, "").text[0];
        if (isnan(level) || isnan(kibibytes))
            return list;
        APPEND(list.text, "%sL%.0f%s %s", index ? ", " : "", level,
               type == 'D'   ? "d"
               : type == 'I' ? "i"
                             : "",
               format_bytes(1024 * kibibytes).text);
    }
}

double host_numa_nodes(void) {
    glob_t nodes;
    if (glob("/sys/devices/system/node/node[0-9]*", GLOB_NOSORT, NULL, &nodes) != 0)
        return NAN;
    double count = (double)nodes.gl_pathc;
    globfree(&nodes);
    return count;
}

static double quota_in(const char *folder) {
    ShortString both = file_value(path_join(folder, "cpu.max").text, "");
    const char *period = strchr(both.text, ' ');
    return period ? number_in(folder, "cpu.max", "") / strtod(period, NULL)
                  : number_in(folder, "cpu.cfs_quota_us", "") /
                        number_in(folder, "cpu.cfs_period_us", "");
}

/* The page cache counts as used memory, but the kernel frees it on demand, so only anonymous memory
 * is subtracted. */
static double room_in(const char *folder) {
    double limit =
        fmin(number_in(folder, "memory.max", ""), number_in(folder, "memory.limit_in_bytes", ""));
    return limit - fmax(0, fmax(number_in(folder, "memory.stat", "anon "),
                                number_in(folder, "memory.stat", "total_rss ")));
}

typedef double GroupLimit(const char *folder);

static double min_up_from(const char *mount, const char *group, GroupLimit *limit) {
    double least = INFINITY;
    Path folder = path_join(path_join("/sys/fs/cgroup", mount).text, group);
    size_t mount_length = strlen(folder.text) - strlen(group);
    for (char *end = strchr(folder.text, '\0'); end && end >= folder.text + mount_length;
         end = strrchr(folder.text, '/')) {
        *end = '\0';
        least = fmin(least, limit(folder.text));
    }
    return least;
}

/* The least of `limit` over this process's control group and those above it, in version 1 or 2. */
static double min_in_groups(const char *controller, GroupLimit *limit) {
    double least = INFINITY;
    char line[1024];
    FILE *groups = fopen("/proc/self/cgroup", "re");
    while (groups && fgets(line, sizeof line, groups)) {
        line[strcspn(line, "\n")] = '\0';
        char *names = strchr(line, ':'), *group = names ? strchr(++names, ':') : NULL;
        if (!group)
            continue;
        *group++ = '\0';
        bool is_version_2 = !*names, has_controller = list_has(names, controller);
        if (is_version_2 || has_controller)
            least = fmin(least, min_up_from(names, group, limit));
        /* CentOS 7 lists "cpuacct,cpu" but mounts "cpu,cpuacct", with a link for each name. */
        if (has_controller)
            least = fmin(least, min_up_from(controller, group, limit));
    }
    if (groups)
        fclose(groups);
    return least;
}

double host_cpu_quota(void) {
    return min_in_groups("cpu", quota_in);
}

/* NaN for the usual weight, which says nothing of other users. */
static double weight_in(const char *folder) {
    double version_2 = number_in(folder, "cpu.weight", "") / 100;
    double weight = isnan(version_2) ? number_in(folder, "cpu.shares", "") / 1024 : version_2;
    return weight == 1 ? NAN : weight;
}

bool host_has_cpu_weight(void) {
    return isfinite(min_in_groups("cpu", weight_in));
}

bool host_is_shared_slot(int cpus) {
    /* Slurm, Grid Engine, PBS Pro, Torque and LSF say here how many CPUs they gave the job. */
    static const char *const allotments[] = {"SLURM_CPUS_ON_NODE", "NSLOTS", "NCPUS", "PBS_NUM_PPN",
                                             "LSB_DJOB_NUMPROC"};
    for (size_t i = 0; i < COUNT_OF(allotments); i++) {
        const char *allotted = getenv(allotments[i]);
        if (allotted && strtod(allotted, NULL) < cpus)
            return true;
    }
    /* HTCondor's slots all run on all of a machine's CPUs. */
    return getenv("_CONDOR_SLOT") || getenv("_CONDOR_SCRATCH_DIR");
}

double host_address_room_bytes(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return INFINITY;
    return (double)limit.rlim_cur - 1024 * number_in("/proc/self", "status", "VmSize");
}

double host_free_bytes(void) {
    double bytes = fmin(1024 * number_in("/proc", "meminfo", "MemAvailable"),
                        min_in_groups("memory", room_in));
    bytes = fmin(bytes, host_address_room_bytes());
    return fmin(bytes, (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE));
}

double host_energy_joules(void) {
    double joules = NAN;
    for (int zone = 0;; zone++) {
        ShortString folder = short_string("/sys/class/powercap/intel-rapl:%d", zone);
        if (!path_exists(folder.text))
            return joules;
        if (file_value(path_join(folder.text, "name").text, "package").text[0])
            joules = (zone ? joules : 0) + 1e-6 * number_in(folder.text, "energy_uj", "");
    }
}
