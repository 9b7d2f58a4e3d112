#include "ceilings.h"

#include "core/machine/metadata.h"
#include "core/machine/placement.h"
#include "core/machine/threads.h"
#include "io/dtype.h"
#include "sampler.h"
#include "support/host.h"
#include "support/macros.h"
#include "support/memory.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

/* A piece is a whole number of rounds of each build's loop, and outlasts the start of a team. */
enum {
    FLOPS_A_PIECE = 384 << 12,
    FLOPS_A_PIECE_OF_TILES = 64 * FLOPS_A_PIECE,
    PIECES_A_THREAD = 24,
    READ_PIECE_BYTES = 4 << 20,
    MIN_BYTES = 4096,
    SMALL_FLOATS = 0x3C /* in every byte */
};

typedef struct {
    const Machine *machine;
    Results *results;
    Sampling sampling;
    char *host, *device;
    size_t max_bytes;
    bool with_tiles;

    /* The ceiling being measured. */
    MultiplyAdd *multiply_add;
    size_t flops_a_piece;
    int threads;
    size_t bytes;
    CeilingKernel microbenchmark;
    Direction direction;
    double amount;               /* that a call does */
    const char *(*wait)(void *); /* if calls are queued */
    size_t reads[MAX_THREADS];   /* by each thread so far */
} CeilingRun;

/* A rate is the best sample's, as disturbances only ever slow it. A latency is the median. */
static bool record(CeilingRun *run, BeSide side, const char *name, const char *unit,
                   const char *(*call)(void *), Error *error) {
    Samples samples;
    threads_enter(run->threads);
    const char *failure = sampler_run((TimedCall){.call = call, .wait = run->wait, .context = run},
                                      run->sampling, &samples);
    threads_leave(run->threads);
    if (failure)
        return FAIL(error, EXIT_FAILED, "measuring the %s ceiling: %s", name, failure);
    double min_s = INFINITY;
    for (size_t i = 0; i < samples.count; i++)
        min_s = fmin(min_s, samples.seconds[i]);
    Ceiling ceiling = {side, "", (size_t)run->threads, run->bytes, 0, ""};
    ceiling.value = same(unit, "s") ? samples_median(samples).value : round(run->amount / min_s);
    APPEND(ceiling.name, "%s", name);
    APPEND(ceiling.unit, "%s", unit);
    return ceiling.value == 0 || results_add(run->results, TABLE_CEILINGS, &ceiling, error);
}

/* The schedule is dynamic, so that one slow core does not lower the ceiling of all. */
static const char *cpu_multiply_add(void *context) {
    CeilingRun *run = context;
    int pieces = PIECES_A_THREAD * run->threads;
#pragma omp parallel for num_threads(run->threads) schedule(dynamic)
    for (int piece = 0; piece < pieces; piece++)
        run->multiply_add(run->flops_a_piece);
    run->amount = (double)run->flops_a_piece * pieces;
    return NULL;
}

/* Each thread rereads its own share, which therefore stays in its caches if it fits. */
static const char *cpu_read(void *context) {
    CeilingRun *run = context;
    size_t threads = (size_t)run->threads, share = run->bytes / threads / 512 * 512;
    size_t ranges = (share - 1) / READ_PIECE_BYTES + 1, range = share / ranges / 512 * 512;
    size_t passes = READ_PIECE_BYTES / range, pieces = threads * (ranges > 4 ? ranges : 4);
#pragma omp parallel for num_threads(run->threads) schedule(dynamic)
    for (size_t piece = 0; piece < pieces; piece++) {
        size_t thread = (size_t)omp_get_thread_num();
        const char *data = run->host + thread * share + run->reads[thread]++ % ranges * range;
        run->machine->build->ceilings[0]->read(data, range, passes);
    }
    run->amount = (double)(pieces * passes * range);
    return NULL;
}

