#include "schedule.h"

#include "caches.h"
#include "support/memory.h"

#include <math.h>

const Chunking usual_chunking = {SLICE_BYTES, 256 << 10, CHUNK_BYTES};

_Static_assert(CHUNK_BYTES + BE_MAX_BUFFERS * LINE_BYTES <= SLOT_BYTES, "a chunk fits its slot");

/* Events: one for each slot, and then these for each slice. */
enum { UPLOADED = 2 * RING_SLOTS, COMPUTED = UPLOADED + MAX_SLICES };
_Static_assert(COMPUTED + MAX_SLICES <= DEVICE_EVENTS, "the device has enough events");

typedef struct {
    Schedule schedule;
    const BeProblem *problem;
    Mode mode;
    Chunking chunking;
    Stream up, down;
    bool has_download;
    size_t uploads, downloads, drained; /* chunks so far through the rings */
    Step arriving[RING_SLOTS];          /* downloads that are still in their slots */
} Builder;

size_t slices_for(const BeProblem *problem, Chunking chunking) {
    size_t bytes = 0;
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++)
        bytes += (problem->buffer_roles[buffer] & (BE_PER_ITEM | ROLE_KEPT)) == BE_PER_ITEM
                     ? be_buffer_bytes(problem, buffer)
                     : 0;
    size_t slices = bytes / chunking.slice_bytes;
    slices = slices <= problem->items / 2 ? slices : problem->items / 2;
    return slices < 1 ? 1 : slices > MAX_SLICES ? MAX_SLICES : slices;
}

/* Nothing overlaps the first slice's upload or the last one's download, so those two are half as
 * long as the rest, which stay long enough to fill the GPU. Where there are enough items, slices
 * start at multiples of 128, to suit tiles and wide loads. */
static size_t slice_start(size_t items, size_t index, size_t slices) {
    size_t unit = items >= 256 * slices ? 128 : 1;
    return index == 0        ? 0
           : index == slices ? items
                             : items / unit * (2 * index - 1) / (2 * slices - 2) * unit;
}

Slice slice_of(const BeProblem *problem, size_t index, size_t slices) {
    size_t first = slice_start(problem->items, index, slices);
    return (Slice){first, slice_start(problem->items, index + 1, slices) - first};
}

static void add(Builder *builder, Step step) {
    Schedule *schedule = &builder->schedule;
    Step *steps = memory_grow(schedule->steps, schedule->count, sizeof step);
    schedule->out_of_memory |= !steps;
    if (steps) {
        schedule->steps = steps;
        steps[schedule->count++] = step;
    }
}

static void add_event(Builder *builder, StepKind kind, Stream stream, int event) {
    add(builder, (Step){.kind = kind, .stream = stream, .event = event});
}

static Step as(StepKind kind, Step step) {
    step.kind = kind;
    return step;
}

static void stage_up(Builder *builder, Step chunk) {
    chunk.slot = (int)(builder->uploads % RING_SLOTS);
    if (builder->uploads++ >= RING_SLOTS)
        add_event(builder, STEP_HOST_WAIT, chunk.stream, chunk.slot);
    add(builder, as(STEP_HOST_COPY, chunk));
    add(builder, chunk);
    add_event(builder, STEP_SIGNAL, chunk.stream, chunk.slot);
}

static void drain_oldest(Builder *builder) {
    Step chunk = builder->arriving[builder->drained++ % RING_SLOTS];
    add_event(builder, STEP_HOST_WAIT, chunk.stream, chunk.slot);
    add(builder, as(STEP_HOST_COPY, chunk));
}

static void stage_down(Builder *builder, Step chunk) {
    if (builder->downloads - builder->drained == RING_SLOTS)
        drain_oldest(builder);
    size_t place = builder->downloads++ % RING_SLOTS;
    chunk.slot = RING_SLOTS + (int)place;
    builder->arriving[place] = chunk;
    add(builder, chunk);
    add_event(builder, STEP_SIGNAL, chunk.stream, chunk.slot);
}

/* In a single slice, several chunks let the host's copy and the link work side by side. Each costs
 * a fixed time, and the first overlaps nothing, so the best number grows as the bytes' root. */
static size_t chunk_bytes_for(const Builder *builder, size_t bytes) {
    double root = sqrt((double)bytes / (double)builder->chunking.min_chunk_bytes);
    size_t chunks = builder->schedule.slices > 1 ? 1 : (size_t)fmax(1, fmin(root, RING_SLOTS));
    size_t each = (bytes / chunks / LINE_BYTES + 1) * LINE_BYTES;
    return each < builder->chunking.max_chunk_bytes ? each : builder->chunking.max_chunk_bytes;
}

/* Cuts the ranges into chunks as if they lay end to end, so short ones share a slot and a
 * launch. Each lies among the slot's cache lines as it does among its buffer's. */
static void stage(Builder *builder, Step all) {
    size_t left = 0;
    for (size_t i = 0; i < all.range_count; i++)
        left += all.ranges[i].count;
    size_t chunk_bytes = chunk_bytes_for(builder, left);
    for (ByteRange *next = all.ranges; left > 0;) {
        Step chunk = {STEP_SLOT_COPY, all.stream, .direction = all.direction};
        for (size_t room = chunk_bytes; room > 0 && left > 0;) {
            ByteRange part = *next;
            part.count = part.count < room ? part.count : room;
            part.in_slot = chunk.count + (part.first - chunk.count) % LINE_BYTES;
            chunk.ranges[chunk.range_count++] = part;
            chunk.count = part.in_slot + part.count;
            room -= part.count;
            left -= part.count;
            next->first += part.count;
            next->count -= part.count;
            if (next->count == 0)
                next++;
        }
        (all.direction == COPY_UP ? stage_up : stage_down)(builder, chunk);
    }
}

