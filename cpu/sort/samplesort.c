/* A parallel sort that crosses main memory only twice.
 *
 * 1. A sorted sample gives splitters that cut the range of keys into buckets of similar size.
 * 2. Threads take the input in blocks that fit their cache, and group each block by bucket.
 * 3. Threads take whole buckets: each is gathered from all blocks and quicksorted in the cache. */
#include "sort.h"

#include <omp.h>

enum {
    CACHED_KEYS = (256 << 10) / sizeof(Key), /* two buffers of this many fit an L2 cache */
    MAX_BUCKETS = 1024,
    SAMPLES_PER_BUCKET = 16,
    LINE_KEYS = 64 / sizeof(Key),
};

typedef struct {
    size_t count, buckets, blocks, block_keys, spare_keys;
    const Coding *coding;
    Key *sorted;
    Key *grouped;     /* [count]: each block, grouped by bucket */
    Key *spares;      /* [threads x spare_keys] */
    Key *splitters;   /* [buckets]: bucket b > 0 starts at splitters[b] */
    uint32_t *starts; /* [blocks x (buckets + 1)]: where each bucket starts in each block */
    size_t *places;   /* [buckets + 1]: where each bucket starts in the result */
} Job;

static Job job_for(size_t count, size_t threads) {
    Job job = {.count = count, .buckets = 2};
    while (job.buckets < MAX_BUCKETS &&
           (job.buckets < 4 * threads || job.buckets * CACHED_KEYS < count))
        job.buckets *= 2;
    job.block_keys = smaller(CACHED_KEYS, round_up(divide_up(count, threads), LINE_KEYS));
    job.blocks = divide_up(count, job.block_keys);
    job.spare_keys = round_up(
        job.block_keys + 2 * (count / job.buckets + job.buckets * SAMPLES_PER_BUCKET), LINE_KEYS);
    return job;
}

static void divide_scratch(Job *job, size_t threads, void *scratch) {
    job->grouped = scratch;
    job->spares = job->grouped + round_up(job->count, LINE_KEYS);
    job->splitters = job->spares + threads * job->spare_keys;
    job->places = (size_t *)(job->splitters + job->buckets);
    job->starts = (uint32_t *)(job->places + job->buckets + 1);
}

size_t sort_sample_scratch_bytes(size_t count, int threads) {
    Job job = job_for(count, (size_t)threads);
    size_t keys = round_up(count, LINE_KEYS) + (size_t)threads * job.spare_keys + job.buckets;
    return keys * sizeof(Key) +
           (job.buckets + 1) * (sizeof(size_t) + job.blocks * sizeof(uint32_t));
}

/* A value that repeats among the splitters is followed by that value + 1, which gives it a bucket
 * of its own that needs no sorting. */
static void choose_splitters(const Job *job, const Key *raw) {
    size_t samples = job->buckets * SAMPLES_PER_BUCKET;
    Key *sample = job->spares;
    for (size_t i = 0; i < samples; i++) {
        uint64_t scattered = (i + 1) * UINT64_C(0x9E3779B97F4A7C15) >> 8;
        sample[i] = raw[scattered % job->count];
    }
    sort_encode(sample, sample, samples, job->coding);
    sort_quick(sample, sample + samples, sample, samples, &(Coding){0, 0, 0});
    for (size_t bucket = 0; bucket < job->buckets; bucket++) {
        Key key = sample[bucket * SAMPLES_PER_BUCKET];
        bool repeats = bucket > 1 && key == sample[(bucket - 1) * SAMPLES_PER_BUCKET];
        job->splitters[bucket] = repeats && key < KEY_MAX ? key + 1 : key;
    }
}

/* Groups keys[at...] into `buckets`, halving those at each level and changing buffer. */
static void group(const Job *job, Key *keys, Key *other, Range at, Range buckets,
                  uint32_t *starts) {
    if (buckets.count == 1) {
        starts[buckets.first] = (uint32_t)at.first;
        return;
    }
    size_t half = buckets.count / 2, middle = buckets.first + half;
    size_t lows =
        sort_partition(keys + at.first, other + at.first, at.count, job->splitters[middle]);
    group(job, other, keys, (Range){at.first, lows}, (Range){buckets.first, half}, starts);
    group(job, other, keys, (Range){at.first + lows, at.count - lows}, (Range){middle, half},
          starts);
}

