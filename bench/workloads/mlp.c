/* A small network's forward pass, and its forward and backward pass, on random rows or the user's.
 * mlp_reference.c checks them. */
#include "builtin.h"
#include "mlp_reference.h"

enum { MOST_WIDTH = 1 << 20, MOST_PARAMETERS = 1 << 30 };

typedef struct {
    MlpShape shape; /* first, as that is all that the variants see */
    const BeTable *input;
    size_t label_column;
    double input_scale; /* brings the input's largest value to 1, as one would before training */
} Network;

static const char *read_layers(const BeRequest *request, MlpShape *shape, BeProblem *problem) {
    const char *text = be_option(request, "layers", "784,256,128,10");
    size_t widths[MLP_MAX_LAYERS + 1], count = 0;
    const char *wrong = parse_counts(text, ",-x", widths, COUNT_OF(widths), &count);
    if (wrong || count < 2)
        return refuse("--layers %s: %s (give 2 to %zu widths, inputs first, such as 784,128,10)",
                      text, wrong ? wrong : "too few numbers", COUNT_OF(widths));
    APPEND(problem->params, " layers=%zu", widths[0]);
    for (size_t l = 0; l + 1 < count; l++) {
        size_t inputs = widths[l], outputs = widths[l + 1], first = shape->parameters;
        if (inputs > MOST_WIDTH || outputs > MOST_WIDTH ||
            first + inputs * outputs > MOST_PARAMETERS)
            return refuse("--layers %s: the limits are 2^20 units a layer and 2^30 weights", text);
        shape->layers[shape->layer_count++] =
            (MlpLayer){inputs, outputs, first, first + inputs * outputs, shape->units};
        shape->parameters += (inputs + 1) * outputs;
        shape->units += outputs;
        /* The first layer passes no deltas further back. */
        double products = !shape->train ? 1 : l == 0 ? 2 : 3;
        problem->work += products * 2 * (double)inputs * (double)outputs * (double)problem->items;
        APPEND(problem->params, "-%zu", outputs);
    }
    return NULL;
}

static double input_at(const Network *network, size_t row, size_t i) {
    return be_number_at(network->input->values, network->input->dtype,
                        row * network->input->columns + i + (i >= network->label_column));
}

static double label_at(const Network *network, size_t row) {
    return be_number_at(network->input->values, network->input->dtype,
                        row * network->input->columns + network->label_column);
}

static const char *check_input(Network *network) {
    const BeTable *table = network->input;
    const MlpShape *shape = &network->shape;
    size_t inputs = shape->layers[0].inputs,
           classes = shape->layers[shape->layer_count - 1].outputs;
    bool named = table->label_column < table->columns;
    network->label_column = named ? table->label_column : inputs;
    if (table->columns != inputs + 1 && (shape->train || named || table->columns != inputs))
        return refuse("%s has %zu columns, and --layers needs %zu inputs and then the label",
                      table->name, table->columns, inputs);
    double largest = 0;
    for (size_t row = 0; row < table->rows; row++) {

        for (size_t i = 0; i < inputs; i++) {
            if (!isfinite(input_at(network, row, i)))
                return refuse("%s, line %zu: input %zu is missing or infinite", table->name,
                              table->lines[row], i + 1);
            largest = fmax(largest, fabs(input_at(network, row, i)));
        }
        double label = shape->train ? label_at(network, row) : 0;
        if (!(label >= 0 && label < (double)classes && label == floor(label)))
            return refuse("%s, line %zu: the label is %g; with %zu outputs it "
                          "must be a whole number from 0 to %zu",
                          table->name, table->lines[row], label, classes, classes - 1);
    }
    network->input_scale = largest > 1e-300 ? 1 / largest : 1;
    return NULL;
}

static const char *describe(const BeRequest *request, BeProblem *problem, bool train) {
    Network network = {.shape.train = train,
                       .input = request->input_count ? request->inputs[0] : NULL};
    const MlpShape *shape = &network.shape;
    const char *wrong = read_layers(request, &network.shape, problem);
    if (!wrong && network.input)
        wrong = check_input(&network);
    if (wrong)
        return wrong;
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

/* A batch larger than the user's table cycles through it. */
static void generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    const Network *network = problem->shape;
    const MlpShape *shape = &network->shape;
    const BeTable *table = network->input;
    size_t inputs = shape->layers[0].inputs,
           classes = shape->layers[shape->layer_count - 1].outputs;
    if (buffer == MLP_PARAMETERS) {
        generate_parameters(shape, data, seed);
    } else if (table) {
        for (size_t row = 0; row < problem->items; row++) {

            if (buffer == MLP_LABELS)
                ((int32_t *)data)[row] = (int32_t)label_at(network, row % table->rows);
            for (size_t i = 0; i < inputs && buffer == MLP_INPUTS; i++)
                ((float *)data)[row * inputs + i] =
                    (float)(input_at(network, row % table->rows, i) * network->input_scale);
        }
    } else if (buffer == MLP_LABELS) {
        for (size_t row = 0; row < problem->items; row++)
            ((int32_t *)data)[row] = (int32_t)(random_bits(seed, row) % classes);
    } else {
        fill_uniform(data, BE_F32, problem->items * inputs, seed);
    }
}

static const char *const options[] = {"layers", NULL};
static const size_t awkward_sizes[] = {1, 7, 9, 33, 193, 0};
static const char *const awkward_options[] = {
    "layers=65,33,17,10",          "size=37",
    "size=5 layers=3,2",           "size=131 layers=1100,7,70,17",
    "size=1201 layers=19,24,31,3", "size=1201 layers=7,9,21",
    "size=8501 layers=8,388,3",    NULL};

/* What the two workloads have in common. */
#define MLP_FIELDS                                                                                 \
    .struct_bytes = sizeof(BeWorkload), .size_unit = "batch", .work_unit = "flop",                 \
    .traits = BE_SLICEABLE | BE_TAKES_INPUT, .dtypes = BE_F32, .usual_dtype = BE_F32,              \
    .usual_size = 256, .options = options, .axis = "size", .smallest = 1, .largest = 1 << 16,      \
    .growth = 4, .awkward_sizes = awkward_sizes, .awkward_options = awkward_options,               \
    .generate = generate, .expect = mlp_expect, .verify = mlp_verify

const BeWorkload mlp_forward_workload = {
    MLP_FIELDS,
    .name = "mlp-forward",
    .summary = "a small network's class probabilities",
    .describe = describe_forward,
};

const BeWorkload mlp_train_workload = {
    MLP_FIELDS,
    .name = "mlp-train",
    .summary = "a small network's forward and backward pass: the loss and every gradient",
    .describe = describe_train,
};
