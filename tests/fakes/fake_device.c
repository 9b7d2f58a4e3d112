#include "fake_device.h"

#include "support/clock.h"
#include "support/error.h"
#include "support/random.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { QUEUE_LENGTH = 1024, MAX_PINNED = 8, MAX_HIDDEN = 8 };

typedef struct {
    enum { COPY, KERNEL, WAIT } kind;
    void *to;
    const void *from;
    size_t bytes;
    const char *(*run)(const BeCall *);
    BeCall call;
    Stream other;    /* WAIT: until this stream... */
    size_t progress; /* ...has done this many operations */
} Queued;

typedef struct {
    Queued operations[QUEUE_LENGTH];
    size_t queued, done;
    double free_at_s;
} Queue;

typedef struct {
    Stream stream;
    size_t progress;
    double at_s;
} Event;

FakeSettings fake;
size_t fake_calls, fake_allocations, fake_managed_allocations;

static Queue queues[STREAM_COUNT];
static Event events[DEVICE_EVENTS];
static struct {
    const char *start;
    size_t bytes;
} pinned[MAX_PINNED];
static struct {
    void *start;
    size_t bytes;
} on_device[MAX_HIDDEN];
static bool is_hidden;
static double now_s, reset_at_s, drifts[2], drifted_at_s[2];
static uint64_t draws;
static bool paused, flushed;

void fake_reset(uint64_t seed) {
    fake = (FakeSettings){.seed = seed,
                          .launch_s = 100e-6,
                          .copy_s = 50e-6,
                          .pinned_bytes_a_second = 50e6,
                          .pageable_bytes_a_second = 16e6,
                          .gpu_s_a_work = 20e-9,
                          .cpu_s_a_work = 1e-6,
                          .noise = {{.drift_s = 1}, {.drift_s = 1}},
                          .major = 9,
                          .free_bytes = (size_t)1 << 30};
    fake_calls = fake_managed_allocations = draws = 0;
    reset_at_s = now_s;
    paused = flushed = false;
    for (Queue *queue = queues; queue < queues + STREAM_COUNT; queue++)
        queue->done = queue->queued;
    drifts[BE_CPU] = drifts[BE_GPU] = 0;
    drifted_at_s[BE_CPU] = drifted_at_s[BE_GPU] = -INFINITY;
}

double clock_now_s(void) {
    static double read_at_s, real_at_s, uncharged_s;
    struct timespec real = {0, 0};
    if (fake.real_time)
        clock_gettime(CLOCK_MONOTONIC, &real);
    double real_s = (double)real.tv_sec + 1e-9 * (double)real.tv_nsec;
    uncharged_s += now_s == read_at_s && real_at_s > 0 ? real_s - real_at_s : 0;
    read_at_s = now_s;
    real_at_s = real_s;
    return now_s + uncharged_s;
}

/* Two independent normal deviates, by Marsaglia's polar method. */
static void draw_normals(double *first, double *second) {
    double x = 0, y = 0, square = 0;
    while (square == 0 || square >= 1) {
        x = 2 * random_fraction(fake.seed, draws++) - 1;
        y = 2 * random_fraction(fake.seed, draws++) - 1;
        square = x * x + y * y;
    }
    double scale = sqrt(-2 * log(square) / square);
    *first = x * scale;
    *second = y * scale;
}

static double burst_slowdown(BeSide side) {
    const FakeNoise *noise = &fake.noise[side];
    if (noise->bursts == 0)
        return 1;
    uint64_t burst = 2 * (uint64_t)((now_s - reset_at_s) / noise->burst_s) + side;
    double severity = random_fraction(~fake.seed, burst) / noise->bursts;
    return severity < 1 ? noise->mildest * pow(noise->worst / noise->mildest, severity) : 1;
}

