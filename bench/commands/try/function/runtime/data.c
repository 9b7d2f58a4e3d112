#include "data.h"

#include "calls.h"
#include "fields.h"
#include "support/memory.h"

static const BeTable *table_of(const Problem *problem, size_t a) {
    int input = loop_program.arrays[a].input;
    return input >= 0 && (size_t)input < problem->input_count ? problem->inputs[input] : NULL;
}

const char *data_check_shapes(const Problem *problem) {
    size_t takers = 0;
    for (size_t a = 0; a < loop_program.array_count; a++) {
        const BeTable *table = table_of(problem, a);
        if (!table)
            continue;
        takers++;
        size_t numbers = problem->arrays[a].elements * loop_program.arrays[a].field_count;
        size_t rows = (size_t)problem->arrays[a].extents[0];
        bool is_resized = problem_size(problem) != problem->inputs[0]->rows;
        if (numbers != table->rows * table->columns &&
            !(is_resized && numbers == rows * table->columns))
            return refuse("%s has %zu rows of %zu numbers, and at size %zu the array %s has %zu of "
                          "%zu",
                          table->name, table->rows, table->columns, problem_size(problem),
                          loop_program.arrays[a].name, rows, numbers / rows);
    }
    return takers == problem->input_count
               ? NULL
               : refuse("%s has arrays for %zu of the %zu inputs: they fill the const ones in "
                        "order, or those that input(...) names in the #pragma breakeven",
                        loop_program.file, takers, problem->input_count);
}

const char *data_check_values(const Problem *problem) {
    for (size_t a = 0; a < loop_program.array_count; a++) {
        const BeTable *table = table_of(problem, a);
        const LoopArray *array = &loop_program.arrays[a];
        for (size_t i = 0; table && i < table->rows * table->columns; i++) {
            LoopField field = array->fields[i % array->field_count];
            double value = be_number_at(table->values, table->dtype, i);
            size_t row = i / table->columns;
            bool is_rounded = field.kind != LOOP_REAL && fabs(value) >= 0x1p53;
            if (is_rounded ? fields_dtype(a) != table->dtype : !field_holds(&field, value))
                return refuse("%s, %s %zu: the type of %s%s cannot hold %.17g", table->name,
                              table->lines ? "line" : "row",
                              table->lines ? table->lines[row] : row + 1,
                              loop_program.arrays[a].name, field.name, value);
        }
    }
    return NULL;
}

bool data_fixes_size(const Problem *problem) {
    for (size_t a = 0; a < loop_program.array_count; a++)
        for (size_t f = 0; table_of(problem, a) && f < loop_program.arrays[a].field_count; f++)
            if (loop_program.arrays[a].fields[f].kind != LOOP_REAL)
                return true;
    return false;
}

/* Reals from 0.5 to 1.5 are safe to divide by, and to take roots and logarithms of. */
static double draw(const LoopField *field, uint64_t seed, size_t position) {
    if (field->kind == LOOP_REAL)
        return 0.5 + random_fraction(seed, position);
    uint64_t bits = random_bits(seed, position);
    return (double)(field->kind == LOOP_BOOL ? bits % 2 : 1 + bits % 100);
}

static void fill_array(const Problem *problem, size_t a, char *data) {
    const BeTable *table = table_of(problem, a);
    const LoopArray *array = &loop_program.arrays[a];
    size_t count = problem->arrays[a].elements, bytes = loop_program.arrays[a].element_bytes;
    size_t cells = table ? table->rows * table->columns : 0;
    uint64_t seed = random_bits(problem->seed, a);
    memory_fill(data, 0, problem->arrays[a].bytes);
    if (!table && loop_program.arrays[a].is_set_up)
        return;
    bool is_alike = table && table->dtype == fields_dtype(a);
#pragma omp parallel for if (count >= PARALLEL_ITEMS)
    for (size_t i = 0; i < count; i++) {
        for (size_t f = 0, position = i * array->field_count; f < array->field_count;
             f++, position++) {
            if (is_alike)
                memcpy(data + i * bytes, (const char *)table->values + i % cells * bytes, bytes);
            else
                field_store(&array->fields[f], data + i * bytes,
                            table ? be_number_at(table->values, table->dtype, position % cells)
                                  : draw(&array->fields[f], seed, position));
        }
    }
}

void data_fill(const Problem *problem, const LoopBuild *build, void *const *arrays) {
    for (size_t a = 0; a < loop_program.array_count; a++)
        if (!loop_program.arrays[a].is_work)
            fill_array(problem, a, arrays[a]);
    call_set_up(problem, build, arrays);
}

const char *data_prepare(const Problem *problem, const LoopBuild *build) {
    void *arrays[LOOP_MAX_ARRAYS];
    if (!loop_program.has_set_up || !loop_program.has_state) {
        call_set_up(problem, build, NULL);
        return NULL;
    }
    char *block = memory_allocate(problem->block_bytes);
    if (!block)
        return "out of memory";
    problem_find_in_block(problem, block, arrays);
    data_fill(problem, build, arrays);
    free(block);
    return NULL;
}
