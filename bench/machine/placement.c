#include "placement.h"

#include "support/error.h"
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

const char *placement_in_words(void) {
    if (threads_topology()->node_count < 2)
        return "one node";
    return placement_matters() ? "by the threads that read it" : "none, with unbound threads";
}

void placement_forget(void *memory, size_t bytes) {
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
