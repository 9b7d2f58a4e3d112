/* A small network's forward pass, and its forward and backward pass, on random rows or the user's.
 * reference.c checks them. */
#include "data.h"
#include "reference.h"
#include "support/macros.h"
#include "workloads/builtin.h"

enum { MAX_PARAMETERS = 1 << 30 };

typedef struct {
    MlpShape shape; /* first, as that is all that the variants see */
    MlpData data;
} Network;

typedef struct {
    size_t count, of[MLP_MAX_LAYERS + 1];
    bool uniform; /* the option "width" has set all the hidden ones */
} Widths;

static const char *parse_widths(const char *text, Widths *widths) {
    return parse_counts(text, "-x", widths->of, COUNT_OF(widths->of), &widths->count);
}

static const char *read_widths(const BeRequest *request, Widths *widths) {
    const char *text = be_option(request, "layers", "784,256,128,10");
    const char *wrong = parse_widths(text, widths);
    if (wrong || widths->count < 2)
        return refuse("--layers %s: %s (give 2 to %zu widths, inputs first, such as 784,128,10)",
                      text, wrong ? wrong : "too few numbers", COUNT_OF(widths->of));
    widths->uniform = be_option(request, "width", NULL);
    if (widths->uniform && widths->count == 2)
        return "the network has no hidden layer to give a width";
    for (size_t l = 1; l + 1 < widths->count && widths->uniform; l++)
        RETURN_IF_FAILED(count_option(request, "width", 1, MLP_MAX_WIDTH, &widths->of[l]));
    return NULL;
}

static const char *lay_out(const Widths *widths, MlpShape *shape, BeProblem *problem) {
    APPEND(problem->params, " layers=%zu", widths->of[0]);
    for (size_t l = 0; l + 1 < widths->count; l++) {
        size_t inputs = widths->of[l], outputs = widths->of[l + 1], first = shape->parameters;
        if (inputs > MLP_MAX_WIDTH || outputs > MLP_MAX_WIDTH ||
            first + inputs * outputs > MAX_PARAMETERS)
            return refuse("--layers: %zu inputs to %zu outputs pass the limits of 2^20 units a "
                          "layer and 2^30 weights",
                          inputs, outputs);
        shape->layers[shape->layer_count++] =
            (MlpLayer){inputs, outputs, first, first + inputs * outputs, shape->units};
        shape->parameters += (inputs + 1) * outputs;
        shape->units += outputs;
        /* The first layer passes no deltas further back. */
        double products = !shape->train ? 1 : l == 0 ? 2 : 3;
        problem->work += products * 2 * (double)inputs * (double)outputs * (double)problem->items;
        APPEND(problem->params, "-%s",
               widths->uniform && l + 2 < widths->count ? "w" : short_string("%zu", outputs).text);
    }
    if (widths->uniform)
        APPEND(problem->params, " width=%zu", widths->of[1]);
    if (shape->regression)
        APPEND(problem->params, " loss=squared");
    return NULL;
}

/* Without --layers, the usual network's first and last widths are fitted to the data. */
static const char *take_inputs(const BeRequest *request, const BeProblem *problem, Widths *widths,
                               Network *network) {
    MlpShape *shape = &network->shape;
    MlpData *data = &network->data;
    bool given = be_option(request, "layers", NULL);
    size_t *outputs = &widths->of[widths->count - 1], classes = *outputs;
    RETURN_IF_FAILED(mlp_find_data(request, shape->train, given ? widths->of[0] : 0, data));
    bool labels_matter = data->labels.table && (shape->train || !given);
    if (labels_matter && !given && mlp_has_targets(data)) {
        shape->regression = true;
        classes = 1;
    }
    if (labels_matter && shape->regression)
        RETURN_IF_FAILED(mlp_check_targets(data));
    else if (labels_matter)
        RETURN_IF_FAILED(mlp_count_classes(data, given ? *outputs : 0, &classes));
    widths->of[0] = data->rows.width;
    *outputs = given ? *outputs : classes;
    size_t rows = request->inputs[0]->rows;
    rows = problem->items < rows ? problem->items : rows;
    return columns_check(data->rows, rows * data->rows.width, problem->dtype, FINITE_VALUES);
}

