#include "columns.h"

#include "builtin.h"
#include "support/memory.h"

Columns all_columns(const BeTable *table) {
    return columns_without(table, SIZE_MAX);
}

Columns one_column(const BeTable *table, size_t column) {
    return (Columns){table, column, 1, SIZE_MAX};
}

Columns columns_without(const BeTable *table, size_t column) {
    return (Columns){table, 0, table->columns - (column < table->columns), column};
}

/* Where a value lies in the table's array. */
static size_t index_of(Columns columns, size_t row, size_t column) {
    column += columns.first;
    return row * columns.table->columns + column + (column >= columns.skipped);
}

static size_t used_of(Columns columns, size_t count) {
    return count < columns_count(columns) ? count : columns_count(columns);
}

double columns_value(Columns columns, size_t i) {
    size_t index = columns.width == columns.table->columns
                       ? i
                       : index_of(columns, i / columns.width, i % columns.width);
    return be_number_at(columns.table->values, columns.table->dtype, index);
}

const char *place_of_row(const BeTable *table, size_t row) {
    static char place[512];
    SET_TEXT(place, "%.400s, %s %zu", table->name, table->lines ? "line" : "row",
             table->lines ? table->lines[row] : row + 1);
    return place;
}

const char *refuse_value(Columns columns, size_t i, const char *what) {
    const BeTable *table = columns.table;
    size_t row = i / columns.width, column = index_of(columns, 0, i % columns.width);
    size_t place = place_of_column(table, column);
    return refuse("%s%s: %s", place_of_row(table, row),
                  table->columns > 1 || place > 1 ? short_string(", column %zu", place).text : "",
                  what);
}

static bool holds(BeDtype dtype, const BeTable *table, size_t index) {
    double value = be_number_at(table->values, table->dtype, index);
    if (dtype == table->dtype || dtype == BE_F64)
        return true;
    const Dtype *type = dtype_of(dtype);
    if (type->kind == DTYPE_REAL) /* half a step past the largest, a value rounds to infinity */
        return !isfinite(value) ||
               fabs(value) < type->largest + ldexp(type->roundoff, ilogb(type->largest));
    if (table->dtype == BE_U64 && dtype == BE_I64) /* f64 is too coarse to tell */
        return ((const uint64_t *)table->values)[index] <= INT64_MAX;
    double span = ldexp(1, 8 * (int)type->bytes);
    double least = type->kind == DTYPE_SIGNED ? -span / 2 : 0;
    return value >= least && value < least + span && value == floor(value);
}

static const char *refuse_unfit(Columns columns, size_t i, double value, BeDtype dtype,
                                Allowed allowed) {
    if (isfinite(value))
        return refuse_value(
            columns, i, short_string("%s cannot hold %.15g", dtype_of(dtype)->name, value).text);
    const char *fault = isnan(value) ? "missing or NaN" : "infinite";
    ShortString what =
        allowed == FINITE_VALUES
            ? short_string("the value is %s, so no answer could be checked", fault)
            : short_string("the value is %s, which %s cannot hold", fault, dtype_of(dtype)->name);
    return refuse_value(columns, i, what.text);
}

const char *columns_check(Columns columns, size_t count, BeDtype dtype, Allowed allowed) {
    const BeTable *table = columns.table;
    bool may_be_infinite = allowed == FINITE_VALUES && dtype_is_real(table->dtype);
    if (!may_be_infinite && (dtype == table->dtype || dtype == BE_F64))
        return NULL;
    size_t used = used_of(columns, count), largest_at = 0;
    double largest = 0;
    for (size_t row = 0, i = 0; i < used; row++) {
        for (size_t column = 0; column < columns.width && i < used; column++, i++) {
            size_t index = index_of(columns, row, column);
            double value = be_number_at(table->values, table->dtype, index);
            if ((may_be_infinite && !isfinite(value)) || !holds(dtype, table, index))
                return refuse_unfit(columns, i, value, dtype, allowed);
            if (fabs(value) > largest) {
                largest = fabs(value);
                largest_at = i;
            }
        }
    }
    bool may_vanish = dtype_is_narrow(dtype) || (allowed == FINITE_VALUES && dtype != table->dtype);
    if (may_vanish && largest > 0 && largest < dtype_of(dtype)->least_normal)
        return refuse_value(
            columns, largest_at,
            short_string("even %.3g, the largest value, is too small for %s; scale the data",
                         largest, dtype_of(dtype)->name)
                .text);
    return NULL;
}

static void convert(const BeTable *table, size_t index, BeDtype dtype, void *data, size_t i) {
    double value = be_number_at(table->values, table->dtype, index);
    bool wide_integers = table->dtype & (BE_U64 | BE_I64) && dtype & (BE_U64 | BE_I64);
    size_t bytes = be_dtype_bytes(dtype);
    if (dtype == table->dtype || wide_integers)
        memcpy((char *)data + i * bytes, (const char *)table->values + index * bytes, bytes);
    else
        set_number(data, dtype, i, value);
}

void columns_copy(Columns columns, size_t count, BeDtype dtype, void *data) {
    size_t used = used_of(columns, count), bytes = be_dtype_bytes(dtype);
    if (dtype == columns.table->dtype && columns.width == columns.table->columns)
        memcpy(data, columns.table->values, used * bytes);
    else
        for (size_t row = 0, i = 0; i < used; row++)
            for (size_t column = 0; column < columns.width && i < used; column++, i++)
                convert(columns.table, index_of(columns, row, column), dtype, data, i);
    memory_repeat(data, used * bytes, count * bytes);
}

bool first_is_matrix(const BeTable *tables, size_t input, size_t inputs, const Settings *settings) {
    (void)tables, (void)inputs, (void)settings;
    return input == 0;
}
