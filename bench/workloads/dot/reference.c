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
} Stream;

typedef struct {
    long double sum, magnitude;
    long double error; /* what this order lost, and what one like it could lose by chance */
    bool whole;        /* every product is a whole number */
} Order;

static void add_term(Stream *stream, BeDtype dtype, long double term) {
    stream->sum += term;
    stream->rounded =
        dtype == BE_F64 ? (double)(stream->rounded + term) : (float)(stream->rounded + term);
    long double size = fabsl(stream->sum), error = fabsl(stream->rounded - stream->sum);
    stream->peak = size > stream->peak ? size : stream->peak;
    stream->peak_error = error > stream->peak_error ? error : stream->peak_error;
}

static Order sum_in_lanes(const BeProblem *problem, void *const *buffers, size_t lane_count) {
    Stream lanes[MAX_LANES] = {{0}};
    Order order = {.whole = lane_count == 1};
    BeDtype dtype = problem->dtype;
    for (size_t i = 0; i < problem->items; i++) {
        double x = number_at(buffers[DOT_X], dtype, i), y = number_at(buffers[DOT_Y], dtype, i);
        add_term(&lanes[i & (lane_count - 1)], dtype, (long double)x * y);
        order.magnitude += fabsl((long double)x * y);
        order.whole = order.whole && x == floor(x) && y == floor(y);
    }
    long double chance = dtype_of(dtype)->roundoff * sqrtl(problem->items) / lane_count;
    for (size_t i = 0; i < lane_count; i++) {
        order.sum += lanes[i].sum;
        order.error += lanes[i].peak_error + chance * lanes[i].peak;
    }
    return order;
}

ExpectedSum dot_expect_rounded(const BeProblem *problem, void *const *buffers) {
    Order orders[COUNT_OF(lane_counts)];
#pragma omp parallel for schedule(dynamic) if (problem->items >= PARALLEL_ITEMS)
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        orders[i] = sum_in_lanes(problem, buffers, lane_counts[i]);
    long double sum = orders[COUNT_OF(orders) - 1].sum, magnitude = orders[0].magnitude;
    long double roundoff = dtype_of(problem->dtype)->roundoff, error = 0;
    if (orders[0].whole && magnitude * roundoff <= 1) /* exact in any order */
        return (ExpectedSum){(double)sum, 0};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        error = fmaxl(error, orders[i].error);
    /* The rest is for rounding each product, and for adding up the lanes and the threads. */
    long double allowed =
        3 * error + 8 * roundoff * magnitude + problem->items * underflow_of(problem->dtype);
    return (ExpectedSum){(double)sum, (double)fminl(allowed, greatest_error * magnitude)};
}