static const char *describe(const BeRequest *request, BeProblem *problem, bool train) {
    Network network = {.shape.train = train};
    const MlpShape *shape = &network.shape;
    Widths widths;
    RETURN_IF_FAILED(read_widths(request, &widths));
    network.shape.regression = widths.of[widths.count - 1] == 1;
    if (request->input_count)
        RETURN_IF_FAILED(take_inputs(request, problem, &widths, &network));
    RETURN_IF_FAILED(lay_out(&widths, &network.shape, problem));
    problem->launches = (double)((train ? 2 : 1) * shape->layer_count);
    BeDtype held_as = dtype_is_narrow(problem->dtype) ? problem->dtype : BE_F32;
    problem->reference_bytes = mlp_reference_bytes(shape, problem->items);
    be_add_array(problem, BE_IN | BE_PER_ITEM, held_as, shape->layers[0].inputs);
    be_add_array(problem, BE_IN | BE_MODEL, held_as, shape->parameters);
    if (train) {
        be_add_array(problem, BE_OUT | BE_MODEL, BE_F32, shape->parameters + 1);
        be_add_array(problem, BE_IN | BE_PER_ITEM, shape->regression ? BE_F32 : BE_I32, 1);
    } else {
        problem->result_columns = shape->layers[shape->layer_count - 1].outputs;
        be_add_array(problem, BE_OUT | BE_PER_ITEM, BE_F32, problem->result_columns);
    }
    return keep_shape(problem, &network, sizeof network);
}

static const char *describe_forward(const BeRequest *request, BeProblem *problem) {
    return describe(request, problem, false);
}

static const char *describe_train(const BeRequest *request, BeProblem *problem) {
    return describe(request, problem, true);
}

static size_t label_of(const BeTable *table, size_t input, size_t inputs, const Settings *settings,
                       bool train) {
    if (inputs > 1)
        return input > 0 && table->label_column == table->columns ? SIZE_MAX : table->label_column;
    const char *layers = settings_get(settings, "layers");
    Widths widths = {0};
    return mlp_label_column(table, train,
                            layers && !parse_widths(layers, &widths) ? widths.of[0] : 0);
}

static bool forward_needs_columns(const BeTable *tables, size_t input, size_t inputs,
                                  const Settings *settings) {
    (void)tables, (void)inputs;
    const char *layers = settings_get(settings, "layers");
    Widths widths = {0};
    return input == 0 && layers && !parse_widths(layers, &widths) && widths.of[0] > 1;
}

static bool train_needs_columns(const BeTable *tables, size_t input, size_t inputs,
                                const Settings *settings) {
    return inputs == 1 || forward_needs_columns(tables, input, inputs, settings);
}

static size_t label_of_forward(const BeTable *table, size_t input, size_t inputs,
                               const Settings *settings) {
    return label_of(table, input, inputs, settings, false);
}

static size_t label_of_train(const BeTable *table, size_t input, size_t inputs,
                             const Settings *settings) {
    return label_of(table, input, inputs, settings, true);
}

/* He's uniform initialisation, for the biases too, so that a lost bias shows. */
static void generate_parameters(const MlpShape *shape, BeDtype dtype, void *parameters,
                                uint64_t seed) {
    for (size_t l = 0; l < shape->layer_count; l++) {
        MlpLayer layer = shape->layers[l];
        double bound = sqrt(6.0 / (double)layer.inputs);
        for (size_t i = layer.weights; i < layer.biases + layer.outputs; i++)
            set_number(parameters, dtype, i, bound * random_signed(seed, i));
    }
}

/* Brings the batch's largest value to 1, as one would before training. */
static void normalise(void *values, BeDtype dtype, size_t count) {
    double largest = 0;
#pragma omp parallel for reduction(max : largest) if (count >= PARALLEL_ITEMS)
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(number_at(values, dtype, i)));
    if (largest == 0)
        return;
#pragma omp parallel for if (count >= PARALLEL_ITEMS)
    for (size_t i = 0; i < count; i++)
        set_number(values, dtype, i, number_at(values, dtype, i) / largest);
}

