#include "launch.h"

#include "../device/launch.h"
#include "clocks.h"
#include "cuda.h"
#include "findings.h"
#include "lookup_tables.h"
#include "memory.h"
#include "printing.h"
#include "sampler.h"
#include "staging.h"

#include <stdio.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

static const size_t max_private_bytes = (size_t)4 << 30; /* of all threads together */

typedef struct {
    Kernel kernels[MAPPINGS][2]; /* by whether its registers are set */
    LaunchLimits limits;
    int64_t private_bytes;
    int64_t most_threads; /* that any run so far could have used; 0 before the first */
    unsigned block_threads, resident_blocks; /* the second is for blocks of that size */
} Loaded;

_Static_assert(sizeof((LaunchLimits *)NULL)->gangs == sizeof((Launch *)NULL)->gangs,
               "both hold the gangs' shapes");

static struct {
    Loaded *loaded;
    GridState *grid;
    char *private_memory;
    size_t private_bytes;
    KernelReport report;
    double finished_s;
} gpu;

static Kernel *kernel_for(Loaded *loaded, const LaunchLimits *limits) {
    return &loaded->kernels[limits->mapping][limits->registers > 0];
}

typedef struct {
    unsigned blocks, block_threads;
} Shape;

/* Its team is exact. Small blocks spread it over more multiprocessors. */
static Shape shape_of_team(unsigned team) {
    unsigned block_threads = WARP_THREADS;
    while (team % block_threads != 0)
        block_threads--;
    return (Shape){team / block_threads, block_threads};
}

/* A worker's lanes must lie in one block, and fill it if they are more than a warp. */
static unsigned block_of_lanes(const LaunchLimits *limits) {
    for (size_t nest = 0; nest < MAX_NESTS; nest++)
        if (limits->gangs[nest][1] > WARP_THREADS)
            return limits->gangs[nest][1];
    return 0;
}

static unsigned usual_block_threads(const RegionCall *call) {
    return call->region->features & REGION_HAS_BARRIER ? 256 : 128;
}

static unsigned block_threads_for(const RegionCall *call, const Loaded *loaded, uint64_t threads) {
    if (block_of_lanes(&loaded->limits))
        return block_of_lanes(&loaded->limits);
    unsigned block_threads =
        loaded->limits.block_threads ? loaded->limits.block_threads : usual_block_threads(call);
    while (block_threads > WARP_THREADS &&
           threads / block_threads < (uint64_t)be_cuda_multiprocessors())
        block_threads /= 2;
    return block_threads;
}

unsigned be_launch_larger_block(const RegionCall *call, const LaunchLimits *limits,
                                int64_t threads) {
    unsigned larger =
        2 * (limits->block_threads ? limits->block_threads : usual_block_threads(call));
    bool fits = !(call->region->features & REGION_USES_THREAD_NUMBER) && !block_of_lanes(limits) &&
                larger <= MAX_BLOCK_THREADS && threads / larger >= be_cuda_multiprocessors() &&
                be_cuda_resident_blocks(*kernel_for(&gpu.loaded[call->index], limits), larger);
    return fits ? larger : 0;
}

/* Any number of blocks is right, since a thread takes iterations until none is left. A thread for
 * each iteration is fastest, so the number follows the longest loop that the region has had. */
static Shape shape_of(const RegionCall *call, Loaded *loaded) {
    enum { MAX_WAVES = 16 };
    if (call->region->features & REGION_USES_THREAD_NUMBER)
        return shape_of_team((unsigned)call->team);
    bool has_barrier = call->region->features & REGION_HAS_BARRIER;
    uint64_t threads = loaded->most_threads > 0 ? (uint64_t)loaded->most_threads : 1 << 20;
    if (loaded->limits.max_threads > 0 && threads > loaded->limits.max_threads)
        threads = loaded->limits.max_threads;
    if (loaded->private_bytes > 0 && threads > max_private_bytes / (size_t)loaded->private_bytes)
        threads = max_private_bytes / (size_t)loaded->private_bytes + 1;

    unsigned block_threads = block_threads_for(call, loaded, threads);
    uint64_t blocks = (threads + block_threads - 1) / block_threads;
    if (block_threads != loaded->block_threads) {
        loaded->block_threads = block_threads;
        loaded->resident_blocks =
            be_cuda_resident_blocks(*kernel_for(loaded, &loaded->limits), block_threads);
    }
    uint64_t max_blocks =
        (uint64_t)loaded->resident_blocks * (has_barrier || loaded->private_bytes ? 1 : MAX_WAVES);
    if (has_barrier && max_blocks > MAX_BLOCKS)
        max_blocks = MAX_BLOCKS;
    return (Shape){(unsigned)(blocks < max_blocks ? blocks : max_blocks), block_threads};
}

