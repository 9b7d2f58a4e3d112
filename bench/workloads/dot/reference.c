/* The textbook bound on a long sum's error would pass nearly anything, and a statistical one fails
 * constant data, whose errors all point the same way. So the error is measured: the sum is taken in
 * the working precision, with one running sum and with several interleaved, as variants take it. */
#include "reference.h"

#include "support/macros.h"
#include "workloads/rounding.h"

enum { MAX_LANES = 256 };
static const size_t lane_counts[] = {1, 4, 16, 64, MAX_LANES};

typedef struct {
    long double sum, rounded;
    long double peak, peak_error; /* the largest that the sum and its error have been */
} RunningSum;

typedef struct {
    long double sum, magnitude;
    long double error; /* what this order of addition lost, plus what a like one might */
    bool whole;        /* every product is a whole number */
} SumError;

static void add_term(RunningSum *running, BeDtype dtype, long double term) {
    running->sum += term;
    running->rounded =
        dtype == BE_F64 ? (double)(running->rounded + term) : (float)(running->rounded + term);
    long double size = fabsl(running->sum), error = fabsl(running->rounded - running->sum);
    running->peak = size > running->peak ? size : running->peak;
    running->peak_error = error > running->peak_error ? error : running->peak_error;
}

static SumError sum_in_lanes(const BeProblem *problem, void *const *buffers, size_t lane_count) {
    RunningSum lanes[MAX_LANES] = {{0}};
    SumError result = {.whole = lane_count == 1};
    BeDtype dtype = problem->dtype;
    for (size_t i = 0; i < problem->items; i++) {
        double x = number_at(buffers[DOT_X], dtype, i), y = number_at(buffers[DOT_Y], dtype, i);
        add_term(&lanes[i & (lane_count - 1)], dtype, (long double)x * y);
        result.magnitude += fabsl((long double)x * y);
        result.whole = result.whole && x == floor(x) && y == floor(y);
    }
    long double random_walk = dtype_of(dtype)->roundoff * sqrtl(problem->items) / lane_count;
    for (size_t i = 0; i < lane_count; i++) {
        result.sum += lanes[i].sum;
        result.error += lanes[i].peak_error + random_walk * lanes[i].peak;
    }
    return result;
}

ExpectedSum dot_expect_rounded(const BeProblem *problem, void *const *buffers) {
    SumError results[COUNT_OF(lane_counts)];
#pragma omp parallel for schedule(dynamic) if (problem->items >= PARALLEL_ITEMS)
    for (size_t i = 0; i < COUNT_OF(results); i++)
        results[i] = sum_in_lanes(problem, buffers, lane_counts[i]);
    long double sum = results[COUNT_OF(results) - 1].sum, magnitude = results[0].magnitude;
    long double roundoff = dtype_of(problem->dtype)->roundoff, error = 0;
    if (results[0].whole && magnitude * roundoff <= 1) /* exact in any order */
        return (ExpectedSum){(double)sum, 0};
    for (size_t i = 0; i < COUNT_OF(results); i++)
        error = fmaxl(error, results[i].error);
    /* The rest is for rounding each product, and for adding up the lanes and the threads. */
    long double allowed =
        3 * error + 8 * roundoff * magnitude + problem->items * underflow_of(problem->dtype);
    return (ExpectedSum){(double)sum, (double)fminl(allowed, greatest_error * magnitude)};
}
