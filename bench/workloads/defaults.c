#include "defaults.h"

#include "builtin.h"

/* Reals from 0.5 to 1.5 are safe to divide by and to take roots and logarithms of. */
static void generate_numbers(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    BeDtype dtype = problem->buffer_dtypes[buffer];
    size_t count = be_buffer_bytes(problem, buffer) / be_dtype_bytes(dtype);
    bool real = dtype_is_real(dtype);
#pragma omp parallel for if (count >= PARALLEL_ITEMS)
    for (size_t i = 0; i < count; i++)
        set_number(data, dtype, i,
                   real ? 0.5 + random_fraction(seed, i)
                        : (double)(1 + random_bits(seed, i) % 100));
}

#define UNLESS_GIVEN(field, value) (void)(workload->field || (workload->field = (value)))

void defaults_complete(BeWorkload *workload) {
    UNLESS_GIVEN(summary, "");
    UNLESS_GIVEN(size_unit, "items");
    UNLESS_GIVEN(work_unit, "flop");
    UNLESS_GIVEN(dtypes, workload->usual_dtype ? workload->usual_dtype : BE_F32);
    UNLESS_GIVEN(usual_dtype, (BeDtype)(workload->dtypes & -workload->dtypes));
    UNLESS_GIVEN(axis, "size");
    UNLESS_GIVEN(largest, (size_t)1 << 26);
    UNLESS_GIVEN(smallest, workload->largest < 16 ? 1 : 16);
    UNLESS_GIVEN(growth, 4);
    UNLESS_GIVEN(usual_size, workload->largest < 1 << 20 ? workload->largest : 1 << 20);
    UNLESS_GIVEN(generate, generate_numbers);
}

bool defaults_generate_for(const BeWorkload *workload) {
    return workload->generate == generate_numbers;
}

static const char *fault_of_buffer(const BeWorkload *workload, const BeProblem *problem,
                                   size_t buffer) {
    unsigned roles = problem->buffer_roles[buffer], dtype = problem->buffer_dtypes[buffer];
    if (!(roles & (BE_IN | BE_OUT)) || roles & ~(unsigned)(BE_IN | BE_OUT | BE_PER_ITEM | BE_MODEL))
        return "needs the role BE_IN or BE_OUT, and none but those, BE_PER_ITEM and BE_MODEL";
    if (problem->buffer_bytes[buffer] == 0)
        return "is empty";
    if (dtype && !dtype_of(dtype)->dtype)
        return "needs a single dtype";
    if (!dtype && roles & BE_IN && defaults_generate_for(workload))
        return "has no type, so it needs a generate function, or be_add_array";
    if (!dtype && roles & BE_OUT && !workload->verify)
        return "has no type, so it needs a verify function, or be_add_array";
    return NULL;
}

const char *defaults_check_problem(const BeWorkload *workload, const BeProblem *problem) {
    unsigned roles = 0;
    if (problem->buffer_count > BE_MAX_BUFFERS)
        return refuse("it has more than the limit of %d buffers", BE_MAX_BUFFERS);
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++) {
        const char *fault = fault_of_buffer(workload, problem, buffer);
        if (fault)
            return refuse("buffer %zu %s", buffer, fault);
        roles |= problem->buffer_roles[buffer];
    }
    if (!(roles & BE_OUT) && !workload->verify)
        return "it has no output, so there is no answer to check";
    if (problem->items == 0 || !(problem->dtype & workload->dtypes))
        return "it has no items, or a dtype that is not among the workload's";
    return problem->work > 0 && isfinite(problem->work)
               ? NULL
               : "its work must be set, to the flops of one call or a guess at them";
}

/* A number that cancelled to near zero is held to the array's typical size, and not to its own. */
double defaults_compare(const BeWorkload *workload, BeDtype dtype, const void *found,
                        const void *wanted, size_t count) {
    if (!dtype_is_real(dtype))
        return memcmp(found, wanted, count * be_dtype_bytes(dtype)) == 0 ? 0 : 2;
    double tolerance = workload->tolerance > 0 ? workload->tolerance : dtype_of(dtype)->tolerance;
    double typical = 0, worst = 0;
#pragma omp parallel for reduction(+ : typical) if (count >= PARALLEL_ITEMS)
    for (size_t i = 0; i < count; i++)
        typical += isfinite(number_at(wanted, dtype, i))
                       ? fabs(number_at(wanted, dtype, i)) / (double)count
                       : 0;
#pragma omp parallel for reduction(max : worst) if (count >= PARALLEL_ITEMS)
    for (size_t i = 0; i < count; i++) {
        double right = number_at(wanted, dtype, i), given = number_at(found, dtype, i);
        double ratio =
            given == right
                ? 0
                : excess(given - right, tolerance * (isinf(right) ? 0 : fabs(right) + typical));
        worst = ratio > worst ? ratio : worst;
    }
    return worst;
}
