/* A compiler turns a parallel region into a function, its body, and a call that hands that to the
 * OpenMP runtime. The body's address names the region. It is swapped for a stub, so that each
 * thread learns which region or library call it is working for. */
#include "interposer.h"
#include "support/random.h"

/* A region's context is the site of the region around it, or one of these. */
enum { IN_SERIAL_CODE = 0, IN_LIBRARY = MAX_SITES + 1 };
enum { BODY_SLOTS = 2 * FIRST_LIBRARY_HOOK, CALLS_PER_THREAD_COUNT = 64, GNU_STACK_WORDS = 4 };

static uint32_t site_of_body(uintptr_t body) {
    SiteKey key = {0};
    key.module = files_find(body, &key.sizes[0]);
    return site_for(key);
}

static Hook *hook_of_body(uintptr_t body, uint32_t context, uint32_t stack_words) {
    static Hook *slots[BODY_SLOTS];
    for (size_t i = scramble(body + context);; i++) {
        Hook *hook = ATOMIC_LOAD(slots[i % BODY_SLOTS]);
        if (hook && hook->real == body && hook->context == context &&
            hook->stack_words == stack_words)
            return hook;
        if (hook)
            continue;
        uint32_t site = context == IN_SERIAL_CODE ? site_of_body(body)
                        : context == IN_LIBRARY   ? 0
                                                  : context;
        Hook *added = hook_add(&(Hook){body, .kind = HOOK_BODY, .context = context, .site = site,
                                       .stack_words = stack_words});
        if (added) /* if another thread came first, this one serves just once */
            __atomic_compare_exchange_n(&slots[i % BODY_SLOTS], &hook, added, false,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED);
        return added;
    }
}

static bool is_in_library(const Frame *frame) {
    return (uintptr_t)watch_outer > (uintptr_t)frame && watch_outer->self == watch_outer;
}

/* gcc's entries take the body first. LLVM's takes a source location, a count, the body, and that
 * many more. */
NextCall region_enter(Frame *frame) {
    bool is_gnu = frame->hook->kind == HOOK_GNU_REGION;
    uintptr_t *body = &frame->registers[is_gnu ? 0 : 2];
    uint32_t stack_words = is_gnu ? GNU_STACK_WORDS : ((uint32_t)frame->registers[1] + 1) & ~1U;
    uint32_t context = is_in_library(frame) ? IN_LIBRARY : watch_region;
    NextCall onward = {frame->hook->real, stack_words};
    frame->body = hook_of_body(*body, context, is_gnu ? 0 : stack_words);
    if (frame->body)
        *body = stub_of(frame->body);
    if (!frame->body || context != IN_SERIAL_CODE || !frame->body->site)
        return onward;
    frame->site = frame->body->site;
    frame->per_thread = counters_of_thread();
    SiteCounters *site = &counters->sites[frame->site - 1];
    /* Only some calls count their threads, which would otherwise contend for one cache line. */
    if (site->calls < CALLS_PER_THREAD_COUNT / 4 || site->calls % CALLS_PER_THREAD_COUNT == 0)
        frame->counts_threads =
            !__atomic_exchange_n(&frame->body->is_counting, true, __ATOMIC_ACQUIRE);
    if (frame->counts_threads)
        frame->body->threads_seen = 0;
    clock_start(frame);
    return onward;
}

void region_leave(Frame *frame) {
    if (!frame->site)
        return;
    clock_stop(frame);
    SiteCounters *site = &counters->sites[frame->site - 1];
    if (frame->counts_threads) {
        site->threads =
            frame->body->threads_seen > site->threads ? frame->body->threads_seen : site->threads;
        ATOMIC_STORE(frame->body->is_counting, false);
    }
}

NextCall body_enter(Frame *frame) {
    Hook *hook = frame->hook;
    if (ATOMIC_LOAD(hook->is_counting))
        ATOMIC_ADD(hook->threads_seen, 1);
    frame->outer_before = watch_outer;
    if (hook->context == IN_LIBRARY)
        frame->self = watch_outer = frame;
    else
        watch_region = hook->site;
    return (NextCall){hook->real, hook->stack_words};
}

void body_leave(Frame *frame) {
    frame->self = NULL;
    watch_outer = frame->outer_before;
    watch_region = frame->region_before;
}
