/* Keys that are nearly in order already, either way round, need next to no sorting.
 *
 * 1. Each thread takes a stretch. Whenever a key is below the last one kept, both are set aside as
 *    strays, since either may be the one at fault. What is kept is in order.
 * 2. The same goes on across the stretches' ends, and the few strays are sorted.
 * 3. Each thread merges its kept keys with the strays that fall among them. */
#include "sort.h"

enum { SAMPLES = 64, MAX_UNORDERED_SAMPLES = 6, ONE_STRAY_IN = 8, MAX_STRETCHES = 256 };

/* Of its keys, [kept_first, kept_end) are in order, and the rest are strays. */
typedef struct {
    size_t first, kept_first, kept_end, end;
    size_t strays_before; /* those of earlier stretches; after sorting, those that go before it */
    size_t kept_before;
} Stretch;

typedef struct {
    Coding coding;
    size_t count, stretch_count;
    Key *keys, *strays;
    Stretch stretches[MAX_STRETCHES + 1];
} Job;

/* encode(), for one key. */
static inline Key rank_of(Coding coding, Key raw) {
    return (Key)((KeyBits)(raw ^ coding.sign_flip ^ (raw < 0 ? coding.magnitude_flip : 0)) -
                 coding.rotation);
}

/* Looks at neighbours, and at keys far apart. Random keys fail within a dozen samples. */
static bool looks_ordered(const Key *raw, ptrdiff_t step, size_t count, Coding coding) {
    ptrdiff_t spacing = (ptrdiff_t)((count - 2) / SAMPLES) * step;
    size_t unordered = 0;
    for (size_t i = 0; i < SAMPLES && unordered <= MAX_UNORDERED_SAMPLES; i++, raw += spacing)
        unordered += rank_of(coding, raw[0]) > rank_of(coding, raw[step]) ||
                     rank_of(coding, raw[0]) > rank_of(coding, raw[spacing]);
    return unordered <= MAX_UNORDERED_SAMPLES;
}

static void sift(const Job *job, const Key *raw, ptrdiff_t step, Stretch *stretch) {
    const Coding coding = job->coding;
    Key *const first = job->keys + stretch->first;
    Key *kept = first, *strays = job->keys + stretch->end, last = ~KEY_MAX;
    for (size_t i = stretch->first, end = stretch->end; i < end; i++) {
        Key key = raw[(ptrdiff_t)i * step], rank = rank_of(coding, key);
        if (__builtin_expect(rank >= last, 1)) {
            *kept++ = key;
            last = rank;
            continue;
        }
        Key other = *--kept;
        *--strays = other;
        *--strays = key;
        last = kept > first ? rank_of(coding, kept[-1]) : ~KEY_MAX;
    }
    stretch->kept_end = (size_t)(kept - job->keys);
}

static size_t kept_in(const Stretch *stretch) {
    return stretch->kept_end - stretch->kept_first;
}

/* Returns how many strays there are in all. */
static size_t join_stretches(Job *job) {
    Stretch *stretches = job->stretches, *end = stretches + job->stretch_count;
    for (Stretch *next = stretches + 1; next < end; next++) {
        for (Stretch *last = next - 1;
             kept_in(next) > 0 && (last > stretches || kept_in(last) > 0);) {
            if (kept_in(last) == 0) {
                last--;
                continue;
            }
            if (rank_of(job->coding, job->keys[last->kept_end - 1]) <=
                rank_of(job->coding, job->keys[next->kept_first]))
                break;
            last->kept_end--;
            next->kept_first++;
        }
    }
    for (Stretch *stretch = stretches; stretch < end; stretch++) {
        stretch[1].kept_before = stretch->kept_before + kept_in(stretch);
        stretch[1].strays_before = stretch->end - stretch[1].kept_before;
    }
    return end->strays_before;
}

