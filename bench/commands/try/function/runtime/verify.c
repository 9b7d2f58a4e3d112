#include "verify.h"

#include "calls.h"
#include "commands/try/program/runtime/check.h"
#include "data.h"
#include "fields.h"
#include "regions.h"
#include "support/memory.h"

/* The harness fills outputs with this, and no arithmetic gives such a NaN. */
enum { UNWRITTEN = 0xFF };

/* Of one problem: how far the noisy runs so far have moved each number. */
static struct {
    uint64_t key;
    int runs;
    Tally tally;
    double *of_arrays[LOOP_MAX_ARRAYS + 1];
} slack;

static bool is_checked(const Problem *problem, size_t a) {
    return a == loop_program.array_count || problem->arrays[a].roles & BE_OUT;
}

static const char *in_block(const Problem *problem, const void *block, size_t a) {
    return (const char *)block + problem->arrays[a].block_offset;
}

static NumberKind kind_of(const LoopField *field) {
    return field->kind != LOOP_REAL ? NUMBER_WHOLE : field->bytes == 4 ? NUMBER_F32 : NUMBER_F64;
}

static Leeway leeway(void) {
    return (Leeway){be_tried_value(LOOP_TOLERANCE), be_tried_value(LOOP_ABSOLUTE),
                    loop_program.has_f32};
}

/* An array's numbers, in order: each element's first field, its second, and so on. */
static size_t number_count(const Problem *problem, size_t a) {
    return problem->arrays[a].elements * loop_program.arrays[a].field_count;
}

static const LoopField *field_at(size_t a, size_t number) {
    return &loop_program.arrays[a].fields[number % loop_program.arrays[a].field_count];
}

static const char *element_at(const char *data, size_t a, size_t number) {
    const LoopArray *array = &loop_program.arrays[a];
    return data + number / array->field_count * array->element_bytes;
}

static double value_at(const char *data, size_t a, size_t number) {
    return field_load(field_at(a, number), element_at(data, a, number));
}

/* A difference must not vanish in the conversion to double, nor an unwritten number pass for NaN.
 */
static double comparable_value(const char *found, const char *expected, size_t a, size_t number) {
    const LoopField *field = field_at(a, number);
    const char *bits = element_at(found, a, number) + field->offset;
    double value = value_at(found, a, number), right = value_at(expected, a, number);
    if (memcmp(bits, element_at(expected, a, number) + field->offset, field->bytes) == 0)
        return value;
    if (isnan(value) && isnan(right) && (unsigned char)*bits == UNWRITTEN)
        return 0;
    return field->kind != LOOP_REAL && value == right ? nextafter(value, INFINITY) : value;
}

static inline double real_at(const void *array, bool is_wide, size_t i) {
    return is_wide ? ((const double *)array)[i] : ((const float *)array)[i];
}

/* The usual case must cost little beside the loops: the worst error of plain reals, as a share of
 * what the tolerance alone allows. Infinity for any other case. */
static double compare_reals(size_t a, const void *found, const void *expected, size_t count) {
    bool is_wide = fields_dtype(a) == BE_F64;
    double worst = 0;
    if (!is_wide && fields_dtype(a) != BE_F32)
        return INFINITY;
#pragma omp parallel for simd reduction(max : worst) if (parallel : count >= PARALLEL_ITEMS)
    for (size_t i = 0; i < count; i++) {
        double right = real_at(expected, is_wide, i), value = real_at(found, is_wide, i);
        double ratio = value == right ? 0 : fabs(value - right) / fabs(right);
        ratio = ratio == ratio ? ratio : INFINITY;
        worst = ratio > worst ? ratio : worst;
    }
    return worst / tolerance_for(is_wide ? NUMBER_F64 : NUMBER_F32, leeway());
}

typedef struct {
    Tally tally;
    double worst;
    size_t array, number; /* the first that differs */
} Comparison;

static Comparison compare(const Problem *problem, void *const *arrays, const void *reference) {
    Comparison comparison = {.tally.jumps = slack.tally.jumps};
    Leeway allowed = leeway();
    for (size_t a = 0; a <= loop_program.array_count; a++) {
        const char *found = a < loop_program.array_count ? arrays[a] : problem->result;
        const char *expected = in_block(problem, reference, a);
        if (!is_checked(problem, a))
            continue;
        double error_share = memcmp(found, expected, problem->arrays[a].bytes) == 0
                                 ? 0
                                 : compare_reals(a, found, expected, problem->arrays[a].elements);
        comparison.worst = fmax(comparison.worst, fmin(error_share, 1));
        comparison.tally.elements += error_share <= 1 ? number_count(problem, a) : 0;
        for (size_t i = 0; error_share > 1 && i < number_count(problem, a); i++)
            if (!tally_element(&comparison.tally, kind_of(field_at(a, i)), value_at(expected, a, i),
                               comparable_value(found, expected, a, i), allowed,
                               slack.of_arrays[a] ? slack.of_arrays[a][i] : 0) &&
                comparison.tally.differing == 1) {
                comparison.array = a;
                comparison.number = i;
            }
    }
    return comparison;
}

static void forget_slack(uint64_t key) {
    for (size_t a = 0; a <= loop_program.array_count; a++)
        free(slack.of_arrays[a]);
    memset(&slack, 0, sizeof slack);
    slack.key = key;
}

void verify_fill(const Problem *problem, const LoopBuild *build, void *const *arrays) {
    data_fill(problem, build, arrays);
    for (size_t a = 0; a < loop_program.array_count; a++)
        if (!(problem->arrays[a].roles & BE_IN))
            memory_fill(arrays[a], UNWRITTEN, problem->arrays[a].bytes);
}

