#include "ceilings.h"

#include "core/machine/metadata.h"
#include "core/machine/placement.h"
#include "core/machine/threads.h"
#include "sampler.h"
#include "support/host.h"
#include "support/macros.h"
#include "support/memory.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

/* A whole number of rounds for every build's loop, and long beside starting a team. */
enum {
    FLOPS_A_PIECE = 384 << 12,
    PIECES_A_THREAD = 24,
    READ_PIECE_BYTES = 4 << 20,
    LEAST_BYTES = 4096,
    SMALL_FLOATS = 0x3C /* in every byte */
};

typedef struct {
    const Machine *machine;
    Results *results;
    Sampling sampling;
    char *host, *device;
    size_t most_bytes;

    /* The present probe. */
    const CpuCeilingLoops *loops;
    int threads;
    size_t bytes;
    CeilingKernel microbenchmark;
    Direction direction;
    double amount;               /* that a call does */
    const char *(*wait)(void *); /* if calls are queued */
    size_t reads[MAX_THREADS];   /* by each thread so far */
} Probing;

/* A rate is the best sample's, as disturbances only ever slow it. A latency is the median. */
static bool record(Probing *probing, BeSide side, const char *name, const char *unit,
                   const char *(*call)(void *), Error *error) {
    Samples samples;
    threads_enter(probing->threads);
    const char *failure =
        sampler_run((TimedCall){.call = call, .wait = probing->wait, .context = probing},
                    probing->sampling, &samples);
    threads_leave(probing->threads);
    if (failure)
        return FAIL(error, EXIT_FAILED, "measuring the %s ceiling: %s", name, failure);
    double least_s = INFINITY;
    for (size_t i = 0; i < samples.count; i++)
        least_s = fmin(least_s, samples.seconds[i]);
    Ceiling ceiling = {side, "", (size_t)probing->threads, probing->bytes, 0, ""};
    ceiling.value =
        same(unit, "s") ? samples_median(samples).value : round(probing->amount / least_s);
    APPEND(ceiling.name, "%s", name);
    APPEND(ceiling.unit, "%s", unit);
    return ceiling.value == 0 || results_add(probing->results, TABLE_CEILINGS, &ceiling, error);
}

/* In pieces, dealt out as threads come free: a ceiling is what all cores do together, and not
 * what the slowest one allows. */
static const char *cpu_multiply_add(void *context) {
    Probing *probing = context;
    int pieces = PIECES_A_THREAD * probing->threads;
#pragma omp parallel for num_threads(probing->threads) schedule(dynamic)
    for (int piece = 0; piece < pieces; piece++)
        probing->loops->multiply_add(FLOPS_A_PIECE);
    probing->amount = (double)FLOPS_A_PIECE * pieces;
    return NULL;
}

/* Each thread goes round and round its own share, which so stays in its caches if it fits them. Any
 * thread that comes free reads one more piece, so that the slowest does not hold up the rest. */
static const char *cpu_read(void *context) {
    Probing *probing = context;
    size_t threads = (size_t)probing->threads, share = probing->bytes / threads / 512 * 512;
    size_t stretches = (share - 1) / READ_PIECE_BYTES + 1, stretch = share / stretches / 512 * 512;
    size_t passes = READ_PIECE_BYTES / stretch, pieces = threads * (stretches > 4 ? stretches : 4);
#pragma omp parallel for num_threads(probing->threads) schedule(dynamic)
    for (size_t piece = 0; piece < pieces; piece++) {
        size_t thread = (size_t)omp_get_thread_num();
        const char *data =
            probing->host + thread * share + probing->reads[thread]++ % stretches * stretch;
        for (size_t pass = 0; pass < passes; pass++)
            probing->loops->read(data, stretch);
    }
    probing->amount = (double)(pieces * passes * stretch);
    return NULL;
}

static bool measure_cpu_read(Probing *probing, Error *error) {
    if (placement_matters()) {
        placement_reset(probing->host, probing->bytes);
        placement_spread(probing->host, probing->bytes, probing->threads);
        memory_fill(probing->host, SMALL_FLOATS, probing->bytes);
    }
    return record(probing, BE_CPU, "read", "B/s", cpu_read, error);
}

static bool measure_cpu(Probing *probing, int threads, Error *error) {
    probing->threads = threads;
    probing->bytes = 0;
    for (int width = 1; width >= 0; width--) {
        probing->loops = probing->machine->build->ceilings[width];
        if (!record(probing, BE_CPU, width ? "f64" : "f32", "flop/s", cpu_multiply_add, error))
            return false;
    }
    for (probing->bytes = LEAST_BYTES; probing->bytes <= probing->most_bytes; probing->bytes *= 4)
        if (probing->bytes >= (size_t)threads * 4 * LEAST_BYTES &&
            !measure_cpu_read(probing, error))
            return false;
    return true;
}

static const char *gpu_wait(void *context) {
    Device *gpu = ((Probing *)context)->machine->gpu;
    return gpu->finish(gpu, STREAM_COMPUTE);
}

static const char *gpu_probe(void *context) {
    Probing *probing = context;
    Device *gpu = probing->machine->gpu;
    RETURN_IF_FAILED(gpu->microbenchmark(gpu, probing->microbenchmark, probing->device,
                                         probing->bytes, &probing->amount));
    return probing->wait ? NULL : gpu_wait(probing);
}