static const char *load(const RegionCall *call, const LaunchLimits *limits, Kernel *kernel) {
    static char cause[200];
    char name[32];
    double start_s = be_now_s();
    if (!gpu.grid && !(gpu.grid = be_cuda_allocate(sizeof *gpu.grid)))
        be_fail("the GPU's memory is full");
    snprintf(name, sizeof name, KERNEL_NAME_FORMAT, call->index, (int)limits->mapping);
    int lead = snprintf(cause, sizeof cause, "has a kernel that the driver refuses: ");
    *kernel = be_cuda_load(name, limits->registers, cause + lead, sizeof cause - (size_t)lead);
    be_exchange->start_s += be_now_s() - start_s;
    cause[strcspn(cause, "\n")] = '\0';
    return *kernel ? NULL : cause;
}

const char *be_launch_prepare(const RegionCall *call, const LaunchLimits *limits, int64_t threads) {
    if (!gpu.loaded && !(gpu.loaded = be_map(MAX_PROGRAM_LOOPS * sizeof *gpu.loaded)))
        be_fail("out of memory");
    Loaded *loaded = &gpu.loaded[call->index];
    Kernel *kernel = kernel_for(loaded, limits);
    const char *cause = *kernel ? NULL : load(call, limits, kernel);
    if (cause)
        return cause;
    if (kernel != kernel_for(loaded, &loaded->limits))
        loaded->block_threads = 0;
    if (threads > 0)
        loaded->most_threads = threads;
    loaded->limits = *limits;
    loaded->private_bytes = (int64_t)limits->private_bytes;
    for (int64_t nest = 0; nest < call->region->nest_count; nest++)
        loaded->private_bytes += call->region->nests[nest].shared_bytes[limits->mapping];

    Shape shape = shape_of(call, loaded);
    size_t bytes = (size_t)loaded->private_bytes * shape.blocks * shape.block_threads;
    if (bytes > gpu.private_bytes) {
        be_cuda_free(gpu.private_memory, gpu.private_bytes);
        gpu.private_memory = be_cuda_allocate(bytes);
        gpu.private_bytes = gpu.private_memory ? bytes : 0;
    }
    return bytes <= gpu.private_bytes ? NULL : "needs more private memory than the GPU has";
}

/* The kernel may read a uniform only under a condition, so its address may be anything. */
static char *read_safely(char *address, size_t bytes, const GpuArrays *arrays) {
    char *value = NULL;
    if (arrays && arrays->holds(address) && arrays->holds(address + bytes - 1))
        return arrays->read(address, bytes);
    if (be_is_reachable(address) && be_is_reachable(address + bytes - 1))
        memcpy(&value, address, bytes);
    else if ((uintptr_t)address >= 1 << 16)
        process_vm_readv(getpid(), &(struct iovec){&value, bytes}, 1,
                         &(struct iovec){address, bytes}, 1, 0);
    return value;
}

/* Numbers are kept as pointers too, since most uniforms are. */
static void read_uniforms(const RegionCall *call, char **values, const GpuArrays *arrays) {
    for (int64_t i = 0; i < call->region->uniform_count; i++) {
        const Uniform *uniform = &call->region->uniforms[i];
        if (uniform->base == BASE_ARGUMENTS)
            values[i] = call->arguments;
        else if (uniform->base == BASE_GLOBAL)
            values[i] = be_globals[uniform->offset].address;
        else
            values[i] = read_safely(values[uniform->base] + uniform->offset, (size_t)uniform->bytes,
                                    arrays);
    }
}

/* When the host has fetched many pages, any array may be back there. */
static unsigned prefetch_epoch(double now_s) {
    static const double long_pause_s = 500e-6;
    enum { MANY_FAULTS = 32 };
    static unsigned epoch = 1;
    static uint64_t earlier_faults;
    if (now_s - gpu.finished_s > long_pause_s) {
        uint64_t faults = be_page_faults();
        epoch += faults - earlier_faults >= MANY_FAULTS;
        earlier_faults = faults;
    }
    return epoch;
}

