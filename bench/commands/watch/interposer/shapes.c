/* A call's sizes, and the bytes that a port would copy. */
#include "interposer.h"
#include "support/random.h"

/* On a little-endian machine, the first 32 bits of a small 64-bit integer are its value. So this
 * also works for an ILP64 library whose symbols have no suffix. */
static int64_t integer_at(const Frame *frame, size_t position) {
    uintptr_t word = argument_of(frame, position);
    bool is_wide = frame->hook->flags & WIDE_INTEGERS;
    if (!(frame->hook->flags & BY_REFERENCE))
        return is_wide ? (int64_t)word : (int32_t)word;
    if (!word)
        return 0;
    return is_wide ? *(const int64_t *)pointer_from(word) : *(const int32_t *)pointer_from(word);
}

static uint64_t size_from(int64_t integer) {
    return integer > 0 ? (uint64_t)integer : 0;
}

static uint64_t size_at(const Frame *frame, Argument which) {
    size_t position = frame->hook->positions[which];
    return position == NO_POSITION ? 0 : size_from(integer_at(frame, position));
}

/* A character argument, in upper case. CBLAS passes an enum instead. */
static int letter_at(const Frame *frame, Argument which) {
    enum { CBLAS_NO_TRANS = 111, CBLAS_RIGHT = 142 };
    size_t position = frame->hook->positions[which];
    uintptr_t word = position == NO_POSITION ? 0 : argument_of(frame, position);
    int letter = word && frame->hook->flags & BY_REFERENCE ? *(const char *)pointer_from(word)
                                                           : (uint8_t)word;
    return letter == CBLAS_RIGHT ? 'R' : letter == CBLAS_NO_TRANS ? 'N' : letter & ~0x20;
}

static uint64_t element_bytes(char precision) {
    return precision == 's' ? 4 : precision == 'z' ? 16 : 8;
}

/* Whether beta is not zero, so that c is read as well as written. */
static bool adds_to_result(const Frame *frame) {
    const Hook *hook = frame->hook;
    const uint8_t *beta = (const uint8_t *)frame->reals[1];
    if (!(hook->flags & BETA_IS_REAL))
        beta = hook->positions[ARG_BETA] == NO_POSITION
                   ? NULL
                   : pointer_from(argument_of(frame, hook->positions[ARG_BETA]));
    for (size_t i = 0; beta && i < element_bytes(hook->precision); i++)
        if (beta[i])
            return true;
    return false;
}

static uintptr_t *recent_slot(const Frame *frame, uintptr_t array) {
    return &frame->per_thread->arrays[scramble(array) % RECENT_ARRAYS];
}

/* `bytes` are those read from each of three arrays, and those written to the last. */
static void note_arrays(Frame *frame, const uintptr_t arrays[3], const uint64_t bytes[4]) {
    for (size_t i = 0; i < 3; i++) {
        frame->bytes_in += bytes[i];
        frame->new_bytes_in += *recent_slot(frame, arrays[i]) == arrays[i] ? 0 : bytes[i];
    }
    frame->bytes_out = bytes[3];
    frame->new_bytes_out = *recent_slot(frame, arrays[2]) == arrays[2] ? 0 : bytes[3];
    for (size_t i = 0; i < 3; i++)
        *recent_slot(frame, arrays[i]) = arrays[i];
}

/* gesdd has one job for both sides, and gesvd one for each. */
static uint8_t svd_job(const Frame *frame, const SiteKey *key) {
    int left = letter_at(frame, ARG_JOB), second = letter_at(frame, ARG_SECOND_JOB);
    int right = second ? second : left;
    uint64_t m = key->sizes[0], n = key->sizes[1];
    return (left == 'N' ? JOB_NO_LEFT : 0) | (right == 'N' ? JOB_NO_RIGHT : 0) |
           ((left == 'A' && m > n) || (right == 'A' && n > m) ? JOB_ALL_VECTORS : 0);
}