/* The drift is an Ornstein-Uhlenbeck process. */
double fake_slowdown(BeSide side) {
    const FakeNoise *noise = &fake.noise[side];
    if (noise->jitter == 0 && noise->drift == 0)
        return burst_slowdown(side);
    double wander = 0, jitter = 0;
    draw_normals(&wander, &jitter);
    double memory = exp((drifted_at_s[side] - now_s) / noise->drift_s);
    drifts[side] = memory * drifts[side] + sqrt(1 - memory * memory) * noise->drift * wander;
    drifted_at_s[side] = now_s;
    return burst_slowdown(side) * exp(drifts[side] + noise->jitter * jitter);
}

void clock_spin(double seconds) {
    now_s += seconds;
    paused = true;
}

void fake_charge_cpu(double seconds) {
    now_s += seconds * fake_slowdown(BE_CPU) + (paused ? fake.waking_s : 0);
    paused = false;
}

static const char *next_call(void) {
    return ++fake_calls == fake.failing_call ? "an injected fault" : NULL;
}

static Event end_of(Stream stream) {
    return (Event){stream, queues[stream].queued, queues[stream].free_at_s};
}

static void set_hidden(bool hides) {
    for (size_t i = 0; i < MAX_HIDDEN && hides != is_hidden; i++)
        if (on_device[i].start)
            mprotect(on_device[i].start, on_device[i].bytes,
                     hides ? PROT_NONE : PROT_READ | PROT_WRITE);
    is_hidden = hides;
}

void fake_hide_memory(void) {
    set_hidden(true);
}

static void note_on_device(const void *old, void *start, size_t bytes) {
    set_hidden(false);
    for (size_t i = 0; i < MAX_HIDDEN; i++) {
        if (on_device[i].start == old) {
            on_device[i].start = start;
            on_device[i].bytes = bytes;
            return;
        }
    }
}

static void run_until(Stream stream, size_t progress);

/* Does a stream's next operation. */
static void advance(Stream stream) {
    Queued operation = queues[stream].operations[queues[stream].done % QUEUE_LENGTH];
    set_hidden(false);
    if (operation.kind == WAIT)
        run_until(operation.other, operation.progress);
    else if (operation.kind == COPY)
        memcpy(operation.to, operation.from, operation.bytes);
    else if (operation.run(&operation.call))
        abort();
    queues[stream].done++;
}

static void run_until(Stream stream, size_t progress) {
    while (queues[stream].done < progress)
        advance(stream);
}

/* Now and then another stream gets ahead first, as it legally may. */
static const char *wait_for(Event event) {
    Stream other = (Stream)(random_bits(fake.seed, draws++) % STREAM_COUNT);
    if (random_bits(fake.seed, draws++) % 2)
        run_until(other, queues[other].queued);
    run_until(event.stream, event.progress);
    now_s = fmax(now_s, event.at_s);
    return next_call();
}

static const char *enqueue(Stream stream, Queued operation, double seconds) {
    Queue *queue = &queues[stream];
    const char *failure =
        queue->queued - queue->done == QUEUE_LENGTH ? "the queue is full" : next_call();
    if (!failure) {
        queue->operations[queue->queued++ % QUEUE_LENGTH] = operation;
        queue->free_at_s = fmax(queue->free_at_s, now_s) + seconds * fake_slowdown(BE_GPU);
    }
    return failure;
}

const char *fake_launch(const char *(*run)(const BeCall *), const BeCall *call) {
    double work = call->problem->work * (double)call->count / (double)call->problem->items;
    double seconds = fake.launch_s + work * fake.gpu_s_a_work + (flushed ? fake.cold_gpu_s : 0);
    paused = flushed = false;
    return enqueue(STREAM_COMPUTE, (Queued){.kind = KERNEL, .run = run, .call = *call}, seconds);
}

void fake_catch_up(void) {
    set_hidden(false);
    run_until(STREAM_COMPUTE, queues[STREAM_COMPUTE].queued);
    now_s = fmax(now_s, queues[STREAM_COMPUTE].free_at_s) + fake.launch_s + fake.port_s;
}

void device_preload_cublas(void) {}

/* The second is never usable. */
int device_count(void) {
    return 2;
}