static void group_block(const Job *job, const Key *raw, size_t block, Key *spare) {
    size_t first = block * job->block_keys, count = smaller(job->block_keys, job->count - first);
    uint32_t *starts = job->starts + block * (job->buckets + 1);
    /* Start in the buffer from which the last level lands in `grouped`. */
    bool odd_levels = __builtin_ctzll(job->buckets) % 2;
    Key *keys = odd_levels ? spare : job->grouped + first;
    Key *other = odd_levels ? job->grouped + first : spare;
    sort_encode(raw + first, keys, count, job->coding);
    group(job, keys, other, (Range){0, count}, (Range){0, job->buckets}, starts);
    starts[job->buckets] = (uint32_t)count;
}

static void place_buckets(const Job *job, Range buckets) {
    size_t *places = job->places + buckets.first;
    memset(places, 0, buckets.count * sizeof *places);
    for (size_t block = 0; block < job->blocks; block++)
        for (size_t i = 0; i < buckets.count; i++)
            places[i] += job->starts[block * (job->buckets + 1) + buckets.first + i];
}

static void gather(const Job *job, size_t bucket, Key *to) {
    const size_t ahead = 2, row = job->buckets + 1;
    const uint32_t *starts = job->starts + bucket;
    for (size_t block = 0; block < job->blocks; block++, starts += row) {
        const Key *keys = job->grouped + block * job->block_keys;
        if (block + ahead < job->blocks) { /* pieces are too short for the hardware to foresee */
            const uint32_t *next = starts + ahead * row;
            size_t end = smaller(next[1], next[0] + 32 * (size_t)LINE_KEYS);
            for (size_t i = next[0]; i < end; i += LINE_KEYS)
                __builtin_prefetch(keys + ahead * job->block_keys + i, 0, 2);
        }
        memcpy(to, keys + starts[0], (starts[1] - starts[0]) * sizeof(Key));
        to += starts[1] - starts[0];
    }
}

static size_t bucket_keys(const Job *job, size_t bucket) {
    return job->places[bucket + 1] - job->places[bucket];
}

static bool holds_one_value(const Job *job, size_t bucket) {
    return bucket > 0 && bucket + 1 < job->buckets &&
           (KeyBits)job->splitters[bucket + 1] - (KeyBits)job->splitters[bucket] == 1;
}

/* A bucket too large for the thread's spare is only gathered; finish_large sorts it. */
static void sort_bucket(const Job *job, size_t bucket, Key *spare) {
    size_t count = bucket_keys(job, bucket);
    Key *sorted = job->sorted + job->places[bucket];
    if (count == 0 || holds_one_value(job, bucket))
        return;
    gather(job, bucket, sorted);
    if (count <= job->spare_keys)
        sort_quick(sorted, spare, sorted, count, job->coding);
}

/* Once all buckets are gathered, `grouped` is free to serve as their spare. */
static void finish_large(const Job *job, size_t thread, size_t threads) {
    for (size_t bucket = 0, turn = 0; bucket < job->buckets; bucket++) {
        size_t count = bucket_keys(job, bucket), place = job->places[bucket];
        Key *sorted = job->sorted + place;
        if (holds_one_value(job, bucket)) {
            Range mine =
                share_of(count, 64 * (size_t)LINE_KEYS, (thread + bucket) % threads, threads);
            sort_fill(sorted + mine.first, mine.count, job->splitters[bucket], job->coding);
        } else if (count > job->spare_keys && turn++ % threads == thread) {
            sort_quick(sorted, job->grouped + place, sorted, count, job->coding);
        }
    }
}

void sort_sample(const Key *raw, Key *sorted, size_t count, const Coding *coding, int threads,
                 void *scratch) {
    Job job = job_for(count, (size_t)threads);
    job.coding = coding;
    job.sorted = sorted;
    divide_scratch(&job, (size_t)threads, scratch);
    choose_splitters(&job, raw);
#pragma omp parallel num_threads(threads)
    {
        size_t thread = (size_t)omp_get_thread_num(), team = team_size();
        Key *spare = job.spares + thread * job.spare_keys;
#pragma omp for schedule(dynamic)
        for (size_t block = 0; block < job.blocks; block++)
            group_block(&job, raw, block, spare);
        place_buckets(&job, share_of(job.buckets + 1, LINE_KEYS, thread, team));
#pragma omp barrier
#pragma omp for schedule(dynamic)
        for (size_t bucket = 0; bucket < job.buckets; bucket++)
            sort_bucket(&job, bucket, spare);
        finish_large(&job, thread, team);
    }
}