/* Moves a slice's part of the per-item buffers, and with `whole` the other buffers too. */
static void move(Builder *builder, Direction direction, Slice slice, bool whole) {
    const BeProblem *problem = builder->problem;
    Step copy = {STEP_QUEUE_COPY, direction == COPY_UP ? builder->up : builder->down,
                 .direction = direction};
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++) {
        unsigned roles = problem->buffer_roles[buffer];
        size_t bytes = problem->buffer_bytes[buffer];
        bool per_item = roles & BE_PER_ITEM;
        if (!(roles & (direction == COPY_UP ? BE_IN : BE_OUT)) || (!per_item && !whole) ||
            roles & ROLE_KEPT)
            continue;
        builder->has_download |= direction == COPY_DOWN;
        copy.buffer = buffer;
        copy.first = per_item ? slice.first * bytes : 0;
        copy.count = per_item ? slice.count * bytes : bytes;
        if (mode_has(builder->mode, STAGES))
            copy.ranges[copy.range_count++] = (ByteRange){buffer, copy.first, copy.count, 0};
        else if (mode_has(builder->mode, FROM_MALLOC))
            add(builder, as(STEP_COPY, copy));
        else if (mode_has(builder->mode, PINS_HOST))
            add(builder, copy);
        else if (mode_has(builder->mode, PAGES) && direction == COPY_DOWN)
            add(builder, as(STEP_READ, copy));
    }
    stage(builder, copy);
}

static void launch(Builder *builder, Slice slice) {
    add(builder, (Step){.kind = STEP_LAUNCH, .first = slice.first, .count = slice.count});
}

static void finish(Builder *builder, Stream stream) {
    add(builder, (Step){.kind = STEP_FINISH, .stream = stream});
}

static void end_phase(Builder *builder) {
    finish(builder, STREAM_COMPUTE);
    add(builder, (Step){.kind = STEP_MARK});
}

static void build_in_one_piece(Builder *builder, bool phased) {
    Slice all = {0, builder->problem->items};
    move(builder, COPY_UP, all, true);
    if (phased)
        end_phase(builder);
    launch(builder, all);
    if (phased)
        end_phase(builder);
    else if (mode_has(builder->mode, PAGES))
        finish(builder, STREAM_COMPUTE);
    move(builder, COPY_DOWN, all, true);
}

/* A slice's download is issued after the next slice's upload and launch. Under `staged` a download
 * can hold the host up, and the GPU then already has work. */
static void build_in_slices(Builder *builder) {
    int slices = (int)builder->schedule.slices;
    for (int s = 0; s <= slices; s++) {
        if (s < slices) {
            Slice slice = slice_of(builder->problem, (size_t)s, (size_t)slices);
            move(builder, COPY_UP, slice, s == 0);
            add_event(builder, STEP_SIGNAL, STREAM_UP, UPLOADED + s);
            add_event(builder, STEP_STREAM_WAIT, STREAM_COMPUTE, UPLOADED + s);
            launch(builder, slice);
            add_event(builder, STEP_SIGNAL, STREAM_COMPUTE, COMPUTED + s);
        }
        if (s > 0) {
            add_event(builder, STEP_STREAM_WAIT, STREAM_DOWN, COMPUTED + s - 1);
            move(builder, COPY_DOWN, slice_of(builder->problem, (size_t)s - 1, (size_t)slices),
                 s == slices);
        }
    }
}

/* A signal costs a microsecond or two, so those that nothing waits for are taken out. */
static void drop_idle_signals(Schedule *schedule) {
    bool awaited[DEVICE_EVENTS] = {false};
    size_t kept = schedule->count;
    for (size_t i = schedule->count; i-- > 0;) {
        Step step = schedule->steps[i];
        if (step.kind != STEP_SIGNAL || awaited[step.event])
            schedule->steps[--kept] = step;
        if (step.kind == STEP_SIGNAL || step.kind == STEP_HOST_WAIT ||
            step.kind == STEP_STREAM_WAIT)
            awaited[step.event] = step.kind != STEP_SIGNAL;
    }
    schedule->count -= kept;
    for (size_t i = 0; i < schedule->count; i++)
        schedule->steps[i] = schedule->steps[kept + i];
}

Schedule schedule_build(const BeProblem *problem, Mode mode, size_t slices, Chunking chunking,
                        bool phased) {
    bool sliced = mode_has(mode, SLICES) && slices > 1 && !phased;
    Builder builder = {.schedule.slices = sliced ? slices : 1,
                       .problem = problem,
                       .mode = mode,
                       .chunking = chunking,
                       .up = sliced ? STREAM_UP : STREAM_COMPUTE,
                       .down = sliced ? STREAM_DOWN : STREAM_COMPUTE};
    if (sliced)
        build_in_slices(&builder);
    else
        build_in_one_piece(&builder, phased);
    while (builder.drained < builder.downloads)
        drain_oldest(&builder);
    /* A download to malloc memory has waited already. */
    bool waited = mode_has(mode, MOVES_DATA) && !mode_has(mode, PINS_HOST) && builder.has_download;
    if (!waited && !mode_has(mode, QUEUES))
        finish(&builder, builder.down);
    drop_idle_signals(&builder.schedule);
    return builder.schedule;
}

Schedule schedule_stage(size_t bytes, Direction direction) {
    Builder builder = {.schedule.slices = 1, .chunking = usual_chunking};
    stage(&builder, (Step){.stream = STREAM_COMPUTE,
                           .direction = direction,
                           .range_count = 1,
                           .ranges[0].count = bytes});
    while (builder.drained < builder.downloads)
        drain_oldest(&builder);
    drop_idle_signals(&builder.schedule);
    return builder.schedule;
}
