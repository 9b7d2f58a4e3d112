/* What the workloads of the suite `patterns` share. */
#ifndef WORKLOADS_PATTERNS_H
#define WORKLOADS_PATTERNS_H

#include "builtin.h"
#include "columns.h"

enum { REALS = BE_F32 | BE_F64, MAX_EXTENTS = 3 };
#define BOTH_PRECISIONS ((const char *const[]){"dtype=f32", "dtype=f64", NULL})

/* The sweep of a workload whose items are the elements of an array. */
#define ALONG_ELEMENTS                                                                             \
    .size_unit = "elements", .dtypes = REALS, .usual_size = 1 << 20, .smallest = 1 << 10,          \
    .largest = 1 << 26

/* All of an input's numbers, row by row, as the problem's items. With no input, it has no table. */
const char *take_elements(const BeRequest *request, size_t input, BeProblem *problem,
                          Columns *numbers);
/* For an input that gives the whole shape, which no --size may then change. */
const char *take_size(const BeRequest *request, size_t items, BeProblem *problem);
/* From the input or --shape, or else `--dims` extents that all equal the size. The size is the
 * first. Returns NULL, with extents of 1 after those that there are. */
const char *take_extents(const BeRequest *request, size_t usual_dims, BeProblem *problem,
                         size_t extents[MAX_EXTENTS], size_t *dims);

/* From -4 to 4 and never 0, so that sums are exact in any order, and one lost term shows. */
static inline double small_whole_number(uint64_t seed, size_t position) {
    int bits = (int)(random_bits(seed, position) >> 61);
    return bits < 4 ? bits - 4 : bits - 3;
}
/* Copies the user's numbers, or if there are none generates small whole ones. */
void fill_summands(Columns numbers, BeDtype dtype, size_t count, uint64_t seed, void *data);

/* For a workload that sums one array: takes any input, keeps its Columns as the shape, and adds
 * its buffer. generate_summands fills that. */
const char *describe_summands(const BeRequest *request, BeProblem *problem);
void generate_summands(const BeProblem *problem, size_t buffer, void *data, uint64_t seed);

/* Infinite if one of them is NaN. */
double max_abs(const void *values, BeDtype dtype, size_t count);
double max_abs_difference(const void *a, const void *b, BeDtype dtype, size_t count);
/* The least and the greatest of the user's numbers. */
void find_range(Columns numbers, double *low, double *high);
double largest_of(Columns numbers);
/* Refuses the input if sums of that magnitude would overflow the problem's type. */
const char *check_sum(const BeRequest *request, const BeProblem *problem, double magnitude);

#endif
