/* What the operating system says of this machine, and of this process's share of it. */
#ifndef SUPPORT_HOST_H
#define SUPPORT_HOST_H

#include "text.h"

/* "x86_64" or "aarch64". */
ShortString host_architecture(void);
ShortString host_cpu_model(void);
/* Those that the first CPU uses: "L1d 48 KiB, L2 2 MiB, L3 105 MiB". */
ShortString host_caches(void);
/* NaN if the system does not say. */
double host_numa_nodes(void);
/* The CPUs' worth of time that the control groups allow; infinite if they set no limit. */
double host_cpu_quota(void);
/* Whether a control group weighs this process's claim to the CPUs against that of others. */
bool host_has_cpu_weight(void);
/* Whether this is a scheduler's job, and others may run on the `cpus` CPUs in its affinity mask. */
bool host_is_shared_slot(int cpus);
/* What a limit on the address space leaves; infinite if there is none. */
double host_address_room_bytes(void);
/* What can be allocated without swapping or passing a limit. */
double host_free_bytes(void);

/* The processor packages' energy counters (RAPL), summed. NaN where they cannot be read. A counter
 * wraps, so a difference may come out negative. */
double host_energy_joules(void);

#endif
