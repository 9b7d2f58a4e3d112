/* What clang's code calls of libomp, on top of the OpenMP library that breakeven itself has. A
 * second library would bring a second set of threads, which would spin beside the first. */
#include <omp.h>
#include <sched.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,misc-unused-parameters,readability-non-const-*) */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { MAX_SHARED = 512, MAX_LEVELS = 8 };
enum { STATIC_CHUNKS = 33, FIRST_ORDERED = 65, LAST_ORDERED = 72, SCHEDULE_MASK = 0xFFFF };
enum { FATAL = 2 };

static _Thread_local int requested_team;

int32_t __kmpc_global_thread_num(void *place) {
    return 0;
}

void __kmpc_push_num_threads(void *place, int32_t thread, int32_t count) {
    requested_team = count;
}

/* A body ignores the arguments that it does not take. */
typedef void Body(int32_t *, int32_t *, ...);
#define EIGHT(at) (at)[0], (at)[1], (at)[2], (at)[3], (at)[4], (at)[5], (at)[6], (at)[7]
#define SIXTY_FOUR(at)                                                                             \
    EIGHT(at), EIGHT((at) + 8), EIGHT((at) + 16), EIGHT((at) + 24), EIGHT((at) + 32),              \
        EIGHT((at) + 40), EIGHT((at) + 48), EIGHT((at) + 56)

static void run_body(Body *body, int32_t count, void *const *shared) {
    int32_t thread = omp_get_thread_num();
    if (count <= 8)
        body(&thread, &thread, EIGHT(shared));
    else
        body(&thread, &thread, SIXTY_FOUR(shared), SIXTY_FOUR(shared + 64),
             SIXTY_FOUR(shared + 128), SIXTY_FOUR(shared + 192), SIXTY_FOUR(shared + 256),
             SIXTY_FOUR(shared + 320), SIXTY_FOUR(shared + 384), SIXTY_FOUR(shared + 448));
}

static int take_team_size(void) {
    int team = requested_team > 0 ? requested_team : omp_get_max_threads();
    requested_team = 0;
    return omp_get_level() > 0 ? 1 : team;
}

void __kmpc_fork_call(void *place, int32_t count, Body *body, ...) {
    void *shared[MAX_SHARED];
    va_list arguments;
    va_start(arguments, body);
    for (int32_t i = 0; i < (count <= 8 ? 8 : MAX_SHARED); i++)
        shared[i] = i < count ? va_arg(arguments, void *) : NULL;
    va_end(arguments);
#pragma omp parallel num_threads(take_team_size())
    run_body(body, count, shared);
}

void __kmpc_barrier(void *place, int32_t thread) {
#pragma omp barrier
}

void __kmpc_flush(void *place) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

/* clang numbers a loop's iterations from 0 in steps of 1. `last` is among them. */
typedef struct {
    int64_t first, last, stride, loops_last;
} Share;

/* Of the next loop. It then runs on one thread, so that no iteration need wait for another. */
static _Thread_local bool is_ordered;

static Share share_of(int64_t first, int64_t last, int64_t chunk) {
    bool is_alone = is_ordered;
    is_ordered = false;
    int64_t thread = omp_get_thread_num(), team = omp_get_num_threads(), count = last - first + 1;
    if (is_alone)
        return (Share){thread == 0 ? first : last + 1, last, count, last};
    if (chunk > 0)
        return (Share){first + thread * chunk, first + (thread + 1) * chunk - 1, team * chunk,
                       last};
    int64_t each = count / team, extra = count % team;
    int64_t start = first + thread * each + (thread < extra ? thread : extra);
    return (Share){start, start + each + (thread < extra) - 1, count, last};
}

void __kmpc_doacross_init(void *place, int32_t thread) {
    is_ordered = true;
}

static bool has_last_iteration(Share share) {
    return share.first <= share.last && share.first <= share.loops_last &&
           (share.loops_last - share.first) % share.stride <= share.last - share.first;
}

/* Any dynamic schedule is allowed to be a static one. */
static _Thread_local Share dispatched[MAX_LEVELS];

