#include "on_cpu.h"

#include <omp.h>

/* A sum of floats stays accurate over this many terms. The pieces' sums are added in double. */
enum {
    SUMMED_ITERATIONS = 1 << 14,
    PIECES_A_THREAD = 16,
    ENOUGH_A_THREAD = 4,
    LINE_BYTES = 64,
    POSTED_POINTERS = 16,
    POSTED_BYTES = 128
};

typedef struct {
    LoopBody *body;
    const LoopLaunch *launch;
    Team team;
    size_t level;                         /* of the loop that is shared out */
    int64_t longest_piece;                /* in its iterations */
    int64_t *next;                        /* of them, that nobody has taken */
    LoopTotal (*totals)[LOOP_MAX_TOTALS]; /* of each thread */
} Sharing;

/* The outermost parallel loop that is long enough, or else the longest. */
static unsigned level_to_share(const LoopLaunch *launch, int threads) {
    unsigned best = 0;
    for (unsigned level = 1; level < LOOP_DEPTH; level++)
        if (launch->ranges[best].count < (int64_t)ENOUGH_A_THREAD * threads && threads > 1 &&
            launch->parallel >> level & 1 &&
            launch->ranges[level].count > launch->ranges[best].count)
            best = level;
    return best;
}

static int64_t longest_piece(const Sharing *sharing) {
    const LoopLaunch *launch = sharing->launch;
    int64_t longest = launch->ranges[sharing->level].count, others = 1;
    if (sharing->team.is_dynamic)
        longest /= (int64_t)PIECES_A_THREAD * sharing->team.threads;
    for (unsigned level = 0; level < LOOP_DEPTH; level++)
        if (level != sharing->level && launch->ranges[level].count > 0)
            others *= launch->ranges[level].count;
    if (launch->total_count > 0 && longest > SUMMED_ITERATIONS / others)
        longest = SUMMED_ITERATIONS / others;
    return longest > 0 ? longest : 1;
}

static void combine_all(LoopTotal *totals, const LoopTotal *more, size_t count) {
    for (size_t t = 0; t < count; t++)
        totals[t].value =
            loop_combine(totals[t].kind, totals[t].op, totals[t].value, more[t].value);
}

static void run_piece(const Sharing *sharing, LoopLaunch piece, int64_t first, int64_t end,
                      LoopTotal *totals) {
    LoopTotal of_piece[LOOP_MAX_TOTALS];
    size_t total_count = piece.total_count;
    LoopRange *range = &piece.ranges[sharing->level];
    range->first += first * range->step;
    range->count = end - first < sharing->longest_piece ? end - first : sharing->longest_piece;
    piece.totals = of_piece;
    sharing->body(&piece);
    combine_all(totals, of_piece, total_count);
}

static void point_at_copies(const Sharing *sharing, void **pointers) {
    const Team *team = &sharing->team;
    char *copy = team->room + (size_t)omp_get_thread_num() * team->room_bytes;
    memcpy(pointers, sharing->launch->pointers, team->pointer_count * sizeof *pointers);
    for (const Tally *tally = team->tallies; tally < team->tallies + team->tally_count; tally++) {
        memset(copy, 0, tally_room(tally));
        pointers[tally->pointer] = copy + ((char *)pointers[tally->pointer] - tally->array);
        copy += tally_room(tally);
    }
}

static void add_up_copies(const Team *team, size_t thread, size_t threads) {
    const char *copy = team->room;
    for (const Tally *tally = team->tallies; tally < team->tallies + team->tally_count; tally++) {
        size_t first = tally->elements * thread / threads, offset = first * tally->field->bytes;
        for (size_t other = 0; other < threads; other++)
            field_add(tally->field, tally->array + offset, copy + other * team->room_bytes + offset,
                      tally->elements * (thread + 1) / threads - first);
        copy += tally_room(tally);
    }
}

static void run_share(const Sharing *sharing, int thread, int threads) {
    LoopTotal *totals = sharing->totals[thread];
    LoopLaunch piece = *sharing->launch;
    void *pointers[LOOP_MAX_ARRAYS];
    int64_t count = piece.ranges[sharing->level].count, each = sharing->longest_piece;
    for (size_t t = 0; t < piece.total_count; t++) {
        totals[t] = piece.totals[t];
        if (totals[t].op == LOOP_SUM)
            totals[t].value.whole = 0;
    }
    if (sharing->team.tally_count > 0) {
        point_at_copies(sharing, pointers);
        piece.pointers = pointers;
    }
    if (sharing->team.is_dynamic) {
        for (int64_t first = 0;
             (first = __atomic_fetch_add(sharing->next, each, __ATOMIC_RELAXED)) < count;)
            run_piece(sharing, piece, first, count, totals);
        return;
    }
    int64_t end = count * (thread + 1) / threads;
    for (int64_t first = count * thread / threads; first < end; first += each)
        run_piece(sharing, piece, first, end, totals);
}

/* What a loop's threads read before they start. Only what differs from its last run is written, so
 * the rest stays in their caches: fetching it anew costs a short loop a tenth of its time. */
typedef struct {
    _Alignas(LINE_BYTES) Sharing sharing;
    LoopLaunch launch;
    void *pointers[POSTED_POINTERS];
    _Alignas(LINE_BYTES) char scalars[POSTED_BYTES];
} Notice;

static void *update(void *to, const void *from, size_t bytes) {
    return memcmp(to, from, bytes) == 0 ? to : memcpy(to, from, bytes);
}

static const Sharing *post(Notice *notice, Sharing sharing) {
    LoopLaunch launch = *sharing.launch;
    if (launch.scalar_bytes <= POSTED_BYTES)
        launch.scalars = update(notice->scalars, launch.scalars, launch.scalar_bytes);
    if (sharing.team.pointer_count <= POSTED_POINTERS)
        launch.pointers = update((void *)notice->pointers, (void *)launch.pointers,
                                 sharing.team.pointer_count * sizeof *launch.pointers);
    sharing.launch = update(&notice->launch, &launch, sizeof launch);
    return update(&notice->sharing, &sharing, sizeof sharing);
}

void on_cpu_run(size_t loop, LoopBody *body, LoopLaunch *launch, Team team) {
    static Notice notices[LOOP_MAX_LOOPS];
    LoopTotal totals[team.threads][LOOP_MAX_TOTALS];
    _Alignas(LINE_BYTES) int64_t next = 0;
    int threads = 1;
    Sharing sharing = {body,          launch,          team, level_to_share(launch, team.threads),
                       .next = &next, .totals = totals};
    sharing.longest_piece = longest_piece(&sharing);
    launch->alone = team.threads == 1 || team.tally_count > 0;
    if (team.threads == 1) {
        run_share(&sharing, 0, 1);
    } else {
        const Sharing *posted = post(&notices[loop], sharing);
#pragma omp parallel num_threads(team.threads)
        {
            int thread = omp_get_thread_num(), count = omp_get_num_threads();
            if (thread == 0 && posted->launch->total_count > 0)
                threads = count;
            run_share(posted, thread, count);
            if (posted->team.tally_count > 0) {
#pragma omp barrier
                add_up_copies(&posted->team, (size_t)thread, (size_t)count);
            }
        }
    }
    for (int thread = 0; thread < threads; thread++)
        combine_all(launch->totals, totals[thread], launch->total_count);
}
