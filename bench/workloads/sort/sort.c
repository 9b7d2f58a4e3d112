/* A sort is right if its output is in order and holds the same keys. The second is checked by a sum
 * of the keys' hashes, which their order does not change. */
#include "sort.h"
#include "workloads/builtin.h"
#include "workloads/columns.h"

typedef enum { RANDOM, SORTED, REVERSED, NEARLY_SORTED, FEW_UNIQUE } Order;
static const char *const orders[] = {"random",        "sorted",     "reversed",
                                     "nearly-sorted", "few-unique", NULL};
enum { UNIQUE_KEYS = 16, ONE_MISPLACED_IN = 100 };

typedef struct {
    Order order;
    Columns input;
} Keys;

static const char *take_input(const BeRequest *request, BeProblem *problem, Keys *keys) {
    if (request->input_count > 1)
        return refuse_input_count(request, "sort", "one array");
    if (be_option(request, "order", NULL))
        return "--order and --input exclude each other: the file's keys come in their own order";
    keys->input = all_columns(request->inputs[0]);
    suit_inputs(request, sort_workloads->base.dtypes, columns_count(keys->input), problem);
    APPEND(problem->params, " order=input");
    return columns_check(keys->input, problem->items, problem->dtype, ANY_VALUES);
}

static const char *take_order(const BeRequest *request, BeProblem *problem, Keys *keys) {
    size_t order = 0;
    RETURN_IF_FAILED(choice_option(request, "order", orders, &order));
    keys->order = (Order)order;
    APPEND(problem->params, " order=%s", orders[order]);
    return NULL;
}

static const char *describe(const BeRequest *request, BeProblem *problem) {
    Keys keys = {0};
    RETURN_IF_FAILED((request->input_count ? take_input : take_order)(request, problem, &keys));
    /* A radix sort counts, sums the counts, and makes a pass for each byte of a key. */
    problem->launches = 2 + (double)be_dtype_bytes(problem->dtype);
    problem->work = (double)problem->items;
    problem->reference_bytes = sizeof(uint64_t);
    be_add_array(problem, BE_IN | BE_PER_ITEM, problem->dtype, 1);
    be_add_array(problem, BE_OUT | BE_PER_ITEM, problem->dtype, 1);
    return keep_shape(problem, &keys, sizeof keys);
}

/* Where key i stands in its type's range, from 0 to 2^64. */
static uint64_t rank_of(Order order, size_t i, size_t count, uint64_t seed) {
    uint64_t bits = random_bits(seed, i), spacing = UINT64_MAX / count;
    if (order == FEW_UNIQUE)
        return random_bits(~seed, bits % UNIQUE_KEYS);
    if (order == RANDOM || (order == NEARLY_SORTED && scramble(bits) % ONE_MISPLACED_IN == 0))
        return bits;
    return (order == REVERSED ? count - 1 - i : i) * spacing + bits % spacing;
}

/* A NaN's sign means nothing, but a radix sort would put the negative ones first. */
static void copy_input(Columns input, const BeProblem *problem, void *data) {
    columns_copy(input, problem->items, problem->dtype, data);
    for (size_t i = 0; i < problem->items && dtype_is_real(problem->dtype); i++)
        if (isnan(number_at(data, problem->dtype, i)))
            set_number(data, problem->dtype, i, NAN);
}

static void generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    (void)buffer;
    const Keys *keys = problem->shape;
    if (keys->input.table) {
        copy_input(keys->input, problem, data);
        return;
    }
    BeDtype dtype = problem->dtype;
    DtypeKind kind = dtype_of(dtype)->kind;
    uint64_t sign = kind == DTYPE_UNSIGNED ? 0 : UINT64_C(1) << 63;
