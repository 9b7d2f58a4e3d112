#include "port.h"

#include "calls.h"
#include "commands/try/program/runtime/cuda.h"
#include "commands/try/program/runtime/launch.h"
#include "data.h"
#include "watcher.h"

enum { CACHED_READS = 256 };

static struct {
    Problem *problem;
    const LoopFindings *findings;
    uint64_t paged;
    bool has_run;
    long ported;
    void *buffers[LOOP_MAX_ARRAYS]; /* each array in the harness's memory, */
    void *const *pooled;            /* and in the pool */
    GpuArrays on_gpu;
    struct {
        const char *address;
        size_t bytes;
        char *value;
    } reads[CACHED_READS];
} port;

uint64_t port_paged_arrays(const LoopFindings *findings) {
    for (int64_t i = 0; i < be_region_count; i++)
        if (findings[i].outcome != LOOP_FINE && findings[i].runs > 0)
            return ALL_PAGED;
    return be_tried_host_may_touch;
}

static bool is_paged(size_t a) {
    return port.paged >> a % 64 & 1;
}

static const Array *array_holding(const void *address) {
    for (size_t a = 0; a < loop_program.array_count; a++)
        if (!is_paged(a) &&
            extent_holds((Extent){port.buffers[a], port.problem->arrays[a].bytes}, address))
            return &port.problem->arrays[a];
    return NULL;
}

static bool is_in_an_array(const void *address) {
    return array_holding(address) != NULL;
}

/* The host hands a kernel such values as `weights[0]`. An input's are the same in every call. */
static char *read_from_gpu(const char *address, size_t bytes) {
    size_t slot = (uintptr_t)address / 4 % CACHED_READS;
    if (port.reads[slot].address != address || port.reads[slot].bytes != bytes) {
        port.reads[slot].value = NULL;
        be_cuda_download(&port.reads[slot].value, address, bytes);
        be_cuda_wait_for_moves();
        port.reads[slot].address = array_holding(address)->roles == BE_IN ? address : NULL;
        port.reads[slot].bytes = bytes;
    }
    return port.reads[slot].value;
}

static void run_region(const RegionCall *call) {
    const LoopFindings *findings = &port.findings[call->index];
    if (findings->outcome != LOOP_FINE ||
        (port.ported != ALL_LOOPS && port.ported != call->index)) {
        if (port.paged != ALL_PAGED)
            call_abandon(refuse("%s: the loop ran only in some calls, and %s",
                                region_place((size_t)call->index), findings->reason));
        be_run_on_cpu(call);
        return;
    }
    const char *cause = be_launch_prepare(call, &findings->limits, 0);
    if (cause)
        call_abandon(refuse("%s: the loop %s", region_place((size_t)call->index), cause));
    be_launch(call, &port.on_gpu);
}

const char *port_open(Problem *problem, const LoopFindings *findings) {
    if (port.findings != findings)
        be_launch_forget_sizes();
    memset(&port, 0, sizeof port);
    port.problem = problem;
    port.findings = findings;
    port.paged = port_paged_arrays(findings);
    port.ported = ALL_LOOPS;
    port.on_gpu = (GpuArrays){is_in_an_array, read_from_gpu, .may_queue = false};
    if (port.paged && !(port.pooled = regions_arrays(problem)))
        return "there is too little memory for a managed copy of the arrays";
    return data_prepare(problem, build_of(WAY_OFFLOAD));
}

static Extent pooled_array(size_t a) {
    return (Extent){port.pooled[a], port.problem->arrays[a].bytes};
}

/* Pages that the last call left on the host go up first, or the copy would cross the link. What no
 * call changes is copied once, as a port by hand would have it on both sides. */
static void copy_inputs(void) {
    for (size_t a = 0; a < loop_program.array_count; a++) {
        unsigned roles = port.problem->arrays[a].roles;
        if (!is_paged(a) || (roles == BE_IN && port.has_run))
            continue;
        be_cuda_prefetch(pooled_array(a), true);
        if (roles & BE_IN)
            be_cuda_copy(port.pooled[a], port.buffers[a], port.problem->arrays[a].bytes);
    }
    be_cuda_wait_for_moves();
}

static void copy_outputs(void) {
    for (size_t a = 0; a < loop_program.array_count; a++)
        if (is_paged(a) && port.problem->arrays[a].roles & BE_OUT)
            be_cuda_copy(port.buffers[a], port.pooled[a], port.problem->arrays[a].bytes);
    be_cuda_wait_for_moves();
}

/* The first call waits for each kernel, and so learns how many threads that can use. */
const char *port_run(const BeCall *call) {
    Problem *problem = port.problem;
    void *arrays[LOOP_MAX_ARRAYS];
    bool is_slice = call->count < call->problem->items;
    problem_find_in_buffers(problem, call->buffers, call->scratch, port.buffers);
    for (size_t a = 0; a < loop_program.array_count; a++)
        arrays[a] = is_paged(a) ? port.pooled[a] : port.buffers[a];
    port.on_gpu.first = is_slice ? (int64_t)call->first : 0;
    port.on_gpu.end = is_slice ? (int64_t)(call->first + call->count) : 0;
    port.on_gpu.may_queue = port.has_run;
    be_cuda_use_stream(call->stream);
    const char *cause = port.paged ? call_guarded(copy_inputs) : NULL;
    if (!cause)
        cause = regions_call(problem, run_region, arrays, problem->result);
    if (!cause && port.paged)
        cause = call_guarded(copy_outputs);
    be_cuda_use_stream(NULL);
    port.has_run = true;
    return cause;
}

static void fetch_outputs(void) {
    for (size_t a = 0; a < loop_program.array_count; a++)
        if (port.problem->arrays[a].roles & BE_OUT)
            be_cuda_prefetch(pooled_array(a), false);
    be_cuda_wait_for_moves();
}

const char *port_run_one_loop(size_t loop, void *const *arrays) {
    port.paged = ALL_PAGED;
    port.ported = (long)loop;
    port.pooled = arrays;
    RETURN_IF_FAILED(regions_call(port.problem, run_region, arrays, port.problem->result));
    return call_guarded(fetch_outputs);
}
