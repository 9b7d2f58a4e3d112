/* A small network's forward pass, and its forward and backward pass, on random rows or the user's.
 * mlp_reference.c checks them. */
#include "builtin.h"
#include "columns.h"
#include "mlp_reference.h"

enum { MOST_WIDTH = 1 << 20, MOST_PARAMETERS = 1 << 30 };

typedef struct {
    MlpShape shape; /* first, as that is all that the variants see */
    Columns rows, labels;
} Network;

typedef struct {
    size_t count, of[MLP_MAX_LAYERS + 1];
    bool uniform; /* the option "width" has set all the hidden ones */
} Widths;

static const char *read_widths(const BeRequest *request, Widths *widths) {
    const char *text = be_option(request, "layers", "784,256,128,10");
    const char *wrong = parse_counts(text, ",-x", widths->of, COUNT_OF(widths->of), &widths->count);
    if (wrong || widths->count < 2)
        return refuse("--layers %s: %s (give 2 to %zu widths, inputs first, such as 784,128,10)",
                      text, wrong ? wrong : "too few numbers", COUNT_OF(widths->of));
    widths->uniform = be_option(request, "width", NULL);
    if (widths->uniform && widths->count == 2)
        return "the network has no hidden layer to give a width";
    for (size_t l = 1; l + 1 < widths->count && widths->uniform; l++)
        RETURN_IF_FAILED(count_option(request, "width", 1, MOST_WIDTH, &widths->of[l]));
    return NULL;
}

static const char *lay_out(const Widths *widths, MlpShape *shape, BeProblem *problem) {
    APPEND(problem->params, " layers=%zu", widths->of[0]);
    for (size_t l = 0; l + 1 < widths->count; l++) {
        size_t inputs = widths->of[l], outputs = widths->of[l + 1], first = shape->parameters;
        if (inputs > MOST_WIDTH || outputs > MOST_WIDTH ||
            first + inputs * outputs > MOST_PARAMETERS)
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
               widths->uniform && l + 2 < widths->count ? "w" : short_text("%zu", outputs).text);
    }
    if (widths->uniform)
        APPEND(problem->params, " width=%zu", widths->of[1]);
    return NULL;
}

/* A label is the column headed so; or else the last, where one is needed or left over. */
static const char *find_columns(const BeRequest *request, size_t inputs, Network *network) {
    const BeTable *table = request->inputs[0], *labels = request->inputs[request->input_count - 1];
    if (request->input_count > 2)
        return refuse_input_count(request, "the network", "one table, or rows and then labels");
    size_t label = table->label_column;
    if (label == table->columns && request->input_count == 1 &&
        (network->shape.train || (inputs > 0 && table->columns == inputs + 1)))
        label--;
    network->rows = columns_without(table, label);
    if (request->input_count == 2)
        network->labels = all_columns(labels);
    else if (label < table->columns)
        network->labels = one_column(table, label);
    if (network->rows.width == 0)
        return refuse("%s has one column; give the rows first, and then their labels", table->name);
    if (request->input_count == 2 && (columns_count(network->labels) != table->rows ||
                                      (labels->rows > 1 && labels->columns > 1)))
        return refuse("%s is %zu x %zu, and must be one label for each of the %zu rows of %s",
                      labels->name, labels->rows, labels->columns, table->rows, table->name);
    if (inputs > 0 && network->rows.width != inputs)
        return refuse("%s has %zu columns, and --layers needs %zu inputs%s", table->name,
                      table->columns, inputs,
                      request->input_count == 1 && label < table->columns ? " and the label" : "");
    return NULL;
}

/* Over all the labels, so that every size of a sweep has the same network. `outputs` may be 0. */
static const char *count_classes(Columns labels, size_t outputs, size_t *classes) {
    size_t most = outputs ? outputs : MOST_WIDTH;
    *classes = 2;
    for (size_t i = 0; i < columns_count(labels); i++) {
        double label = columns_value(labels, i);
        if (!(label >= 0 && label < (double)most && label == floor(label)))
            return refuse("%s: the label is %g; %sit must be a whole number from 0 to %zu",
                          place_of_row(labels.table, i / labels.width), label,
                          outputs ? short_text("with %zu outputs ", outputs).text : "", most - 1);
        *classes = label < (double)*classes ? *classes : (size_t)label + 1;
    }
    return NULL;
}

/* Without --layers, the usual network's first and last widths are fitted to the data. */
static const char *take_inputs(const BeRequest *request, const BeProblem *problem, Widths *widths,
                               Network *network) {
    bool given = be_option(request, "layers", NULL);
    size_t *outputs = &widths->of[widths->count - 1], classes = *outputs;
    RETURN_IF_FAILED(find_columns(request, given ? widths->of[0] : 0, network));
    if (network->labels.table && (network->shape.train || !given))
        RETURN_IF_FAILED(count_classes(network->labels, given ? *outputs : 0, &classes));
    widths->of[0] = network->rows.width;
    *outputs = given ? *outputs : classes;
    size_t rows = request->inputs[0]->rows;
    rows = problem->items < rows ? problem->items : rows;
    return columns_check(network->rows, rows * network->rows.width, BE_F32, FINITE_VALUES);
}

