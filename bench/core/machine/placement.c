#include "placement.h"

#include "support/files.h"
#include "threads.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static size_t page_bytes(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

bool placement_matters(void) {
    return threads_topology()->node_count > 1 && threads_are_bound();
}

/* In the kernel's words, such as "interleave:0-1"; or "" for first touch. It follows the address on
 * each line of this file, and the first line is of the program's own file. */
static ShortString memory_policy(void) {
    ShortString line = file_value("/proc/self/numa_maps", "");
    const char *start = strchr(line.text, ' '), *end = strstr(line.text, " file=");
    if (!start || start == end)
        return (ShortString){""};
    ShortString policy =
        short_string("%.*s", end ? (int)(end - start - 1) : (int)strlen(start), start + 1);
    return same(policy.text, "default") || same(policy.text, "local") ? (ShortString){""} : policy;
}

/* A cpuset may forbid the memory of a node whose CPUs it allows. */
static bool is_kept_from_own_memory(void) {
    const Topology *topology = threads_topology();
    cpu_set_t allowed = topology_list(file_value("/proc/self/status", "Mems_allowed_list").text),
              present = topology_list(file_value("/sys/devices/system/node/has_memory", "").text);
    for (const Cpu *cpu = topology->cpus; cpu < topology->cpus + topology->cpu_count; cpu++)
        if (CPU_ISSET((size_t)cpu->node, &present) && !CPU_ISSET((size_t)cpu->node, &allowed))
            return CPU_COUNT(&allowed) > 0;
    return false;
}

ShortString placement_in_words(void) {
    ShortString policy = memory_policy();
    if (policy.text[0])
        return short_string("by the memory policy %s", policy.text);
    if (is_kept_from_own_memory())
        return short_string("by the cpuset, on nodes %s",
                            file_value("/proc/self/status", "Mems_allowed_list").text);
    if (threads_topology()->node_count < 2)
        return (ShortString){"one node"};
    return placement_matters() ? (ShortString){"by the threads that read it"}
                               : (ShortString){"none, with unbound threads"};
}

void placement_reset(void *memory, size_t bytes) {
    size_t page = page_bytes(), before = (page - (uintptr_t)memory % page) % page;
    if (placement_matters() && bytes > before)
        madvise((char *)memory + before, (bytes - before) / page * page, MADV_DONTNEED);
}

void placement_spread(void *memory, size_t bytes, int threads) {
    size_t page = page_bytes();
    if (!placement_matters())
        return;
    threads_enter(threads);
#pragma omp parallel for num_threads(threads) schedule(static)
    for (size_t at = 0; at < bytes; at += page)
        ((volatile char *)memory)[at] = 0;
    threads_leave(threads);
}

static bool move_to_node(int node) {
    const Topology *topology = threads_topology();
    cpu_set_t near;
    CPU_ZERO(&near);
    for (const Cpu *cpu = topology->cpus; cpu < topology->cpus + topology->cpu_count; cpu++)
        if (cpu->node == node)
            CPU_SET((size_t)cpu->number, &near);
    return topology->node_count > 1 && CPU_COUNT(&near) > 0 &&
           sched_setaffinity(0, sizeof near, &near) == 0;
}

const char *placement_allocate_pinned(Device *gpu, size_t bytes, void **memory) {
    cpu_set_t before;
    bool moved = sched_getaffinity(0, sizeof before, &before) == 0 &&
                 move_to_node(topology_node_of_device(gpu->info.pci_id));
    const char *failure = gpu->allocate(gpu, MEMORY_PINNED, bytes, memory);
    for (size_t at = 0; at < bytes && moved && !failure; at += page_bytes())
        ((volatile char *)*memory)[at] = 0;
    if (moved)
        sched_setaffinity(0, sizeof before, &before);
    return failure;
}

/* With no nodes to move them to, move_pages only says where the pages are. */
int placement_node_of(const void *memory) {
    int node = -1;
    return syscall(SYS_move_pages, 0, 1UL, &memory, NULL, &node, 0) == 0 && node >= 0 ? node : -1;
}
