#include "host.h"

#include "support/files.h"

#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

Short host_cpu_model(void) {
    Short model = file_value("/proc/cpuinfo", "model name");
    struct utsname system;
    return model.text[0] || uname(&system) != 0 ? model : short_text("%s", system.machine);
}

static double number_in(const char *folder, const char *file, const char *key) {
    Short value = file_value(path_join(folder, file).text, key);
    char *end = NULL;
    double number = strtod(value.text, &end);
    return end == value.text || number < 0 ? NAN : number;
}

Short host_caches(void) {
    Short list = {""};
    for (int index = 0;; index++) {
        Short folder = short_text("/sys/devices/system/cpu/cpu0/cache/index%d", index);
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
    Short both = file_value(path_join(folder, "cpu.max").text, "");
    const char *period = strchr(both.text, ' ');
    return period ? number_in(folder, "cpu.max", "") / strtod(period, NULL)
                  : number_in(folder, "cpu.cfs_quota_us", "") /
                        number_in(folder, "cpu.cfs_period_us", "");
}

/* The page cache counts as used, but gives way. */
static double room_in(const char *folder) {
    double limit =
        fmin(number_in(folder, "memory.max", ""), number_in(folder, "memory.limit_in_bytes", ""));
    return limit - fmax(0, fmax(number_in(folder, "memory.stat", "anon "),
                                number_in(folder, "memory.stat", "total_rss ")));
}

/* The least of `limit` over this process's control group and those above it, in version 1 or 2. */
static double least_in_groups(const char *controller, double (*limit)(const char *folder)) {
    double least = INFINITY;
    char line[1024];
    FILE *groups = fopen("/proc/self/cgroup", "re");
    while (groups && fgets(line, sizeof line, groups)) {
        line[strcspn(line, "\n")] = '\0';
        char *names = strchr(line, ':'), *group = names ? strchr(++names, ':') : NULL;
        if (!group)
            continue;
        *group++ = '\0';
        if (*names && !strstr(names, controller))
            continue;
        for (char *slash = group + strlen(group); slash; slash = strrchr(group, '/')) {
            *slash = '\0';
            least =
                fmin(least, limit(path_join(path_join("/sys/fs/cgroup", names).text, group).text));
        }
    }
    if (groups)
        fclose(groups);
    return least;
}

double host_cpu_quota(void) {
    return least_in_groups("cpu", quota_in);
}

double host_address_room_bytes(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return INFINITY;
    return (double)limit.rlim_cur - 1024 * number_in("/proc/self", "status", "VmSize");
}

double host_free_bytes(void) {
    double bytes = fmin(1024 * number_in("/proc", "meminfo", "MemAvailable"),
                        least_in_groups("memory", room_in));
    bytes = fmin(bytes, host_address_room_bytes());
    return fmin(bytes, (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE));
}

double host_energy_joules(void) {
    double joules = NAN;
    for (int zone = 0;; zone++) {
        Short folder = short_text("/sys/class/powercap/intel-rapl:%d", zone);
        if (!path_exists(folder.text))
            return joules;
        if (file_value(path_join(folder.text, "name").text, "package").text[0])
            joules = (zone ? joules : 0) + 1e-6 * number_in(folder.text, "energy_uj", "");
    }
}