static bool measure_cpu_read(CeilingRun *run, Error *error) {
    if (placement_matters()) {
        placement_reset(run->host, run->bytes);
        placement_spread(run->host, run->bytes, run->threads);
        memory_fill(run->host, SMALL_FLOATS, run->bytes);
    }
    return record(run, BE_CPU, "read", "B/s", cpu_read, error);
}

static bool measure_cpu(CeilingRun *run, int threads, Error *error) {
    run->threads = threads;
    run->bytes = 0;
    run->flops_a_piece = FLOPS_A_PIECE_OF_TILES;
    FOR_EACH_DTYPE (type, run->with_tiles ? BE_BF16 | BE_F16 | BE_I8 : 0) {
        run->multiply_add = run->machine->build->ceilings[0]->with_tiles(type->dtype);
        if (run->multiply_add &&
            !record(run, BE_CPU, type->name, "flop/s", cpu_multiply_add, error))
            return false;
    }
    run->flops_a_piece = FLOPS_A_PIECE;
    for (int width = 1; width >= 0; width--) {
        run->multiply_add = run->machine->build->ceilings[width]->multiply_add;
        if (!record(run, BE_CPU, width ? "f64" : "f32", "flop/s", cpu_multiply_add, error))
            return false;
    }
    for (run->bytes = MIN_BYTES; run->bytes <= run->max_bytes; run->bytes *= 4)
        if (run->bytes >= (size_t)threads * 4 * MIN_BYTES && !measure_cpu_read(run, error))
            return false;
    return true;
}

static const char *gpu_wait(void *context) {
    Device *gpu = ((CeilingRun *)context)->machine->gpu;
    return gpu->finish(gpu, STREAM_COMPUTE);
}

static const char *gpu_microbenchmark(void *context) {
    CeilingRun *run = context;
    Device *gpu = run->machine->gpu;
    RETURN_IF_FAILED(
        gpu->microbenchmark(gpu, run->microbenchmark, run->device, run->bytes, &run->amount));
    return run->wait ? NULL : gpu_wait(run);
}

static const char *gpu_copy(void *context) {
    CeilingRun *run = context;
    Device *gpu = run->machine->gpu;
    Direction direction = run->direction;
    char *other = direction == COPY_WITHIN ? run->device + run->max_bytes : run->host;
    bool up = direction == COPY_UP;
    RETURN_IF_FAILED(
        gpu->copy(gpu, up ? run->device : other, up ? other : run->device, run->bytes, direction));
    run->amount = (double)run->bytes * (direction == COPY_WITHIN ? 2 : 1);
    return gpu->finish(gpu, STREAM_COMPUTE);
}

/* Data of up to a few times the cache's size is partly found there again. */
static bool measure_gpu_cache(CeilingRun *run, Error *error) {
    size_t cache_bytes = run->machine->gpu->info.cache_bytes;
    run->microbenchmark = CEILING_READ;
    for (run->bytes = 1 << 20; run->bytes <= 16 * cache_bytes && run->bytes <= 2 * run->max_bytes;
         run->bytes *= 2)
        if (run->bytes >= cache_bytes / 8 &&
            !record(run, BE_GPU, "read-cached", "B/s", gpu_microbenchmark, error))
            return false;
    return true;
}

static bool measure_launch(CeilingRun *run, Error *error) {
    run->microbenchmark = CEILING_EMPTY;
    run->bytes = 0;
    return record(run, BE_GPU, "launch", "s", gpu_microbenchmark, error);
}