void device_list_properties(int index, DeviceLister *list, void *context) {
    (void)index;
    list(context, "warp_size", "32");
}

static const char *device_free_bytes(Device *device, size_t *bytes) {
    (void)device;
    *bytes = fake.free_bytes;
    return next_call();
}

static void note_pinned(const void *old, const void *start, size_t bytes) {
    for (size_t i = 0; i < MAX_PINNED; i++) {
        if (pinned[i].start == old) {
            pinned[i].start = start;
            pinned[i].bytes = bytes;
            return;
        }
    }
    abort();
}

static bool is_pinned(const void *memory, size_t bytes) {
    for (size_t i = 0; i < MAX_PINNED; i++)
        if ((uintptr_t)memory >= (uintptr_t)pinned[i].start &&
            (uintptr_t)memory + bytes <= (uintptr_t)pinned[i].start + pinned[i].bytes)
            return true;
    return false;
}

static const char *device_allocate(Device *device, MemoryKind kind, size_t bytes, void **memory) {
    (void)device;
    const char *failure =
        kind == MEMORY_DEVICE && bytes > fake.free_bytes ? "out of memory" : next_call();
    if (failure)
        return failure;
    size_t unit = kind == MEMORY_DEVICE ? (size_t)sysconf(_SC_PAGESIZE) : 256;
    size_t rounded = (bytes / unit + 1) * unit;
    *memory = aligned_alloc(unit, rounded);
    if (!*memory)
        return "out of memory";
    if (kind == MEMORY_DEVICE)
        note_on_device(NULL, *memory, rounded);
    if (kind == MEMORY_PINNED)
        note_pinned(NULL, *memory, bytes);
    else
        memset(*memory, 0xEE, bytes);
    fake_allocations++;
    fake_managed_allocations += kind == MEMORY_MANAGED;
    return NULL;
}

/* As with CUDA, releasing memory first waits for all work. */
static void drain(void) {
    for (Stream stream = 0; stream < STREAM_COUNT; stream++)
        run_until(stream, queues[stream].queued);
}

static void device_release(Device *device, MemoryKind kind, void *memory) {
    (void)device;
    drain();
    if (kind == MEMORY_PINNED)
        note_pinned(memory, NULL, 0);
    note_on_device(memory, NULL, 0);
    fake_allocations -= memory != NULL;
    free(memory);
}

static const char *device_pin(Device *device, void *memory, size_t bytes) {
    (void)device;
    const char *failure = next_call();
    if (!failure)
        note_pinned(NULL, memory, bytes);
    return failure;
}

static void device_unpin(Device *device, void *memory) {
    (void)device;
    drain();
    note_pinned(memory, NULL, 0);
}

static const char *device_prefetch_to_host(Device *device, void *managed, size_t bytes) {
    (void)device;
    (void)managed, (void)bytes;
    return wait_for(end_of(STREAM_COMPUTE));
}

static const char *device_fill(Device *device, void *memory, int byte, size_t bytes) {
    (void)device;
    const char *failure = wait_for(end_of(STREAM_COMPUTE));
    set_hidden(false);
    memset(memory, byte, bytes);
    return failure;
}

static const char *device_flush_cache(Device *device) {
    (void)device;
    flushed = true;
    return wait_for(end_of(STREAM_COMPUTE));
}

static const char *enqueue_copy(Stream stream, void *to, const void *from, size_t bytes,
                                bool fast) {
    return enqueue(stream, (Queued){.kind = COPY, .to = to, .from = from, .bytes = bytes},
                   fake.copy_s + (double)bytes / (fast ? fake.pinned_bytes_a_second
                                                       : fake.pageable_bytes_a_second));
}

static const char *device_copy(Device *device, void *to, const void *from, size_t bytes,
                               Direction direction) {
    (void)device;
    const char *failure = enqueue_copy(STREAM_COMPUTE, to, from, bytes,
                                       is_pinned(direction == COPY_UP ? from : to, bytes));
    return failure ? failure : wait_for(end_of(STREAM_COMPUTE));
}