static void start_dispatch(int32_t schedule, int64_t first, int64_t last, int64_t chunk) {
    int32_t kind = schedule & SCHEDULE_MASK;
    is_ordered |= kind >= FIRST_ORDERED && kind <= LAST_ORDERED;
    dispatched[omp_get_level() % MAX_LEVELS] = share_of(first, last, chunk > 1 ? chunk : 0);
}

static bool next_chunk(Share *chunk) {
    Share *share = &dispatched[omp_get_level() % MAX_LEVELS];
    *chunk = *share;
    chunk->last = share->last < share->loops_last ? share->last : share->loops_last;
    share->first += share->stride;
    share->last += share->stride;
    return chunk->first <= chunk->last;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define LOOP_FUNCTIONS(suffix, Index, Step)                                                        \
    void __kmpc_for_static_init_##suffix(void *place, int32_t thread, int32_t schedule,            \
                                         int32_t *is_last, Index *first, Index *last,              \
                                         Step *stride, Step step, Step chunk) {                    \
        Share share = share_of((int64_t)*first, (int64_t)*last,                                    \
                               (schedule & SCHEDULE_MASK) == STATIC_CHUNKS ? chunk : 0);           \
        *is_last = has_last_iteration(share);                                                      \
        *first = (Index)share.first;                                                               \
        *last = (Index)share.last;                                                                 \
        *stride = (Step)share.stride;                                                              \
    }                                                                                              \
    void __kmpc_dispatch_init_##suffix(void *place, int32_t thread, int32_t schedule, Index first, \
                                       Index last, Step step, Step chunk) {                        \
        start_dispatch(schedule, (int64_t)first, (int64_t)last, chunk);                            \
    }                                                                                              \
    int32_t __kmpc_dispatch_next_##suffix(void *place, int32_t thread, int32_t *is_last,           \
                                          Index *first, Index *last, Step *stride) {               \
        Share chunk;                                                                               \
        if (!next_chunk(&chunk))                                                                   \
            return 0;                                                                              \
        *is_last = chunk.last == chunk.loops_last;                                                 \
        *first = (Index)chunk.first;                                                               \
        *last = (Index)chunk.last;                                                                 \
        *stride = 1;                                                                               \
        return 1;                                                                                  \
    }                                                                                              \
    void __kmpc_dispatch_fini_##suffix(void *place, int32_t thread) {}
/* NOLINTEND(bugprone-macro-parentheses) */
LOOP_FUNCTIONS(4, int32_t, int32_t)
LOOP_FUNCTIONS(4u, uint32_t, int32_t)
LOOP_FUNCTIONS(8, int64_t, int64_t)
LOOP_FUNCTIONS(8u, uint64_t, int64_t)

void __kmpc_for_static_fini(void *place, int32_t thread) {}
void __kmpc_doacross_wait(void *place, int32_t thread) {}
void __kmpc_doacross_post(void *place, int32_t thread) {}
void __kmpc_doacross_fini(void *place, int32_t thread) {}
void __kmpc_ordered(void *place, int32_t thread) {}
void __kmpc_end_ordered(void *place, int32_t thread) {}
void __kmpc_end_single(void *place, int32_t thread) {}
void __kmpc_end_master(void *place, int32_t thread) {}
void __kmpc_end_masked(void *place, int32_t thread) {}

int32_t __kmpc_masked(void *place, int32_t thread, int32_t chosen) {
    return omp_get_thread_num() == chosen;
}

int32_t __kmpc_master(void *place, int32_t thread) {
    return omp_get_thread_num() == 0;
}

int32_t __kmpc_single(void *place, int32_t thread) {
    return omp_get_thread_num() == 0;
}

void __kmpc_copyprivate(void *place, int32_t thread, size_t bytes, void *own,
                        void (*copy)(void *to, void *from), int32_t is_source) {
    static void *source;
    if (omp_get_num_threads() == 1)
        return;
    if (is_source)
        source = own;
#pragma omp barrier
    if (!is_source)
        copy(own, source);
#pragma omp barrier
}

void __kmpc_critical(void *place, int32_t thread, int32_t *lock) {
    while (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE))
        sched_yield();
}