/* Rates are those of queued launches, which no wait holds up. */
static bool measure_gpu_alone(CeilingRun *run, Error *error) {
    static const struct {
        CeilingKernel microbenchmark;
        const char *name, *unit;
    } microbenchmarks[] = {{CEILING_F32, "f32", "flop/s"},
                           {CEILING_F64, "f64", "flop/s"},
                           {CEILING_F64_MATRIX, "f64-matrix", "flop/s"},
                           {CEILING_READ, "read", "B/s"}};
    run->wait = gpu_wait;
    for (size_t i = 0; i < COUNT_OF(microbenchmarks); i++) {
        run->microbenchmark = microbenchmarks[i].microbenchmark;
        run->bytes = microbenchmarks[i].microbenchmark == CEILING_READ ? 2 * run->max_bytes : 0;
        if (!record(run, BE_GPU, microbenchmarks[i].name, microbenchmarks[i].unit,
                    gpu_microbenchmark, error))
            return false;
    }
    if (!measure_gpu_cache(run, error))
        return false;
    run->wait = NULL;
    run->direction = COPY_WITHIN;
    run->bytes = run->max_bytes;
    return record(run, BE_GPU, "copy", "B/s", gpu_copy, error);
}

static bool measure_link(CeilingRun *run, const char *memory, size_t min_bytes, size_t max_bytes,
                         Error *error) {
    for (run->direction = COPY_UP; run->direction <= COPY_DOWN; run->direction++) {
        ShortString name = short_string("%s-%s", run->direction == COPY_UP ? "up" : "down", memory);
        for (run->bytes = min_bytes; run->bytes <= max_bytes; run->bytes *= 4)
            if (!record(run, BE_GPU, name.text, "B/s", gpu_copy, error))
                return false;
    }
    return true;
}

static bool measure_gpu(CeilingRun *run, bool again, Error *error) {
    Device *gpu = run->machine->gpu;
    size_t free_bytes = 0;
    void *device = NULL;
    const char *failure = gpu->free_bytes(gpu, &free_bytes);
    while (run->max_bytes > free_bytes / 4 && run->max_bytes > MIN_BYTES)
        run->max_bytes /= 4;
    if (!failure)
        failure = gpu->allocate(gpu, MEMORY_DEVICE, 2 * run->max_bytes, &device);
    if (failure)
        return FAIL(error, EXIT_FAILED, "measuring the GPU's ceilings: %s", failure);
    run->device = device;
    run->threads = 0;
    size_t link_bytes = run->max_bytes / 4 + MIN_BYTES;
    failure = gpu->fill(gpu, device, 1, 2 * run->max_bytes);
    bool measured = (!failure || FAIL(error, EXIT_FAILED, "%s", failure)) &&
                    (again || (measure_gpu_alone(run, error) &&
                               measure_link(run, "pageable", MIN_BYTES, link_bytes / 4, error))) &&
                    measure_launch(run, error);
    if (measured && !gpu->pin(gpu, run->host, link_bytes)) {
        measured = measure_link(run, "pinned", again ? run->max_bytes / 4 : MIN_BYTES, link_bytes,
                                error) &&
                   metadata_add_link(run->results, error);
        gpu->unpin(gpu, run->host);
    }
    gpu->release(gpu, MEMORY_DEVICE, device);
    return measured;
}

bool ceilings_measure(const Machine *machine, CeilingEffort effort, bool again, Results *results,
                      Error *error) {
    size_t max_bytes = effort.max_bytes;
    if (max_bytes == 0)
        return true;
    while ((double)max_bytes > host_free_bytes() / 4 && max_bytes > PARALLEL_BYTES)
        max_bytes /= 4;
    CeilingRun run = {.machine = machine,
                      .results = results,
                      .max_bytes = max_bytes,
                      .with_tiles = effort.with_tiles};
    run.sampling = (Sampling){effort.each_s / 8, effort.each_s / 4, effort.each_s, 4};
    run.host = memory_allocate(max_bytes);
    if (!run.host)
        return FAIL_MEMORY(error);
    memory_fill(run.host, SMALL_FLOATS, max_bytes);
    bool measured = measure_cpu(&run, 1, error) &&
                    (machine->threads == 1 || measure_cpu(&run, machine->threads, error)) &&
                    (!machine_has_gpu(machine) || measure_gpu(&run, again, error));
    free(run.host);
    return measured;
}