static void gather_strays(const Job *job, const Stretch *stretch, Key *to) {
    size_t front = stretch->kept_first - stretch->first;
    memcpy(to + stretch->strays_before, job->keys + stretch->first, front * sizeof(Key));
    memcpy(to + stretch->strays_before + front, job->keys + stretch->kept_end,
           (stretch->end - stretch->kept_end) * sizeof(Key));
}

/* A stretch takes the strays from its first kept key on. */
static void share_out_strays(Job *job) {
    for (Stretch *stretch = job->stretches + job->stretch_count - 1; stretch > job->stretches;
         stretch--) {
        size_t low = kept_in(stretch) > 0 ? 0 : stretch[1].strays_before,
               high = stretch[1].strays_before;
        while (low < high) {
            size_t middle = (low + high) / 2;
            if (rank_of(job->coding, job->strays[middle]) <
                rank_of(job->coding, job->keys[stretch->kept_first]))
                low = middle + 1;
            else
                high = middle;
        }
        stretch->strays_before = low;
    }
}

static void merge(const Job *job, const Stretch *stretch, Key *sorted) {
    const Coding coding = job->coding;
    const Key *kept = job->keys + stretch->kept_first, *end = job->keys + stretch->kept_end;
    Key *out = sorted + stretch->kept_before + stretch->strays_before;
    for (size_t i = stretch->strays_before; i < stretch[1].strays_before; i++) {
        Key stray = job->strays[i], rank = rank_of(coding, stray);
        while (kept < end && rank_of(coding, *kept) < rank)
            *out++ = *kept++;
        *out++ = stray;
    }
    memcpy(out, kept, (size_t)(end - kept) * sizeof(Key));
}

static size_t stray_room(size_t count) {
    return round_up(count / ONE_STRAY_IN, 64);
}

/* The sample sort's needs do not grow quite steadily with the count, so it gets some to spare. */
size_t sort_nearly_scratch_bytes(size_t count, int threads) {
    return (round_up(count, 64) + stray_room(count)) * sizeof(Key) +
           sort_sample_scratch_bytes(stray_room(count), threads) * 5 / 4;
}

static void sort_strays(Job *job, Key *strays, size_t count, int threads) {
    Key *rest = job->strays + stray_room(job->count);
    size_t rest_bytes =
        sort_nearly_scratch_bytes(job->count, threads) - (size_t)(rest - job->keys) * sizeof(Key);
    if (count >= 8192 && sort_sample_scratch_bytes(count, threads) <= rest_bytes) {
        sort_sample(strays, job->strays, count, &job->coding, threads, rest);
    } else if (count > 0) {
        sort_encode(strays, strays, count, &job->coding);
        sort_quick(strays, job->strays, job->strays, count, &job->coding);
    }
}

bool sort_nearly(const Key *raw, Key *sorted, size_t count, const Coding *coding, int threads,
                 void *scratch) {
    ptrdiff_t step = looks_ordered(raw, 1, count, *coding) ? 1 : -1;
    raw += step < 0 ? count - 1 : 0;
    if (step < 0 && !looks_ordered(raw, step, count, *coding))
        return false;
    Job job = {*coding,
               count,
               smaller((size_t)threads, MAX_STRETCHES),
               scratch,
               (Key *)scratch + round_up(count, 64),
               {{0}}};
#pragma omp parallel for num_threads(threads)
    for (size_t s = 0; s < job.stretch_count; s++) {
        Range share = share_of(count, 16, s, job.stretch_count);
        job.stretches[s] = (Stretch){
            .first = share.first, .kept_first = share.first, .end = share.first + share.count};
        sift(&job, raw, step, &job.stretches[s]);
    }
    size_t strays = join_stretches(&job);
    if (strays > stray_room(count))
        return false;
#pragma omp parallel for num_threads(threads)
    for (size_t s = 0; s < job.stretch_count; s++)
        gather_strays(&job, &job.stretches[s], sorted);
    sort_strays(&job, sorted, strays, threads);
    share_out_strays(&job);
#pragma omp parallel for num_threads(threads)
    for (size_t s = 0; s < job.stretch_count; s++)
        merge(&job, &job.stretches[s], sorted);
    return true;
}
