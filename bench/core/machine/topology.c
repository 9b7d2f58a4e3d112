#include "topology.h"

#include "support/files.h"
#include "support/macros.h"

#include <ctype.h>
#include <stdlib.h>

cpu_set_t topology_list(const char *text) {
    cpu_set_t set;
    CPU_ZERO(&set);
    for (char *at = (char *)text; isdigit((unsigned char)*at); at += *at == ',') {
        size_t first = strtoul(at, &at, 10), last = *at == '-' ? strtoul(at + 1, &at, 10) : first;
        for (size_t i = first; i <= last && i < CPU_SETSIZE; i++)
            CPU_SET(i, &set);
    }
    return set;
}

/* Files of this kind can be longer than a ShortString. */
static cpu_set_t set_in(const char *path) {
    char *text = NULL;
    size_t bytes = 0;
    cpu_set_t set = topology_list(file_read(path, 1 << 16, &text, &bytes, &(Error){0}) ? text : "");
    free(text);
    return set;
}

static int number_in(ShortString path, int otherwise) {
    ShortString value = file_value(path.text, "");
    return value.text[0] ? (int)strtol(value.text, NULL, 10) : otherwise;
}

static void find_nodes(Topology *topology) {
    cpu_set_t nodes = set_in("/sys/devices/system/node/online");
    for (size_t node = 0; node < CPU_SETSIZE; node++) {
        if (!CPU_ISSET(node, &nodes))
            continue;
        cpu_set_t members =
            set_in(short_string("/sys/devices/system/node/node%zu/cpulist", node).text);
        for (Cpu *cpu = topology->cpus; cpu < topology->cpus + topology->cpu_count; cpu++)
            if (CPU_ISSET((size_t)cpu->number, &members))
                cpu->node = (int)node;
    }
}

static int compare_cpus(const void *left, const void *right) {
    const Cpu *a = left, *b = right;
    return FIRST_ORDER(ORDER(a->node, b->node), ORDER(a->socket, b->socket),
                       ORDER(a->core, b->core), ORDER(a->number, b->number));
}

void topology_read(Topology *topology, const cpu_set_t *allowed) {
    topology->cpu_count = topology->core_count = topology->node_count = 0;
    for (int number = 0; number < CPU_SETSIZE; number++) {
        ShortString folder = short_string("/sys/devices/system/cpu/cpu%d/topology", number);
        if (CPU_ISSET((size_t)number, allowed))
            topology->cpus[topology->cpu_count++] = (Cpu){
                .number = number,
                .socket = number_in(short_string("%s/physical_package_id", folder.text), 0),
                .core = number_in(short_string("%s/thread_siblings_list", folder.text), number)};
    }
    find_nodes(topology);
    qsort(topology->cpus, (size_t)topology->cpu_count, sizeof(Cpu), compare_cpus);
    for (int i = 0; i < topology->cpu_count; i++) {
        Cpu *cpu = &topology->cpus[i];
        cpu->sibling = i > 0 && cpu->core == cpu[-1].core ? cpu[-1].sibling + 1 : 0;
        topology->core_count += cpu->sibling == 0;
        topology->node_count += i == 0 || cpu->node != cpu[-1].node;
    }
}

/* Picks `wanted` of `total` items at even distances, as Bresenham's algorithm does: 3 of 8 are
 * those at 0, 3 and 6. */
static bool is_picked(int index, int wanted, int total) {
    return index * wanted % total < wanted;
}

/* A CPU's rank is its `sibling`. All CPUs of rank 0 are used before any of rank 1, and so on. */
void topology_spread(const Topology *topology, int count, const Cpu **cpus) {
    int present[CPU_SETSIZE] = {0}, wanted[CPU_SETSIZE] = {0}, seen[CPU_SETSIZE] = {0};
    for (int i = 0; i < topology->cpu_count; i++)
        present[topology->cpus[i].sibling]++;
    for (int rank = 0; rank < CPU_SETSIZE; rank++) {
        wanted[rank] = count < present[rank] ? count : present[rank];
        count -= wanted[rank];
    }
    for (int i = 0; i < topology->cpu_count; i++) {
        int rank = topology->cpus[i].sibling;
        if (is_picked(seen[rank], wanted[rank], present[rank]))
            *cpus++ = &topology->cpus[i];
        seen[rank]++;
    }
}

int topology_node_of_device(const char *pci_id) {
    ShortString path = short_string("/sys/bus/pci/devices/%s/numa_node", pci_id);
    for (char *at = path.text; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return number_in(path, -1);
}