static void read_eigen_job(const Frame *frame, SiteKey *key) {
    int range = letter_at(frame, ARG_SECOND_JOB);
    uint64_t wanted =
        range == 'I' ? size_at(frame, ARG_LAST_VALUE) + 1 - size_at(frame, ARG_FIRST_VALUE) : 0;
    key->job = letter_at(frame, ARG_JOB) == 'N' ? JOB_NO_VECTORS : 0;
    if (range == 'V' || (range == 'I' && wanted < key->sizes[1])) {
        key->job |= JOB_SOME_VALUES;
        key->sizes[2] = wanted;
    }
}

/* What is written: the vectors that were asked for, or with none the values. */
static uint64_t elements_for_job(const SiteKey *key) {
    uint64_t m = key->sizes[0], n = key->sizes[1], thin = dimension_size(DIM_MIN_M_N, key->sizes);
    bool are_all = key->job & JOB_ALL_VECTORS;
    uint64_t left = key->job & JOB_NO_LEFT ? 0 : m * (are_all ? m : thin),
             right = key->job & JOB_NO_RIGHT ? 0 : n * (are_all ? n : thin);
    return left + right > 0 ? left + right : thin;
}

void shape_read_found(Frame *frame) {
    const SiteKey *key = &counters->sites[frame->site - 1].key;
    if (!(key->job & JOB_SOME_VALUES))
        return;
    const int32_t *found =
        pointer_from(argument_of(frame, frame->hook->positions[ARG_VALUES_FOUND]));
    uint64_t each = key->job & JOB_NO_VECTORS ? 1 : key->sizes[1];
    uint64_t count = found ? at_most((uint32_t)*found, (uint32_t)key->sizes[1]) : 0;
    frame->bytes_out = count * each * element_bytes(key->precision);
    frame->new_bytes_out = frame->new_bytes_out ? frame->bytes_out : 0;
}

static bool read_blas(Frame *frame, SiteKey *key) {
    const Hook *hook = frame->hook;
    const Routine *routine = &routines[hook->routine];
    if (hook->positions[ARG_LWORK] != NO_POSITION &&
        integer_at(frame, hook->positions[ARG_LWORK]) == -1)
        return false;
    key->sizes[1] = size_at(frame, ARG_N);
    key->sizes[0] = hook->positions[ARG_M] == NO_POSITION ? key->sizes[1] : size_at(frame, ARG_M);
    key->sizes[2] = hook->positions[ARG_SIDE] == NO_POSITION
                        ? size_at(frame, ARG_K)
                        : key->sizes[letter_at(frame, ARG_SIDE) == 'R'];
    int transpose = letter_at(frame, ARG_TRANSPOSE);
    if (transpose && transpose != 'N') {
        key->sizes[1] = key->sizes[0];
        key->sizes[0] = size_at(frame, ARG_N);
    }
    if (routine->operation == OPERATION_SVD)
        key->job = svd_job(frame, key);
    else if (routine->operation == OPERATION_EIGEN)
        read_eigen_job(frame, key);
    uintptr_t arrays[3] = {0};
    uint64_t bytes[4] = {0};
    for (size_t i = 0; i < 3; i++) {
        size_t position = hook->positions[ARG_A + i];
        arrays[i] = position == NO_POSITION && i > 0 ? arrays[i - 1] : argument_of(frame, position);
        bytes[i] = routine->arrays[i][0] != DIM_END ? element_bytes(hook->precision) : 0;
        for (const Dimension *extent = routine->arrays[i]; *extent != DIM_END; extent++)
            bytes[i] *= dimension_size(*extent, key->sizes);
    }
    bytes[3] = key->job ? elements_for_job(key) * element_bytes(hook->precision) : bytes[2];
    bytes[2] = adds_to_result(frame) ? bytes[2] : 0;
    note_arrays(frame, arrays, bytes);
    return true;
}

/* fftw_execute takes no sizes, so each plan's shape is kept from when it was made. */
typedef struct {
    uintptr_t plan;
    uint64_t extents[3], batch;
    uint8_t flags;
} Plan;

enum { MAX_PLANS = 4096, PLANS_PER_SET = 8 };
static Plan plans[MAX_PLANS];