static void generate_labels(const Network *network, size_t count, void *labels, uint64_t seed) {
    const MlpShape *shape = &network->shape;
    size_t classes = shape->layers[shape->layer_count - 1].outputs;
    bool own = network->data.labels.table;
    if (own && shape->regression)
        columns_copy(network->data.labels, count, BE_F32, labels);
    else if (own)
        mlp_copy_classes(&network->data, count, labels);
    else if (shape->regression)
        fill_uniform(labels, BE_F32, count, seed);
    else
        for (size_t row = 0; row < count; row++)
            ((int32_t *)labels)[row] = (int32_t)(random_bits(seed, row) % classes);
}

static void generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    const Network *network = problem->shape;
    size_t count = problem->items * network->shape.layers[0].inputs;
    BeDtype dtype = problem->buffer_dtypes[buffer];
    if (buffer == MLP_PARAMETERS) {
        generate_parameters(&network->shape, dtype, data, seed);
    } else if (buffer == MLP_LABELS) {
        generate_labels(network, problem->items, data, seed);
    } else if (network->data.rows.table) {
        columns_copy(network->data.rows, count, dtype, data);
        normalise(data, dtype, count);
    } else {
        fill_uniform(data, dtype, count, seed);
    }
}

static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    const BeTable *table = ((const Network *)problem->shape)->data.rows.table;
    return mlp_verify(problem, buffers, reference, table ? table->rows : 0);
}

static const Option options[] = {
    {"layers", "LIST",
     .help = "the network's widths, inputs first; one output is a regression (784,256,128,10)"},
    {"width", "N", .help = "the width of every hidden layer"},
    {.name = NULL},
};
static const char *const precisions[] = {"", "dtype=tf32", "dtype=bf16", NULL};
static const size_t awkward_sizes[] = {1, 7, 9, 33, 193, 0};
static const char *const awkward_options[] = {
    "layers=65,33,17,10", "size=37", "size=5 layers=3,2", "size=131 layers=1100,7,70,17",
    "size=1201 layers=19,24,31,3", "size=1201 layers=7,9,21", "size=8501 layers=8,388,3",
    "size=1 layers=1100,2100,9,16",
    /* Regressions, with and without a hidden layer. */
    "size=33 layers=2,4,1", "size=1 layers=3,1", "size=1201 layers=19,24,31,1",
    "size=601 layers=7,650,1", NULL};

/* The two workloads differ in little else. */
#define MLP_WORKLOAD(its_name, its_summary, pass)                                                  \
    {                                                                                              \
        .base = {.name = (its_name),                                                               \
                 .summary = (its_summary),                                                         \
                 .size_unit = "batch",                                                             \
                 .traits = BE_SLICEABLE | BE_TAKES_INPUT,                                          \
                 .dtypes = BE_F32 | BE_TF32 | BE_BF16,                                             \
                 .usual_size = 256,                                                                \
                 .smallest = 1,                                                                    \
                 .largest = 1 << 16,                                                               \
                 .awkward_sizes = awkward_sizes,                                                   \
                 .awkward_options = awkward_options,                                               \
                 .describe = describe_##pass,                                                      \
                 .generate = generate,                                                             \
                 .expect = mlp_expect,                                                             \
                 .verify = verify},                                                                \
        .suite = SUITE_CLASSIC, .traits = TRAIT_SERVES_MODEL, .precisions = precisions,            \
        .options = options, .takes_labels = true, .needs_columns = pass##_needs_columns,           \
        .label_of = label_of_##pass, .caveat = {                                                   \
            "framework",                                                                           \
            caveat                                                                                 \
        }                                                                                          \
    }

static const char caveat[] = "These are bare kernels. A framework adds its own overhead to every "
                             "operation, on top of these times.";

const Workload mlp_workloads[] = {
    MLP_WORKLOAD("mlp-forward", "a small network's class probabilities, or its predicted values",
                 forward),
    MLP_WORKLOAD("mlp-train",
                 "a small network's forward and backward pass: the loss and every gradient", train),
    {.base.name = NULL},
};
