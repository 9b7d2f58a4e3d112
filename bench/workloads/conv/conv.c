/* A random mix of the filters is one filter, whose output must be the same mix of the outputs. */
#include "conv.h"

#include "workloads/patterns.h"

typedef struct {
    ConvShape shape;
    Columns images;
} Conv;

enum { MAX_COUNT = 1 << 14, MAX_KERNEL = 31 };

static size_t pixels_of(const BeProblem *problem) {
    const ConvShape *shape = problem->shape;
    return problem->items * (size_t)shape->edge * (size_t)shape->edge;
}

static size_t taps_of(const ConvShape *shape) {
    return (size_t)shape->kernel * (size_t)shape->kernel * (size_t)shape->channels;
}

static const char *take_images(const BeRequest *request, BeProblem *problem, Conv *conv,
                               size_t *channels, size_t *edge) {
    const BeTable *table = request->inputs[0];
    if (request->input_count > 1)
        return refuse_input_count(request, "it", "one table of images");
    conv->images = columns_without(table, table->label_column);
    const size_t *extents = table->extents;
    if (table->dimensions > 4 || (table->dimensions > 2 && extents[1] != extents[2]))
        return refuse("%s must be images x edge x edge, and then perhaps x channels; in NumPy, "
                      "x.transpose(0, 2, 3, 1) puts the channels last",
                      table->name);
    if (table->dimensions > 2 && !be_option(request, "channels", NULL))
        *channels = table->dimensions == 4 ? extents[3] : 1;
    *edge = (size_t)round(sqrt((double)conv->images.width / (double)*channels));
    if (be_option(request, "edge", NULL) || *edge * *edge * *channels != conv->images.width)
        return refuse(
            "each row of %s is a square image, which gives the edge; its %zu values must be a "
            "square times --channels (%zu)",
            table->name, conv->images.width, *channels);
    suit_inputs(request, REALS, table->rows, problem);
    return columns_check(conv->images, problem->items * conv->images.width, problem->dtype,
                         FINITE_VALUES);
}

static const char *describe(const BeRequest *request, BeProblem *problem) {
    Conv conv = {0};
    size_t edge = 56, channels = request->input_count ? 1 : 64, filters = 64, kernel = 3;
    RETURN_IF_FAILED(count_option(request, "edge", 1, MAX_COUNT, &edge));
    RETURN_IF_FAILED(count_option(request, "channels", 1, MAX_COUNT, &channels));
    RETURN_IF_FAILED(count_option(request, "filters", 1, MAX_COUNT, &filters));
    RETURN_IF_FAILED(count_option(request, "kernel", 1, MAX_KERNEL, &kernel));
    if (kernel % 2 == 0)
        return "--kernel must be odd, so that it has a middle";
    if (request->input_count)
        RETURN_IF_FAILED(take_images(request, problem, &conv, &channels, &edge));
    double pixels = (double)problem->items * (double)(edge * edge);
    if (pixels * (double)(channels > filters ? channels : filters) > INT32_MAX ||
        filters * kernel * kernel * channels > INT32_MAX)
        return "an array may have up to 2^31 numbers, as in cuDNN";
    conv.shape = (ConvShape){(int)edge, (int)channels, (int)filters, (int)kernel};
    if (request->input_count)
        RETURN_IF_FAILED(check_sum(
            request, problem, largest_of(conv.images) * (double)(filters * taps_of(&conv.shape))));
    APPEND(problem->params, " edge=%zu channels=%zu filters=%zu kernel=%zu", edge, channels,
           filters, kernel);
    problem->work = 2 * pixels * (double)(filters * taps_of(&conv.shape));
    problem->reference_bytes = (1 + filters + (size_t)pixels) * sizeof(double);
    problem->result_columns = edge * edge * filters;
    be_add_array(problem, BE_IN | BE_PER_ITEM, problem->dtype, edge * edge * channels);
    be_add_array(problem, BE_IN | BE_MODEL, problem->dtype, filters * taps_of(&conv.shape));
    be_add_array(problem, BE_OUT | BE_PER_ITEM, problem->dtype, edge * edge * filters);
    return keep_shape(problem, &conv, sizeof conv);
}

static void generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    const Conv *conv = problem->shape;
    size_t count = be_buffer_bytes(problem, buffer) / be_dtype_bytes(problem->dtype);
    if (buffer == CONV_IMAGES && conv->images.table)
        columns_copy(conv->images, count, problem->dtype, data);
    else
        fill_uniform(data, problem->dtype, count, seed);
}

