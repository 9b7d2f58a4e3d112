#include "patterns.h"

const char *take_elements(const BeRequest *request, size_t input, BeProblem *problem,
                          Columns *numbers) {
    *numbers = (Columns){0};
    if (request->input_count == 0)
        return NULL;
    const BeTable *table = request->inputs[input], *first = request->inputs[0];
    *numbers = all_columns(table);
    if (table->rows * table->columns != first->rows * first->columns)
        return refuse("%s has %zu values and %s has %zu; they must have the same number",
                      first->name, first->rows * first->columns, table->name,
                      table->rows * table->columns);
    suit_inputs(request, REALS, columns_count(*numbers), problem);
    return columns_check(*numbers, problem->items, problem->dtype, FINITE_VALUES);
}

static const char *refuse_shape_options(const BeRequest *request) {
    return be_option(request, "shape", NULL) || be_option(request, "dims", NULL)
               ? "--shape and --dims exclude --input: the file gives the shape"
               : NULL;
}

const char *take_size(const BeRequest *request, size_t items, BeProblem *problem) {
    suit_inputs(request, REALS, items, problem);
    RETURN_IF_FAILED(refuse_shape_options(request));
    return problem->items == items
               ? NULL
               : refuse("%s has the size %zu, and no part of it stands for another",
                        request->inputs[0]->name, items);
}

/* An extent of 1 is no dimension. */
static const char *extents_of_input(const BeRequest *request, BeProblem *problem, size_t *extents,
                                    size_t *dims) {
    const BeTable *table = request->inputs[0];
    const size_t as_table[BE_MOST_EXTENTS] = {table->rows, table->columns};
    const size_t *all = table->dimensions > 2 ? table->extents : as_table;
    RETURN_IF_FAILED(refuse_shape_options(request));
    size_t found = 0;
    for (size_t d = 0; d < BE_MOST_EXTENTS; d++)
        if (all[d] > 1 && found++ < MAX_EXTENTS)
            extents[found - 1] = all[d];
    if (found > MAX_EXTENTS || table->dimensions > BE_MOST_EXTENTS)
        return refuse("%s has %zu dimensions, and at most three will do", table->name,
                      table->dimensions);
    *dims = found > 0 ? found : 1;
    suit_inputs(request, REALS, extents[0], problem);
    return NULL;
}

static const char *extents_of_shape(const BeRequest *request, size_t *extents, size_t *dims) {
    const char *shape = be_option(request, "shape", NULL);
    size_t given_dims = *dims;
    const char *wrong = parse_extents(shape, extents, MAX_EXTENTS, dims);
    if (wrong)
        return refuse("--shape %s: %s", shape, wrong);
    size_t whole = 0;
    if (given_dims == 1 && *dims > 1 && !parse_count(shape, &whole))
        return refuse("--shape %s: a comma may part thousands or extents; write %zu, or put x "
                      "between the extents",
                      shape, whole);
    if (be_option(request, "dims", NULL) && given_dims != *dims)
        return refuse("--shape %s does not have the %zu extents of --dims", shape, given_dims);
    return NULL;
}

const char *take_extents(const BeRequest *request, size_t usual_dims, BeProblem *problem,
                         size_t extents[MAX_EXTENTS], size_t *dims) {
    bool is_cube = request->input_count == 0 && !be_option(request, "shape", NULL);
    *dims = usual_dims;
    RETURN_IF_FAILED(count_option(request, "dims", 1, MAX_EXTENTS, dims));
    for (size_t d = 0; d < MAX_EXTENTS; d++)
        extents[d] = is_cube && d < *dims ? problem->items : 1;
    if (request->input_count > 0)
        RETURN_IF_FAILED(extents_of_input(request, problem, extents, dims));
    else if (!is_cube)
        RETURN_IF_FAILED(extents_of_shape(request, extents, dims));
    if (be_option(request, "size", NULL))
        extents[0] = problem->items;
    problem->items = extents[0];
    APPEND(problem->params, " dims=%zu", *dims);
    for (size_t d = 1; !is_cube && d < *dims; d++)
        APPEND(problem->params, d == 1 ? " by=%zu" : "x%zu", extents[d]);
    return (double)extents[0] * (double)extents[1] * (double)extents[2] <= 0x1p48
               ? NULL
               : "that size is larger than any memory";
}

void fill_summands(Columns numbers, BeDtype dtype, size_t count, uint64_t seed, void *data) {
    if (numbers.table) {
        columns_copy(numbers, count, dtype, data);
        return;
    }
#pragma omp parallel for if (count >= PARALLEL_ITEMS)
    for (size_t i = 0; i < count; i++)
        set_number(data, dtype, i, small_whole_number(seed, i));
}

const char *describe_summands(const BeRequest *request, BeProblem *problem) {
    Columns numbers;
    if (request->input_count > 1)
        return refuse_input_count(request, "it", "one");
    RETURN_IF_FAILED(take_elements(request, 0, problem, &numbers));
    if (numbers.table)
        RETURN_IF_FAILED(check_sum(request, problem, largest_of(numbers) * (double)problem->items));
    problem->work = (double)problem->items;
    be_add_array(problem, BE_IN | BE_PER_ITEM, problem->dtype, 1);
    return keep_shape(problem, &numbers, sizeof numbers);
}

void generate_summands(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    (void)buffer;
    fill_summands(*(const Columns *)problem->shape, problem->dtype, problem->items, seed, data);
}

static inline double abs_or_infinity(double value) {
    return value == value ? fabs(value) : INFINITY;
}

double max_abs(const void *values, BeDtype dtype, size_t count) {
    double largest = 0;
#pragma omp parallel for simd reduction(max : largest) if (parallel : count >= PARALLEL_ITEMS)
    for (size_t i = 0; i < count; i++) {
        double size = abs_or_infinity(number_at(values, dtype, i));
        largest = size > largest ? size : largest;
    }
    return largest;
}

double max_abs_difference(const void *a, const void *b, BeDtype dtype, size_t count) {
    double largest = 0;
#pragma omp parallel for simd reduction(max : largest) if (parallel : count >= PARALLEL_ITEMS)
    for (size_t i = 0; i < count; i++) {
        double gap = abs_or_infinity(number_at(a, dtype, i) - number_at(b, dtype, i));
        largest = gap > largest ? gap : largest;
    }
    return largest;
}

void find_range(Columns numbers, double *low, double *high) {
    *low = INFINITY;
    *high = -INFINITY;
    for (size_t i = 0; i < columns_count(numbers); i++) {
        double value = columns_value(numbers, i);
        *low = value < *low ? value : *low;
        *high = value > *high ? value : *high;
    }
}

double largest_of(Columns numbers) {
    double low = 0, high = 0;
    find_range(numbers, &low, &high);
    return fmax(-low, high);
}

const char *check_sum(const BeRequest *request, const BeProblem *problem, double magnitude) {
    if (2 * magnitude <= dtype_of(problem->dtype)->largest)
        return NULL;
    return refuse("%s: its numbers are too large to compute with in %s; scale them%s",
                  request->inputs[0]->name, dtype_of(problem->dtype)->name,
                  problem->dtype == BE_F64 ? "" : ", or use --dtype f64");
}
