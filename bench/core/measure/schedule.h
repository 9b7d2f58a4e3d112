/* The GPU modes, as data. A pure function turns a mode and a problem into steps, and one loop (in
 * play.c) plays them. */
#ifndef MEASURE_SCHEDULE_H
#define MEASURE_SCHEDULE_H

#include "core/machine/machine.h"
#include "job.h"

typedef enum {
    STEP_COPY,       /* plain cudaMemcpy between the host's buffer and the device's */
    STEP_QUEUE_COPY, /* the same, queued in `stream` */
    STEP_HOST_COPY,  /* of a chunk, between the host's buffers and `slot` */
    STEP_SLOT_COPY,  /* of a chunk, between `slot` and the device's buffers, queued in `stream` */
    STEP_LAUNCH,     /* of the items from `first` */
    STEP_SIGNAL,
    STEP_STREAM_WAIT,
    STEP_HOST_WAIT,
    STEP_FINISH,
    STEP_READ, /* the host reads managed memory */
    STEP_MARK, /* the end of a phase */
} StepKind;

/* Bytes of a buffer, and where in their slot they lie. */
typedef struct {
    size_t buffer, first, count, in_slot;
} ByteRange;

typedef struct {
    StepKind kind;
    Stream stream;
    Direction direction;
    int slot, event;
    size_t buffer;
    size_t first, count; /* bytes of the buffer; or for a launch, items */
    size_t range_count;  /* A chunk is these, and `count` is the bytes of its slot that it uses. */
    ByteRange ranges[BE_MAX_BUFFERS];
} Step;

typedef struct {
    Step *steps;
    size_t count, slices;
    bool out_of_memory; /* memory ran out while building it */
} Schedule;

/* A slot also holds the gaps between its ranges. */
enum { CHUNK_BYTES = SLOT_BYTES - 4096 };

/* How finely to cut. */
typedef struct {
    size_t slice_bytes;                      /* the least data that is worth a slice */
    size_t min_chunk_bytes, max_chunk_bytes; /* of a staged copy; at most CHUNK_BYTES */
} Chunking;
extern const Chunking usual_chunking;

typedef struct {
    size_t first, count;
} Slice;

size_t slices_for(const BeProblem *problem, Chunking chunking);
Slice slice_of(const BeProblem *problem, size_t index, size_t slices);

/* `phased` is for timing the phases: one slice, and a wait and a mark after the upload and after
 * the compute. Free the steps afterwards. */
Schedule schedule_build(const BeProblem *problem, Mode mode, size_t slices, Chunking chunking,
                        bool phased);
/* One staged copy of buffer 0, in the compute stream. An upload may still be under way after it. */
Schedule schedule_stage(size_t bytes, Direction direction);

#endif