/* A prefetch moves data some six times as fast as page faults do. */
static void prefetch(const RegionCall *call, char *const *values) {
    double start_s = be_now_s();
    unsigned epoch = prefetch_epoch(start_s);
    bool has_sent = false;
    for (int64_t i = 0; i < call->region->uniform_count; i++) {
        int64_t wanted = UNIFORM_IS_POINTER | UNIFORM_IS_PARAMETER;
        Extent array = (call->region->uniforms[i].flags & wanted) == wanted
                           ? be_pool_find_unsent(values[i], epoch)
                           : (Extent){NULL, 0};
        if (array.start)
            be_cuda_prefetch(array, true);
        has_sent |= array.start != NULL;
    }
    if (!has_sent)
        return;
    be_cuda_wait_for_moves();
    call->findings->prefetch_s += be_now_s() - start_s;
}

void be_launch_prefetch(const RegionCall *call) {
    char *values[MAX_UNIFORMS];
    read_uniforms(call, values, NULL);
    prefetch(call, values);
}

static _Noreturn void quit_after(WaitOutcome outcome, LoopFindings *findings) {
    int64_t stop = gpu.report.stop_reason;
    if (outcome == WAIT_TOO_LONG)
        be_note(findings, LOOP_HUNG, "had not finished on the GPU after %.3g s",
                be_exchange->kernel_limit_s);
    else if (stop == STOP_OUT_OF_MEMORY)
        be_note(findings, LOOP_UNPORTABLE,
                "allocates much more memory in some runs than in others");
    else if (stop != STOP_NONE)
        be_note(findings, LOOP_UNPORTABLE, "%s", be_stop_reasons[stop]);
    else
        be_note(findings, LOOP_FAULTED, "failed on the GPU: %s", be_cuda_error());
    be_quit();
}

static bool can_be_queued(const RegionCall *call, char *const *values, const GpuArrays *arrays) {
    const int64_t pointer = UNIFORM_IS_POINTER | UNIFORM_IS_PARAMETER;
    if (!arrays || !arrays->may_queue ||
        call->region->features & ~(REGION_HAS_LOOP | REGION_HAS_BARRIER | REGION_USES_F32))
        return false;
    for (int64_t i = 0; i < call->region->uniform_count; i++)
        if ((call->region->uniforms[i].flags & pointer) == pointer && !arrays->holds(values[i]))
            return false;
    return true;
}

void be_launch_forget_sizes(void) {
    for (int64_t i = 0; gpu.loaded && i < be_region_count; i++)
        gpu.loaded[i].most_threads = 0;
}

void be_launch(const RegionCall *call, const GpuArrays *arrays) {
    Loaded *loaded = &gpu.loaded[call->index];
    char *values[MAX_UNIFORMS];
    read_uniforms(call, values, arrays);
    if (arrays && !can_be_queued(call, values, arrays))
        prefetch(call, values);
    be_copy_lookup_tables(call->region, values);
    be_stage(call->region, values);

    Launch launch = {gpu.grid,
                     &gpu.report,
                     gpu.private_memory,
                     loaded->private_bytes,
                     .max_threads = call->max_threads,
                     .most_threads = loaded->most_threads,
                     .slice_first = arrays ? arrays->first : 0,
                     .slice_end = arrays ? arrays->end : 0};
    memcpy(launch.gangs, loaded->limits.gangs, sizeof launch.gangs);
    void *parameters[LAUNCH_WORDS + MAX_UNIFORMS + 1], **next = parameters;
    for (size_t i = 0; i < LAUNCH_WORDS; i++)
        *next++ = (char *)&launch + 8 * i;
    for (int64_t i = 0; i < call->region->uniform_count; i++)
        if (call->region->uniforms[i].flags & UNIFORM_IS_PARAMETER)
            *next++ = &values[i];
    *next = NULL;

    Shape shape = shape_of(call, loaded);
    gpu.report =
        (KernelReport){STOP_NONE, .print_room = be_print_room(call), .clocks = call->clocks};
    be_cuda_launch(*kernel_for(loaded, &loaded->limits), shape.blocks, shape.block_threads,
                   call->region->features & REGION_HAS_BARRIER, parameters);
    if (can_be_queued(call, values, arrays) && be_cuda_has_queued_all())
        return;
    be_staged_download();
    WaitOutcome outcome = be_cuda_wait(be_exchange->kernel_limit_s);
    if (outcome != WAIT_DONE)
        quit_after(outcome, call->findings);
    be_unstage();
    if (gpu.report.has_printed)
        be_print_from_room();
    bool may_be_stale = arrays && arrays->may_queue; /* a queued kernel reports there too */
    if (gpu.report.most_threads > loaded->most_threads && !may_be_stale)
        loaded->most_threads = gpu.report.most_threads;
    gpu.finished_s = be_now_s();
}