static const char *device_queue_copy(Device *device, Stream stream, void *to, const void *from,
                                     size_t bytes, Direction direction) {
    (void)device;
    if (!is_pinned(direction == COPY_UP ? from : to, bytes))
        return "a queued copy needs pinned memory";
    return enqueue_copy(stream, to, from, bytes, true);
}

static const char *device_queue_pieces(Device *device, Stream stream, const Piece *pieces,
                                       size_t count) {
    for (const Piece *piece = pieces; piece < pieces + count; piece++)
        RETURN_IF_FAILED(device_queue_copy(device, stream, piece->to, piece->from, piece->bytes,
                                           is_pinned(piece->from, 1) ? COPY_UP : COPY_DOWN));
    return NULL;
}

static const char *device_signal(Device *device, Stream stream, int event) {
    (void)device;
    events[event] = end_of(stream);
    return next_call();
}

static const char *device_stream_wait_event(Device *device, Stream stream, int event) {
    (void)device;
    queues[stream].free_at_s = fmax(queues[stream].free_at_s, events[event].at_s);
    return enqueue(
        stream,
        (Queued){.kind = WAIT, .other = events[event].stream, .progress = events[event].progress},
        0);
}

static const char *device_host_wait_event(Device *device, int event) {
    (void)device;
    return wait_for(events[event]);
}

static const char *device_finish(Device *device, Stream stream) {
    (void)device;
    const char *failure = wait_for(end_of(stream));
    now_s += fake.wait_s;
    return failure;
}

static const char *device_finish_all(Device *device) {
    (void)device;
    const char *failure = NULL;
    for (Stream stream = 0; stream < STREAM_COUNT && !failure; stream++)
        failure = wait_for(end_of(stream));
    return failure;
}

static const char *device_microbenchmark(Device *device, CeilingKernel microbenchmark, void *memory,
                                         size_t bytes, double *amount) {
    (void)device;
    *amount = microbenchmark == CEILING_READ ? (double)bytes : 1e6;
    return enqueue(STREAM_COMPUTE, (Queued){.kind = COPY, .to = memory, .from = &fake},
                   fake.launch_s);
}

static const char *start_library(Device *device, Library library) {
    (void)device, (void)library;
    now_s += fake.library_s;
    return next_call();
}

static void device_close(Device *device) {
    (void)device;
}

const char *device_open(int index, DeviceInfo *info, Device **device) {
    static Device only;
    *info = (DeviceInfo){.name = "fake",
                         .major = fake.major,
                         .memory_bytes = fake.free_bytes,
                         .has_managed_paging = true,
                         .simulated = true};
    if (fake.name)
        snprintf(info->name, sizeof info->name, "%s", fake.name);
    if (fake.pci_id) {
        snprintf(info->pci_id, sizeof info->pci_id, "%s", fake.pci_id);
        setenv("FAKE_STARTED", "1", 1); /* for an imitation of NVML to see */
    }
    now_s += fake.context_s;
    RETURN_IF_FAILED(index == 0 ? next_call() : "the GPU is busy");
    only = (Device){.close = device_close,
                    .start_library = start_library,
                    .free_bytes = device_free_bytes,
                    .allocate = device_allocate,
                    .release = device_release,
                    .pin = device_pin,
                    .unpin = device_unpin,
                    .prefetch_to_host = device_prefetch_to_host,
                    .fill = device_fill,
                    .flush_cache = device_flush_cache,
                    .copy = device_copy,
                    .queue_copy = device_queue_copy,
                    .queue_pieces = device_queue_pieces,
                    .signal = device_signal,
                    .stream_wait_event = device_stream_wait_event,
                    .host_wait_event = device_host_wait_event,
                    .finish = device_finish,
                    .finish_all = device_finish_all,
                    .microbenchmark = device_microbenchmark,
                    .info = *info,
                    .streams = {&queues[STREAM_COMPUTE], &queues[STREAM_UP], &queues[STREAM_DOWN]}};
    *device = &only;
    return NULL;
}