/* The slot that holds the plan, or else a free one, or else one to evict. */
static Plan *slot_of_plan(uintptr_t plan) {
    Plan *set = &plans[scramble(plan) % (MAX_PLANS / PLANS_PER_SET) * PLANS_PER_SET];
    for (size_t i = 0; i < PLANS_PER_SET; i++)
        if (set[i].plan == plan || !set[i].plan)
            return &set[i];
    return &set[counters_now() % PLANS_PER_SET];
}

/* FFTW's guru interface has three numbers for each dimension, the extent first. */
static uint64_t extent_in(const Frame *frame, size_t position, size_t i) {
    const void *list = pointer_from(argument_of(frame, position));
    i *= frame->hook->flags & PLAN_GURU ? 3 : 1;
    return size_from(frame->hook->flags & WIDE_INTEGERS ? ((const int64_t *)list)[i]
                                                        : ((const int32_t *)list)[i]);
}

static uint64_t rank_at(const Frame *frame, size_t position) {
    return size_from((int32_t)integer_at(frame, position));
}

/* Fortran has the plan as its first argument, and its extents the other way round. */
void shape_remember_plan(const Frame *frame) {
    const Hook *hook = frame->hook;
    size_t first = hook->flags & BY_REFERENCE ? 1 : 0;
    Plan plan = {first ? *(const uintptr_t *)pointer_from(argument_of(frame, 0))
                       : frame->results[0],
                 .batch = 1, .flags = hook->flags};
    size_t rank = hook->rank ? hook->rank : rank_at(frame, first);
    if (!plan.plan)
        return;
    if (rank == 0 || rank > 3)
        plan.flags |= PLAN_UNKNOWN;
    for (size_t i = 0; i < rank && !(plan.flags & PLAN_UNKNOWN); i++)
        plan.extents[first ? rank - 1 - i : i] =
            hook->rank ? size_from(integer_at(frame, first + i)) : extent_in(frame, first + 1, i);
    if (plan.flags & PLAN_MANY)
        plan.batch = rank_at(frame, first + 2);
    for (size_t i = 0;
         (plan.flags & (PLAN_GURU | PLAN_UNKNOWN)) == PLAN_GURU && i < rank_at(frame, 2); i++)
        plan.batch *= extent_in(frame, 3, i);
    *slot_of_plan(plan.plan) = plan;
}

/* The plan's address stands in for those of its arrays. A real signal's spectrum has half as many
 * complex numbers. */
static void read_transform(Frame *frame, SiteKey *key) {
    uintptr_t address = argument_of(frame, 0);
    if (frame->hook->flags & BY_REFERENCE)
        address = *(const uintptr_t *)pointer_from(address);
    Plan plan = *slot_of_plan(address);
    if (!address || plan.plan != address || plan.flags & PLAN_UNKNOWN)
        return;
    uint64_t bytes = plan.batch * element_bytes(key->precision);
    for (size_t i = 0; i < 3 && plan.extents[i]; i++)
        bytes *= key->sizes[i] = plan.extents[i];
    bytes /= plan.flags & (PLAN_FROM_REALS | PLAN_TO_REALS) ? 2 : 1;
    key->routine = ROUTINE_FFT;
    key->batch = plan.batch;
    note_arrays(frame, (uintptr_t[]){address, address, address}, (uint64_t[]){bytes, 0, 0, bytes});
}

/* For qsort, n is the number of keys and k the bytes of each. */
static void read_sort(Frame *frame, SiteKey *key) {
    uintptr_t keys = argument_of(frame, 0);
    key->sizes[1] = argument_of(frame, 1);
    key->sizes[2] = argument_of(frame, 2);
    uint64_t bytes = key->sizes[1] * key->sizes[2];
    note_arrays(frame, (uintptr_t[]){keys, keys, keys}, (uint64_t[]){bytes, 0, 0, bytes});
}

bool shape_read(Frame *frame, SiteKey *key) {
    if (frame->hook->kind == HOOK_SORT)
        read_sort(frame, key);
    else if (frame->hook->kind == HOOK_FFTW_EXECUTE)
        read_transform(frame, key);
    return frame->hook->kind != HOOK_BLAS || !key->routine || read_blas(frame, key);
}
