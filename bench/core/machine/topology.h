/* Where the CPUs lie: in which memory node, socket and core. */
#ifndef MACHINE_TOPOLOGY_H
#define MACHINE_TOPOLOGY_H

#include <sched.h>

typedef struct {
    int number, node, socket;
    int core;    /* the number of its core's first CPU */
    int sibling; /* 0 for the first allowed CPU of its core, 1 for the second... */
} Cpu;

typedef struct {
    Cpu cpus[CPU_SETSIZE]; /* sorted by node, socket and core */
    int cpu_count, core_count, node_count;
} Topology;

/* Of the allowed CPUs. Where the system does not say, each is a core in node 0. */
void topology_read(Topology *topology, const cpu_set_t *allowed);
/* Gives each of `count` threads a CPU of its own: whole cores before their siblings, spread evenly,
 * and in order. So each node gets one block of the threads, and so of a static loop. */
void topology_spread(const Topology *topology, int count, const Cpu **cpus);
/* The NUMA node that a PCI device is attached to, or -1. */
int topology_node_of_device(const char *pci_id);
/* Reads a list of CPUs or nodes, such as 0-3,8,10-11. */
cpu_set_t topology_list(const char *text);

#endif