static double filter_pixel(const BeProblem *problem, const void *images, const double *filter,
                           size_t pixel) {
    const ConvShape *shape = problem->shape;
    size_t edge = (size_t)shape->edge, kernel = (size_t)shape->kernel,
           channels = (size_t)shape->channels;
    double sum = 0;
    for (size_t tap = 0; tap < kernel * kernel; tap++) {
        size_t y = pixel / edge % edge + tap / kernel - kernel / 2,
               x = pixel % edge + tap % kernel - kernel / 2;
        if (y >= edge || x >= edge)
            continue;
        size_t first = ((pixel / edge / edge * edge + y) * edge + x) * channels;
#pragma omp simd reduction(+ : sum)
        for (size_t c = 0; c < channels; c++)
            sum += number_at(images, problem->dtype, first + c) * filter[tap * channels + c];
    }
    return sum;
}

/* The reference is the allowed error, the mix, and then each pixel's sum. Winograd's method, which
 * cuDNN may choose, loses a hundred times what a plain sum does, all over the image. */
static const char *expect(const BeProblem *problem, void *const *buffers, void *reference) {
    const ConvShape *shape = problem->shape;
    size_t taps = taps_of(shape), filters = (size_t)shape->filters;
    double *allowed = reference, *mix = allowed + 1, *sums = mix + filters, squares = 0;
    double *filter = calloc(taps, sizeof *filter);
    if (!filter)
        return "out of memory";
    for (size_t f = 0; f < filters; f++) {
        mix[f] = random_weight(f);
        for (size_t t = 0; t < taps; t++) {
            double term = mix[f] * number_at(buffers[CONV_WEIGHTS], problem->dtype, f * taps + t);
            filter[t] += term;
            squares += term * term;
        }
    }
    double largest =
        max_abs(buffers[CONV_IMAGES], problem->dtype, pixels_of(problem) * (size_t)shape->channels);
    const Dtype *type = dtype_of(problem->dtype);
    *allowed = (1024 + 8 * sqrt((double)taps)) * type->roundoff * sqrt(squares) *
               (largest + type->least_normal);
#pragma omp parallel for if (pixels_of(problem) * taps >= PARALLEL_ITEMS)
    for (size_t pixel = 0; pixel < pixels_of(problem); pixel++)
        sums[pixel] = filter_pixel(problem, buffers[CONV_IMAGES], filter, pixel);
    free(filter);
    return NULL;
}

static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    size_t filters = (size_t)((const ConvShape *)problem->shape)->filters;
    const double *allowed = reference, *mix = allowed + 1, *sums = mix + filters;
    double worst = 0;
#pragma omp parallel for reduction(max : worst) if (pixels_of(problem) * filters >= PARALLEL_ITEMS)
    for (size_t pixel = 0; pixel < pixels_of(problem); pixel++) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t f = 0; f < filters; f++)
            sum += mix[f] * number_at(buffers[CONV_OUT], problem->dtype, pixel * filters + f);
        worst = fmax(worst, excess(sum - sums[pixel], *allowed));
    }
    return worst;
}

static const Option options[] = {
    {"edge", "N", .help = "of a square image (56)", .growth = 2},
    {"channels", "N", .help = "of a pixel (64; or for an input, 1)", .growth = 2},
    {"filters", "N", .help = "the channels that come out (64)", .growth = 2},
    {"kernel", "N", .help = "the edge of a filter, which is odd (3)", .growth = 3},
    {.name = NULL},
};

const Workload conv_workloads[] = {
    {.base = {.name = "conv",
              .summary = "one convolution layer of a network",
              .size_unit = "batch",
              .traits = BE_SLICEABLE | BE_TAKES_INPUT,
              .dtypes = REALS,
              .usual_size = 8,
              .smallest = 1,
              .largest = 256,
              .series = BOTH_PRECISIONS,
              .awkward_sizes = (const size_t[]){1, 9, 0},
              .awkward_options = (const char *const[]){"edge=1 channels=1 filters=1",
                                                       "edge=7 channels=3 filters=17 kernel=5",
                                                       "edge=9 channels=70 filters=65",
                                                       "edge=20 channels=8 filters=2 kernel=1",
                                                       "edge=67 channels=2 filters=5", NULL},
              .describe = describe,
              .generate = generate,
              .expect = expect,
              .verify = verify},
     .suite = SUITE_PATTERNS,
     .options = options,
     .takes_labels = true,
     .model_noun = "the weights",
     .synonyms = "convolution conv2d cnn filter blur"},
    {.base.name = NULL},
};
