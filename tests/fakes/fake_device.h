/* A device for testing the harness, and no CUDA kernel. It has memory of its own, which starts out
 * poisoned. It runs queued work only when the host waits, no more of it than the wait needs, and in
 * a seeded legal order; so a missing wait gives a wrong answer. It charges a virtual clock, so the
 * time of every mode is known in closed form.
 *
 * Its variants are the baseline CPU build's, run on its memory. It adds the workload "toy", whose
 * CPU side also only charges the clock. */
#ifndef TESTS_FAKE_DEVICE_H
#define TESTS_FAKE_DEVICE_H

#include "device.h"

typedef struct {
    double jitter;          /* of each charge, as a share */
    double drift, drift_s;  /* the speed wanders by about this share, in about this time */
    double bursts, burst_s; /* the share of the time that is disturbed; how long each burst lasts */
    double mildest, worst;  /* each burst has its own slowdown, between these factors */
} FakeNoise;

typedef struct {
    uint64_t seed;
    bool real_time; /* between two readings with nothing charged, the real time counts */
    double context_s, library_s, launch_s, copy_s, pinned_bytes_a_second, pageable_bytes_a_second;
    const char *inexact; /* what the toy's kernel says of its own accuracy */
    double first_plan_s; /* more for the first variant that is opened */
    double wait_s;       /* for the host to learn that a stream has finished */
    double gpu_s_a_work, cpu_s_a_work;
    FakeNoise noise[2];          /* by side */
    double cold_gpu_s, waking_s; /* more for a launch after a flush; for the CPU after a pause */
    size_t free_bytes;
    size_t failing_call; /* counted from 1; 0 for none */
    int major;           /* of its compute capability */
    bool gpu_is_wrong;
    const char *refusal;       /* of the toy's GPU variant, or NULL */
    const char *name, *pci_id; /* may be NULL; with an id, NVML is asked about that card */
    double port_s;             /* that a tried function's kernel takes beyond its launch */
} FakeSettings;

extern FakeSettings fake;
extern size_t fake_calls, fake_allocations, fake_managed_allocations;

/* Back to the usual settings, with nothing queued. */
void fake_reset(uint64_t seed);

/* For fake_cuda/, whose copies and kernels run at once: does the work that is queued before them.
 */
void fake_catch_up(void);
/* Likewise. Until the device next works, the host faults on its memory, as on a GPU's. */
void fake_hide_memory(void);

/* The factor by which its noise slows a side at this moment. */
double fake_slowdown(BeSide side);

/* For fake_variants.c. */
void fake_charge_cpu(double seconds);
const char *fake_launch(const char *(*run)(const BeCall *), const BeCall *call);

#endif