static const char *describe(const BeRequest *request, BeProblem *problem, bool train) {
    Network network = {.shape.train = train};
    const MlpShape *shape = &network.shape;
    Widths widths;
    RETURN_IF_FAILED(read_widths(request, &widths));
    if (request->input_count)
        RETURN_IF_FAILED(take_inputs(request, problem, &widths, &network));
    RETURN_IF_FAILED(lay_out(&widths, &network.shape, problem));
    problem->reference_bytes = mlp_reference_bytes(shape, problem->items);
    be_add_array(problem, BE_IN | BE_PER_ITEM, BE_F32, shape->layers[0].inputs);
    be_add_array(problem, BE_IN | BE_MODEL, BE_F32, shape->parameters);
    if (train) {
        be_add_array(problem, BE_OUT | BE_MODEL, BE_F32, shape->parameters + 1);
        be_add_array(problem, BE_IN | BE_PER_ITEM, BE_I32, 1);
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

/* He's uniform initialisation, for the biases too, so that a lost bias shows. */
static void generate_parameters(const MlpShape *shape, float *parameters, uint64_t seed) {
    for (size_t l = 0; l < shape->layer_count; l++) {
        MlpLayer layer = shape->layers[l];
        double bound = sqrt(6.0 / (double)layer.inputs);
        for (size_t i = layer.weights; i < layer.biases + layer.outputs; i++)
            parameters[i] = (float)(bound * random_signed(seed, i));
    }
}

/* Brings the batch's largest value to 1, as one would before training. */
static void normalise(float *values, size_t count) {
    float largest = 0;
#pragma omp parallel for reduction(max : largest) if (count >= PARALLEL_ITEMS)
    for (size_t i = 0; i < count; i++)
        largest = fabsf(values[i]) > largest ? fabsf(values[i]) : largest;
    if (largest == 0)
        return;
#pragma omp parallel for if (count >= PARALLEL_ITEMS)
    for (size_t i = 0; i < count; i++)
        values[i] /= largest;
}

static void generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    const Network *network = problem->shape;
    const MlpShape *shape = &network->shape;
    size_t count = problem->items * shape->layers[0].inputs,
           classes = shape->layers[shape->layer_count - 1].outputs;
    if (buffer == MLP_PARAMETERS) {
        generate_parameters(shape, data, seed);
    } else if (buffer == MLP_LABELS && network->labels.table) {
        columns_copy(network->labels, problem->items, BE_I32, data);
    } else if (buffer == MLP_LABELS) {
        for (size_t row = 0; row < problem->items; row++)
            ((int32_t *)data)[row] = (int32_t)(random_bits(seed, row) % classes);
    } else if (network->rows.table) {
        columns_copy(network->rows, count, BE_F32, data);
        normalise(data, count);
    } else {
        fill_uniform(data, BE_F32, count, seed);
    }
}

static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    const BeTable *table = ((const Network *)problem->shape)->rows.table;
    return mlp_verify(problem, buffers, reference, table ? table->rows : 0);
}

static const Option options[] = {
    {"layers", "LIST", .help = "the network's widths, inputs first (784,256,128,10)"},
    {"width", "N", .help = "the width of every hidden layer"},
    {.name = NULL},
};
static const size_t awkward_sizes[] = {1, 7, 9, 33, 193, 0};
static const char *const awkward_options[] = {
    "layers=65,33,17,10",          "size=37",
    "size=5 layers=3,2",           "size=131 layers=1100,7,70,17",
    "size=1201 layers=19,24,31,3", "size=1201 layers=7,9,21",
    "size=8501 layers=8,388,3",    NULL};

/* The two workloads differ in little else. */
#define MLP_WORKLOAD(its_name, its_summary, its_describe)                                          \
    {                                                                                              \
        .base = {.name = (its_name),                                                               \
                 .summary = (its_summary),                                                         \
                 .size_unit = "batch",                                                             \
                 .traits = BE_SLICEABLE | BE_TAKES_INPUT,                                          \
                 .usual_size = 256,                                                                \
                 .smallest = 1,                                                                    \
                 .largest = 1 << 16,                                                               \
                 .awkward_sizes = awkward_sizes,                                                   \
                 .awkward_options = awkward_options,                                               \
                 .describe = (its_describe),                                                       \
                 .generate = generate,                                                             \
                 .expect = mlp_expect,                                                             \
                 .verify = verify},                                                                \
        .suite = SUITE_CLASSIC, .options = options, .caveat = {                                    \
            "framework",                                                                           \
            caveat                                                                                 \
        }                                                                                          \
    }

static const char caveat[] = "These are bare kernels. A framework adds its own overhead to every "
                             "operation, on top of these times.";

const Workload mlp_workloads[] = {
    MLP_WORKLOAD("mlp-forward", "a small network's class probabilities", describe_forward),
    MLP_WORKLOAD("mlp-train",
                 "a small network's forward and backward pass: the loss and every gradient",
                 describe_train),
    {.base.name = NULL},
};
