#include "verify.h"

#include "fields.h"
#include "support/memory.h"

/* The harness fills outputs with this, and no arithmetic gives such a NaN. */
enum { UNWRITTEN = 0xFF };

static bool is_checked(const Problem *problem, size_t a) {
    return a == loop_program.array_count || problem->arrays[a].roles & BE_OUT;
}

/* The mean size of a field's finite values, and how many are not finite. */
static double typical_size(const Problem *problem, size_t a, const Field *field, const char *data,
                           size_t *unusable) {
    size_t count = problem->arrays[a].elements, bytes = loop_program.arrays[a].element_bytes;
    size_t others = 0;
    double typical = 0;
#pragma omp parallel for reduction(+ : typical, others) if (count >= PARALLEL_ITEMS)
    for (size_t i = 0; i < count; i++) {
        double value = field_load(field, data + i * bytes);
        typical += isfinite(value) ? fabs(value) / (double)count : 0;
        others += isnan(value) != 0;
    }
    *unusable = others;
    return typical;
}

/* Doubles that were worked out from floats are no better than those. */
static double tolerance_of(const Field *field) {
    if (loop_program.tolerance > 0 || field->kind != LOOP_REAL)
        return loop_program.tolerance;
    return dtype_of(loop_program.has_f32 ? BE_F32 : BE_F64)->tolerance;
}

static double excess_of(const Field *field, const char *found, const char *wanted, double typical,
                        double tolerance) {
    if (memcmp(found + field->offset, wanted + field->offset, field->bytes) == 0)
        return 0;
    double given = field_load(field, found), right = field_load(field, wanted);
    if (isnan(given) && isnan(right))
        return (unsigned char)found[field->offset] == UNWRITTEN ? INFINITY : 0;
    if (tolerance == 0 || isinf(right))
        return INFINITY;
    return excess(given - right, tolerance * (fabs(right) + typical) + loop_program.absolute);
}

static void tell_of_first(const Problem *problem, size_t a, size_t i, const Field *field,
                          const char *found, const char *wanted) {
    static bool told;
    LongString words = {""};
    APPEND(words.text,
           "%s: at size %zu, %s%s came out as %.9g, and is %.9g when the loops run in order. If "
           "that is rounding, add strict or tolerance(...) to the #pragma breakeven; or for a sum "
           "that cancels, absolute(...) with an error that does not matter. If not, "
           "iterations depend on each other.",
           loop_program.file, problem_size(problem), problem_name_element(problem, a, i).text,
           field->name, field_load(field, found), field_load(field, wanted));
    if (!told)
        text_print_wrapped(stderr, "", words.text);
    told = true;
}

static inline double real_at(const void *array, bool is_wide, size_t i) {
    return is_wide ? ((const double *)array)[i] : ((const float *)array)[i];
}

/* The usual case, which must cost little beside the loops: plain reals that are all finite. Returns
 * infinity for any other. */
static double compare_reals(size_t a, const void *found, const void *wanted, size_t count) {
    bool is_wide = fields_dtype(a) == BE_F64;
    double total = 0, worst = 0;
    if (!is_wide && fields_dtype(a) != BE_F32)
        return INFINITY;
#pragma omp parallel for simd reduction(+ : total) if (parallel : count >= PARALLEL_ITEMS)
    for (size_t i = 0; i < count; i++)
        total += fabs(real_at(wanted, is_wide, i)) + 0 * real_at(found, is_wide, i);
    double typical = total / (double)count;
    if (!isnormal(typical))
        return INFINITY;
#pragma omp parallel for simd reduction(max : worst) if (parallel : count >= PARALLEL_ITEMS)
    for (size_t i = 0; i < count; i++) {
        double right = real_at(wanted, is_wide, i);
        double ratio = fabs(real_at(found, is_wide, i) - right) / (fabs(right) + typical);
        worst = ratio > worst ? ratio : worst;
    }
    return worst / tolerance_of(fields_of(a)->fields);
}

static double compare_field(const Problem *problem, size_t a, const Field *field, const char *found,
                            const char *wanted) {
    size_t count = problem->arrays[a].elements, bytes = loop_program.arrays[a].element_bytes;
    size_t nans = 0, first_wrong = count;
    double tolerance = tolerance_of(field), worst = 0;
    double typical = tolerance > 0 ? typical_size(problem, a, field, wanted, &nans) : 0;
#pragma omp parallel for reduction(max                                                             \
                                   : worst) reduction(min                                          \
                                                      : first_wrong) if (count >= PARALLEL_ITEMS)
    for (size_t i = 0; i < count; i++) {
        double ratio = excess_of(field, found + i * bytes, wanted + i * bytes, typical, tolerance);
        worst = ratio > worst ? ratio : worst;
        first_wrong = ratio > 1 && i < first_wrong ? i : first_wrong;
    }
    if (first_wrong < count)
        tell_of_first(problem, a, first_wrong, field, found + first_wrong * bytes,
                      wanted + first_wrong * bytes);
    return worst;
}

static const char *find_blow_up(const Problem *problem, const char *reference) {
    for (size_t a = 0; a <= loop_program.array_count; a++) {
        const Fields *list = fields_of(a);
        const char *data = reference + problem->arrays[a].block_offset;
        if (!is_checked(problem, a) || list->count == 0 ||
            compare_reals(a, data, data, problem->arrays[a].elements) == 0)
            continue;
        for (size_t f = 0, nans = 0; f < list->count; f++) {
            typical_size(problem, a, &list->fields[f], data, &nans);
            if (nans > problem->arrays[a].elements / 2)
                return refuse("%.40s leaves %.32s%.16s mostly NaN, so nothing can be checked; see "
                              "to its set-up, or take fewer steps",
                              loop_program.file, loop_program.arrays[a].name, list->fields[f].name);
        }
    }
    return NULL;
}

const char *verify_expect(const BeProblem *described, void *const *buffers, void *reference) {
    Problem *problem = described->shape;
    void *given[LOOP_MAX_ARRAYS], *arrays[LOOP_MAX_ARRAYS];
    problem_find_in_buffers(problem, buffers, NULL, given);
    problem_find_in_block(problem, reference, arrays);
    memory_fill(reference, UNWRITTEN, problem->block_bytes);
    for (size_t a = 0; a < loop_program.array_count; a++)
        if (problem->arrays[a].roles & BE_IN)
            memcpy(arrays[a], given[a], problem->arrays[a].bytes);
    problem_call(problem, &loop_program.serial, arrays,
                 (char *)reference + problem->arrays[loop_program.array_count].block_offset);
    return find_blow_up(problem, reference);
}

double verify_outputs(const BeProblem *described, void *const *buffers, const void *reference) {
    Problem *problem = described->shape;
    void *arrays[LOOP_MAX_ARRAYS + 1];
    double worst = 0;
    problem_find_in_buffers(problem, buffers, NULL, arrays);
    arrays[loop_program.array_count] = problem->result;
    for (size_t a = 0; a <= loop_program.array_count; a++) {
        const char *wanted = (const char *)reference + problem->arrays[a].block_offset;
        if (!is_checked(problem, a) || memcmp(arrays[a], wanted, problem->arrays[a].bytes) == 0)
            continue;
        double quick = compare_reals(a, arrays[a], wanted, problem->arrays[a].elements);
        worst = quick <= 1 ? fmax(worst, quick) : worst;
        for (size_t f = 0; f < fields_of(a)->count && !(quick <= 1); f++)
            worst =
                fmax(worst, compare_field(problem, a, &fields_of(a)->fields[f], arrays[a], wanted));
    }
    memset(problem->result, UNWRITTEN, sizeof problem->result);
    return worst;
}