void __kmpc_end_critical(void *place, int32_t thread, int32_t *lock) {
    __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
}

/* 1 tells each thread to add its own part to the shared variables. */
int32_t __kmpc_reduce_nowait(void *place, int32_t thread, int32_t count, size_t bytes, void *parts,
                             void *merge, int32_t *lock) {
    __kmpc_critical(place, thread, lock);
    return 1;
}
__typeof__(__kmpc_reduce_nowait) __kmpc_reduce __attribute__((alias("__kmpc_reduce_nowait")));
__typeof__(__kmpc_end_critical) __kmpc_end_reduce_nowait
    __attribute__((alias("__kmpc_end_critical")));

void __kmpc_end_reduce(void *place, int32_t thread, int32_t *lock) {
    __kmpc_end_critical(place, thread, lock);
    __kmpc_barrier(place, thread);
}

/* clang's private variables follow this, and then come the addresses of the shared ones. */
typedef struct Task {
    void *shared;
    int32_t (*run)(int32_t thread, struct Task *task);
} Task;

Task *__kmpc_omp_task_alloc(void *place, int32_t thread, int32_t flags, size_t bytes,
                            size_t shared_bytes, int32_t (*run)(int32_t, Task *)) {
    Task *task = calloc(bytes + shared_bytes, 1);
    if (!task)
        abort();
    *task = (Task){(char *)task + bytes, run};
    return task;
}

static void run_task(Task *task) {
    task->run(omp_get_thread_num(), task);
    free(task);
}

/* The task groups that are open, from the outermost that has a reduction. Their tasks run at once
 * on this thread, so all can add to the variable itself. */
static _Thread_local int reducing_groups;

int32_t __kmpc_omp_task(void *place, int32_t thread, Task *task) {
#pragma omp task if (reducing_groups == 0)
    run_task(task);
    return 0;
}

/* Tasks that depend on each other run at once, and so in order. */
int32_t __kmpc_omp_task_with_deps(void *place, int32_t thread, Task *task) {
    run_task(task);
    return 0;
}

void __kmpc_taskloop(void *place, int32_t thread, Task *task, int32_t is_deferred, uint64_t *first,
                     uint64_t *last, int64_t step, int32_t has_no_group, int32_t schedule,
                     uint64_t grain, void (*copy)(Task *to, Task *from, int32_t is_last)) {
    if (copy)
        copy(task, task, true);
    run_task(task);
}

int32_t __kmpc_omp_taskwait(void *place, int32_t thread) {
#pragma omp taskwait
    return 0;
}

void __kmpc_omp_task_complete_if0(void *place, int32_t thread, Task *task) {
    free(task);
}

void __kmpc_omp_task_begin_if0(void *place, int32_t thread, Task *task) {}
void __kmpc_omp_taskwait_deps_51(void *place, int32_t thread) {}
void __kmpc_omp_taskyield(void *place, int32_t thread, int32_t part) {}
void __kmpc_omp_reg_task_with_affinity(void *place, int32_t thread) {}

void GOMP_taskgroup_start(void), GOMP_taskgroup_end(void);

void __kmpc_taskgroup(void *place, int32_t thread) {
    GOMP_taskgroup_start();
    reducing_groups += reducing_groups > 0;
}

void __kmpc_end_taskgroup(void *place, int32_t thread) {
    GOMP_taskgroup_end();
    reducing_groups -= reducing_groups > 0;
}

/* Follows the start of its group. */
void *__kmpc_taskred_init(int32_t thread) {
    reducing_groups += reducing_groups == 0;
    return NULL;
}

void *__kmpc_taskred_modifier_init(void *place, int32_t thread) {
    reducing_groups++;
    return NULL;
}

void __kmpc_task_reduction_modifier_fini(void *place, int32_t thread) {
    reducing_groups--;
}

void *__kmpc_task_reduction_get_th_data(int32_t thread, void *group, void *variable) {
    return variable;
}

void __kmpc_error(void *place, int32_t severity, const char *message) {
    fprintf(stderr, "%s\n", message ? message : "#pragma omp error");
    if (severity == FATAL)
        abort();
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*,misc-unused-parameters,readability-non-const-*) */