static const char *gpu_copy(void *context) {
    Probing *probing = context;
    Device *gpu = probing->machine->gpu;
    Direction direction = probing->direction;
    char *other = direction == COPY_WITHIN ? probing->device + probing->most_bytes : probing->host;
    bool up = direction == COPY_UP;
    RETURN_IF_FAILED(gpu->copy(gpu, up ? probing->device : other, up ? other : probing->device,
                               probing->bytes, direction));
    probing->amount = (double)probing->bytes * (direction == COPY_WITHIN ? 2 : 1);
    return gpu->finish(gpu, STREAM_COMPUTE);
}

/* Data of up to a few times the cache's size is partly found there again. */
static bool measure_gpu_cache(Probing *probing, Error *error) {
    size_t cache_bytes = probing->machine->gpu->info.cache_bytes;
    probing->microbenchmark = CEILING_READ;
    for (probing->bytes = 1 << 20;
         probing->bytes <= 16 * cache_bytes && probing->bytes <= 2 * probing->most_bytes;
         probing->bytes *= 2)
        if (probing->bytes >= cache_bytes / 8 &&
            !record(probing, BE_GPU, "read-cached", "B/s", gpu_probe, error))
            return false;
    return true;
}

/* Rates are those of queued launches, which no wait holds up. */
static bool measure_gpu_alone(Probing *probing, Error *error) {
    static const struct {
        CeilingKernel microbenchmark;
        const char *name, *unit;
    } probes[] = {{CEILING_F32, "f32", "flop/s"},
                  {CEILING_F64, "f64", "flop/s"},
                  {CEILING_F64_MATRIX, "f64-matrix", "flop/s"},
                  {CEILING_EMPTY, "launch", "s"},
                  {CEILING_READ, "read", "B/s"}};
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        probing->microbenchmark = probes[i].microbenchmark;
        probing->wait = probes[i].microbenchmark == CEILING_EMPTY ? NULL : gpu_wait;
        probing->bytes = probes[i].microbenchmark == CEILING_READ ? 2 * probing->most_bytes : 0;
        if (!record(probing, BE_GPU, probes[i].name, probes[i].unit, gpu_probe, error))
            return false;
    }
    if (!measure_gpu_cache(probing, error))
        return false;
    probing->wait = NULL;
    probing->direction = COPY_WITHIN;
    probing->bytes = probing->most_bytes;
    return record(probing, BE_GPU, "copy", "B/s", gpu_copy, error);
}

static bool measure_link(Probing *probing, const char *memory, size_t least_bytes,
                         size_t most_bytes, Error *error) {
    for (probing->direction = COPY_UP; probing->direction <= COPY_DOWN; probing->direction++) {
        ShortString name =
            short_string("%s-%s", probing->direction == COPY_UP ? "up" : "down", memory);
        for (probing->bytes = least_bytes; probing->bytes <= most_bytes; probing->bytes *= 4)
            if (!record(probing, BE_GPU, name.text, "B/s", gpu_copy, error))
                return false;
    }
    return true;
}

static bool measure_gpu(Probing *probing, bool again, Error *error) {
    Device *gpu = probing->machine->gpu;
    size_t free_bytes = 0;
    void *device = NULL;
    const char *failure = gpu->free_bytes(gpu, &free_bytes);
    while (probing->most_bytes > free_bytes / 4 && probing->most_bytes > LEAST_BYTES)
        probing->most_bytes /= 4;
    if (!failure)
        failure = gpu->allocate(gpu, MEMORY_DEVICE, 2 * probing->most_bytes, &device);
    if (failure)
        return FAIL(error, EXIT_FAILED, "measuring the GPU's ceilings: %s", failure);
    probing->device = device;
    probing->threads = 0;
    size_t link_bytes = probing->most_bytes / 4 + LEAST_BYTES;
    failure = gpu->fill(gpu, device, 1, 2 * probing->most_bytes);
    bool measured =
        (!failure || FAIL(error, EXIT_FAILED, "%s", failure)) &&
        (again || (measure_gpu_alone(probing, error) &&
                   measure_link(probing, "pageable", LEAST_BYTES, link_bytes / 4, error)));
    if (measured && !gpu->pin(gpu, probing->host, link_bytes)) {
        measured = measure_link(probing, "pinned", again ? probing->most_bytes / 4 : LEAST_BYTES,
                                link_bytes, error) &&
                   metadata_add_link(probing->results, error);
        gpu->unpin(gpu, probing->host);
    }
    gpu->release(gpu, MEMORY_DEVICE, device);
    return measured;
}

bool ceilings_measure(const Machine *machine, CeilingEffort effort, bool again, Results *results,
                      Error *error) {
    size_t most_bytes = effort.most_bytes;
    if (most_bytes == 0)
        return true;
    while ((double)most_bytes > host_free_bytes() / 4 && most_bytes > PARALLEL_BYTES)
        most_bytes /= 4;
    Probing probing = {.machine = machine, .results = results, .most_bytes = most_bytes};
    probing.sampling = (Sampling){effort.each_s / 8, effort.each_s / 4, effort.each_s, 4};
    probing.host = memory_allocate(most_bytes);
    if (!probing.host)
        return FAIL_MEMORY(error);
    memory_fill(probing.host, SMALL_FLOATS, most_bytes);
    bool measured = measure_cpu(&probing, 1, error) &&
                    (machine->threads == 1 || measure_cpu(&probing, machine->threads, error)) &&
                    (!machine_has_gpu(machine) || measure_gpu(&probing, again, error));
    free(probing.host);
    return measured;
}