static void fill_block(const Problem *problem, const LoopBuild *build, void *block, void **arrays) {
    problem_find_in_block(problem, block, arrays);
    verify_fill(problem, build, arrays);
}

static bool widen_slack(const Problem *problem, const void *reference) {
    void *arrays[LOOP_MAX_ARRAYS];
    char *block = memory_allocate(problem->block_bytes);
    bool has_room = block != NULL;
    if (!block)
        return false;
    be_set_noise(0);
    fill_block(problem, build_of(WAY_NOISY), block, arrays);
    be_set_noise(++slack.runs);
    call_function(problem, build_of(WAY_NOISY), arrays, problem_result_in(problem, block));
    for (size_t a = 0; a <= loop_program.array_count && has_room; a++) {
        size_t count = is_checked(problem, a) ? number_count(problem, a) : 0;
        if (count > 0 && !slack.of_arrays[a])
            has_room = (slack.of_arrays[a] = calloc(count, sizeof(double))) != NULL;
        for (size_t i = 0; i < count && has_room; i++)
            slack.of_arrays[a][i] =
                widened_slack(&slack.tally, kind_of(field_at(a, i)),
                              value_at(in_block(problem, reference, a), a, i),
                              value_at(in_block(problem, block, a), a, i), slack.of_arrays[a][i]);
    }
    free(block);
    return has_room;
}

static void report_first_difference(const Problem *problem, Comparison comparison) {
    static bool is_reported;
    size_t a = comparison.array, element = comparison.number / loop_program.arrays[a].field_count;
    LongString words = {""};
    APPEND(words.text,
           "%s: at size %zu, %s%s came out as %.9g, and as %.9g in another build, which rounding "
           "does not explain. %s",
           loop_program.file, problem_size(problem), problem_name_element(problem, a, element).text,
           field_at(a, comparison.number)->name, comparison.tally.first_found,
           comparison.tally.first_expected,
           problem->profile.is_unrepeatable
               ? "Two calls from the same arrays and variables give different answers. If the "
                 "function changes memory that setup has allocated, make that an array parameter, "
                 "so that it can be put back."
               : "The result may depend on the number of threads, or on their order. If such an "
                 "error does not matter, add tolerance(...) or absolute(...) to the #pragma "
                 "breakeven; strict keeps each operation as it is written.");
    if (!is_reported)
        text_print_wrapped(stderr, "", words.text);
    is_reported = true;
}

double verify_arrays(Problem *problem, void *const *arrays, const void *reference) {
    if (slack.key != problem_key(problem))
        forget_slack(problem_key(problem));
    Comparison comparison = compare(problem, arrays, reference);
    for (Progress progress = {0}; be_wants_noisy_run(&progress, slack.runs, comparison.tally) &&
                                  widen_slack(problem, reference);)
        comparison = compare(problem, arrays, reference);
    memset(problem->result, UNWRITTEN, sizeof problem->result);
    if (tally_agrees(comparison.tally))
        return comparison.worst;
    report_first_difference(problem, comparison);
    return INFINITY;
}

double verify_outputs(const BeProblem *described, void *const *buffers, const void *reference) {
    void *arrays[LOOP_MAX_ARRAYS];
    problem_find_in_buffers(described->shape, buffers, NULL, arrays);
    return verify_arrays(described->shape, arrays, reference);
}

/* Any wrong port would agree with an answer that is all NaN or infinite. */
static const char *find_blow_up(const Problem *problem, const char *reference) {
    for (size_t a = 0; a <= loop_program.array_count; a++) {
        const LoopArray *array = &loop_program.arrays[a];
        const char *data = in_block(problem, reference, a);
        size_t count = is_checked(problem, a) ? problem->arrays[a].elements : 0;
        for (const LoopField *field = array->fields; field < array->fields + array->field_count;
             field++) {
            size_t nans = 0, infinities = 0;
#pragma omp parallel for reduction(+ : nans, infinities) if (count >= PARALLEL_ITEMS)
            for (size_t i = 0; i < count; i++) {
                double value = field_load(field, data + i * array->element_bytes);
                nans += isnan(value) != 0;
                infinities += isinf(value) != 0;
            }
            if (nans > count / 2 || (count > 1 && nans + infinities == count))
                return refuse("%.40s leaves %.32s%.16s %s, so nothing can be checked; see to its "
                              "set-up, or take fewer steps",
                              loop_program.file, array->name, field->name,
                              nans > count / 2 ? "mostly NaN" : "all infinite");
        }
    }
    return NULL;
}

static struct {
    uint64_t key;
    char *block;
} known;

void verify_keep_answer(const Problem *problem, void *const *arrays, const void *result) {
    free(known.block);
    known.key = problem_key(problem);
    known.block = memory_allocate(problem->block_bytes);
    for (size_t a = 0; known.block && a <= loop_program.array_count; a++)
        if (is_checked(problem, a))
            memcpy(known.block + problem->arrays[a].block_offset,
                   a < loop_program.array_count ? arrays[a] : result, problem->arrays[a].bytes);
}

const char *verify_expect(const BeProblem *described, void *const *buffers, void *reference) {
    const Problem *problem = described->shape;
    void *arrays[LOOP_MAX_ARRAYS];
    (void)buffers;
    if (known.block && known.key == problem_key(problem)) {
        memcpy(reference, known.block, problem->block_bytes);
    } else {
        regions_start(false);
        fill_block(problem, build_of(WAY_OFFLOAD), reference, arrays);
        RETURN_IF_FAILED(
            regions_call(problem, be_run_on_cpu, arrays, problem_result_in(problem, reference)));
    }
    return find_blow_up(problem, reference);
}