#pragma omp parallel for if (problem->items >= PARALLEL_ITEMS)
    for (size_t i = 0; i < problem->items; i++) {
        uint64_t key = rank_of(keys->order, i, problem->items, seed) ^ sign;
        if (kind == DTYPE_REAL)
            set_number(data, dtype, i, (double)(int64_t)key * 0x1p-63);
        else if (be_dtype_bytes(dtype) == 4)
            ((uint32_t *)data)[i] = (uint32_t)(key >> 32);
        else
            ((uint64_t *)data)[i] = key;
    }
}

/* A key's bits, at the top of 64. */
static uint64_t bits_at(const void *keys, BeDtype dtype, size_t i) {
    uint32_t narrow = 0;
    uint64_t wide = 0;
    if (be_dtype_bytes(dtype) == 4)
        memcpy(&narrow, (const char *)keys + 4 * i, 4);
    else
        memcpy(&wide, (const char *)keys + 8 * i, 8);
    return wide | (uint64_t)narrow << 32;
}

/* NaN belongs last. */
static bool in_order(const void *keys, BeDtype dtype, DtypeKind kind, size_t i) {
    if (kind == DTYPE_REAL)
        return number_at(keys, dtype, i - 1) <= number_at(keys, dtype, i) ||
               isnan(number_at(keys, dtype, i));
    uint64_t sign = kind == DTYPE_UNSIGNED ? 0 : UINT64_C(1) << 63;
    return (bits_at(keys, dtype, i - 1) ^ sign) <= (bits_at(keys, dtype, i) ^ sign);
}

static uint64_t hash_of(const BeProblem *problem, const void *keys) {
    uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum) if (problem->items >= PARALLEL_ITEMS)
    for (size_t i = 0; i < problem->items; i++)
        sum += random_bits(bits_at(keys, problem->dtype, i), 0);
    return sum;
}

static const char *expect(const BeProblem *problem, void *const *buffers, void *reference) {
    *(uint64_t *)reference = hash_of(problem, buffers[SORT_KEYS]);
    return NULL;
}

/* Any fault gives a ratio above 1, which fails. */
static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    DtypeKind kind = dtype_of(problem->dtype)->kind;
    size_t faults = hash_of(problem, buffers[SORT_SORTED]) != *(const uint64_t *)reference;
#pragma omp parallel for reduction(+ : faults) if (problem->items >= PARALLEL_ITEMS)
    for (size_t i = 1; i < problem->items; i++)
        faults += !in_order(buffers[SORT_SORTED], problem->dtype, kind, i);
    return 2 * (double)faults;
}

static const Option options[] = {
    {"order", "ORDER", .help = "random, sorted, reversed, nearly-sorted, few-unique"},
    {.name = NULL},
};

const Workload sort_workloads[] = {
    {.base = {.name = "sort",
              .summary = "a sorted copy of an array of keys",
              .size_unit = "keys",
              .work_unit = "key",
              .traits = BE_BRANCHY | BE_TAKES_INPUT,
              .dtypes = BE_U32 | BE_I32 | BE_F32 | BE_U64 | BE_I64 | BE_F64,
              .usual_dtype = BE_U32,
              .usual_size = 1 << 20,
              .smallest = 1 << 8,
              .largest = 1 << 26,
              .awkward_sizes = (const size_t[]){1, 2, 17, 33, 127, 255, 257, 1021, 2049, 70001, 0},
              .awkward_options =
                  (const char *const[]){"", "size=9001 order=sorted", "size=9001 order=reversed",
                                        "size=9001 order=nearly-sorted",
                                        "size=1021 order=few-unique", "size=70001 order=few-unique",
                                        "size=500009 order=nearly-sorted", NULL},
              .describe = describe,
              .generate = generate,
              .expect = expect,
              .verify = verify},
     .suite = SUITE_CLASSIC,
     .takes_gaps = true,
     .operation = OPERATION_SORT,
     .options = options,
     .contrast =
         {"order", "random",
          "A radix sort does the same work in any order, so only the CPU can gain from it."}},
    {.base.name = NULL},
};
