#include "histogram.h"

#include "workloads/patterns.h"

enum { MAX_BINS = 1 << 16 };

typedef struct {
    HistogramShape shape;
    Columns numbers;
} Histogram;

static const char *span_values(const BeRequest *request, const BeProblem *problem,
                               Histogram *histogram) {
    double low = 0, high = 0;
    find_range(histogram->numbers, &low, &high);
    RETURN_IF_FAILED(check_sum(request, problem, fmax(-low, high)));
    if (problem->dtype == BE_F32) {
        low = (float)low;
        high = (float)high;
    }
    histogram->shape.low = low;
    histogram->shape.scale = high > low ? histogram->shape.bins / (high - low) : 0;
    return histogram->shape.scale <= dtype_of(problem->dtype)->largest
               ? NULL
               : refuse("%s: its numbers lie too close together to tell their bins apart",
                        request->inputs[0]->name);
}

static const char *describe(const BeRequest *request, BeProblem *problem) {
    size_t bins = 256;
    RETURN_IF_FAILED(count_option(request, "bins", 1, MAX_BINS, &bins));
    Histogram histogram = {
        .shape = {0, (double)bins, (int)bins, !request->input_count && (bins & (bins - 1)) == 0}};
    if (request->input_count > 1)
        return refuse_input_count(request, "it", "one");
    RETURN_IF_FAILED(take_elements(request, 0, problem, &histogram.numbers));
    if (request->input_count)
        RETURN_IF_FAILED(span_values(request, problem, &histogram));
    if (problem->items > UINT32_MAX)
        return "its counts have 32 bits, so the size must be under 2^32";
    APPEND(problem->params, " bins=%zu", bins);
    problem->work = (double)problem->items;
    problem->reference_bytes = bins * sizeof(uint32_t);
    be_add_array(problem, BE_IN | BE_PER_ITEM, problem->dtype, 1);
    be_add_array(problem, BE_OUT, BE_U32, bins);
    return keep_shape(problem, &histogram, sizeof histogram);
}

/* The mean of two uniform numbers, in [0, 1) also as a float. */
static void generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    const Histogram *histogram = problem->shape;
    (void)buffer;
    if (histogram->numbers.table) {
        columns_copy(histogram->numbers, problem->items, problem->dtype, data);
        return;
    }
#pragma omp parallel for if (problem->items >= PARALLEL_ITEMS)
    for (size_t i = 0; i < problem->items; i++) {
        uint64_t bits = random_bits(seed, i);
        set_number(data, problem->dtype, i,
                   (double)(int)((bits >> 41) + (bits & 0x7FFFFF)) * 0x1p-24);
    }
}

static const char *expect(const BeProblem *problem, void *const *buffers, void *reference) {
    const HistogramShape *shape = problem->shape;
    uint32_t *counts = memset(reference, 0, problem->reference_bytes);
    for (size_t i = 0; i < problem->items; i++) {
        double value = number_at(buffers[HISTOGRAM_IN], problem->dtype, i);
        int bin = problem->dtype == BE_F32
                      ? (int)(((float)value - (float)shape->low) * (float)shape->scale)
                      : (int)((value - shape->low) * shape->scale);
        counts[bin < shape->bins ? bin : shape->bins - 1]++;
    }
    return NULL;
}

static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    return memcmp(buffers[HISTOGRAM_COUNTS], reference, problem->reference_bytes) == 0 ? 0 : 2;
}

static const Option options[] = {
    {"bins", "N", .help = "from the least value to the greatest (256)"}, {.name = NULL}};

const Workload histogram_workloads[] = {
    {.base = {.name = "histogram",
              .summary = "how many values fall in each bin",
              ALONG_ELEMENTS,
              .work_unit = "element",
              .traits = BE_SLICEABLE | BE_TAKES_INPUT,
              .series = BOTH_PRECISIONS,
              .awkward_sizes = (const size_t[]){1, 1021, 70001, 0},
              .awkward_options =
                  (const char *const[]){"", "bins=1", "bins=1000", "bins=65536", NULL},
              .describe = describe,
              .generate = generate,
              .expect = expect,
              .verify = verify},
     .suite = SUITE_PATTERNS,
     .options = options,
     .synonyms = "bincount binning"},
    {.base.name = NULL},
};
