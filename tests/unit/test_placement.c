/* The first and only program of the emulated machine in test_sockets.py. That has two nodes, with
 * CPUs 0 and 2 in the first. */
#include "core/machine/placement.h"
#include "core/machine/threads.h"
#include "expect.h"
#include "fakes/fake_device.h"
#include "setting_up.h"

#include <linux/mempolicy.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { THREADS = 4 };

/* The middle of each thread's share lies on the node where that thread runs. */
static const char *look_at_shares(const BeCall *call) {
    int misplaced = 0, on_second = 0;
#pragma omp parallel for num_threads(THREADS) schedule(static) reduction(+ : misplaced, on_second)
    for (size_t thread = 0; thread < THREADS; thread++) {
        int node = sched_getcpu() % 2;
        on_second += node;
        for (size_t buffer = 0; buffer < 2; buffer++) {
            size_t share = be_buffer_bytes(call->problem, buffer) / THREADS;
            misplaced += placement_node_of((char *)call->buffers[buffer] + thread * share +
                                           share / 2) != node;
        }
    }
    return misplaced == 0 && on_second == THREADS / 2 ? NULL : "a share is on the other node";
}

static void data_lies_by_its_readers(const Machine *machine) {
    ProblemData problem_data;
    open_problem_data(&problem_data, machine, "dot", "size=2^22", NULL);
    BeCall call = {.problem = &problem_data.instance.problem};
    instance_buffers(&problem_data.instance, problem_data.instance.host, 0, call.buffers);
    threads_enter(THREADS);
    EXPECT(look_at_shares(&call) == NULL);
    threads_leave(THREADS);
    problem_data_close(&problem_data);
}

/* As `numactl --interleave=all` sets it. */
static void a_policy_is_recorded(void) {
    const unsigned long both_nodes = 3;
    need(syscall(SYS_set_mempolicy, MPOL_INTERLEAVE, &both_nodes, 8 * sizeof both_nodes) == 0);
    EXPECT(same(placement_in_words().text, "by the memory policy interleave:0-1"));
    need(syscall(SYS_set_mempolicy, MPOL_DEFAULT, NULL, 0) == 0);
    EXPECT(same(placement_in_words().text, "by the threads that read it"));
}

/* A bridge that every emulated PC has stands for the GPU, on whichever node the test says. */
static void slots_lie_by_the_gpu(int node) {
    FILE *file = fopen("/sys/bus/pci/devices/0000:00:00.0/numa_node", "we");
    need(file && fprintf(file, "%d\n", node) > 0 && fclose(file) == 0);
    Machine machine;
    MachineChoices choices = {.blas = "none"};
    fake.pci_id = "0000:00:00.0";
    need(machine_open_cpu(&machine, &choices, &error) &&
         machine_open_gpu(&machine, &choices, &error));
    for (size_t slot = 0; slot < (size_t)2 * RING_SLOTS; slot++)
        EXPECT(placement_node_of(machine.slots + slot * SLOT_BYTES) == node);
    EXPECT(machine.threads == THREADS && same(threads_places(false).text, "0 2 1 3"));
    data_lies_by_its_readers(&machine);
    a_policy_is_recorded();
    machine_close(&machine);
}

int main(void) {
    if (getpid() != 1)
        return SKIPPED;
    need(mount("proc", "/proc", "proc", 0, NULL) == 0 &&
         mount("sys", "/sys", "sysfs", 0, NULL) == 0);
    fake_reset(1);
    slots_lie_by_the_gpu(1);
    slots_lie_by_the_gpu(0);
    puts(conclude() == 0 ? "placement holds" : "placement fails");
    fflush(stdout);
    sleep(1); /* for the console, as the machine ends with this program */
    return 0;
}
