#include "reference.h"

#include "workloads/rounding.h"

/* Rows go through together, so that each weight is fetched once for all of them. */
enum { ROWS = 16 };

/* With SSE2 alone, the reference of a large batch takes seconds. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define WIDEST_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

/* f32 may put a unit on the other side of its ReLU's kink if it is this near, relative to its
 * layer's root mean square. The gradient then rightly differs, by more than any rounding. */
static const double kink = 1e-5;
/* Errors of f32 allowed in a probability or a linear output, and in a tensor relative to the size
 * of its terms. */
static const double output_tolerance = 2e-5, tensor_tolerance = 2e-5;

/* tf32 and bf16 add noise of their own, in each product whose factors are rounded: this share of a
 * layer's root mean square, at twice the standard deviation or more. The first layer's factors are
 * bf16 already. A GPU may truncate tf32 factors, and those errors add up. The tolerances grow by
 * multiples of it. */
static double noise_after(BeDtype dtype, size_t layers) {
    const Dtype *type = dtype_of(dtype);
    return dtype_is_narrow(dtype) ? type->roundoff * sqrt((double)layers - 1)
                                  : type->factor_roundoff * (2 + (double)layers);
}
static const double kink_noise_factor = 2, output_noise_factor = 4, tensor_noise_factor = 2;

/* The training reference: the gradient and the loss, then one of these for each layer. */
typedef struct {
    double weight_terms, bias_terms; /* the sums of the squares of every row's contribution */
    double weight_kink_error, bias_kink_error; /* likewise, of what the kinks could change */
} Allowance;

typedef struct {
    const MlpShape *shape;
    const float *parameters;
    BeDtype dtype;
    size_t width;   /* the inputs and all units */
    double *values; /* [ROWS x width]: the inputs, then each layer's units before the ReLU */
    double *deltas; /* [(ROWS + 1) x width], with units near the kink off; the last row is spare */
    double *sums;   /* this thread's part of the training reference */
} Worker;

static size_t train_doubles(const MlpShape *shape) {
    return shape->parameters + 1 + shape->layer_count * (sizeof(Allowance) / sizeof(double));
}

static size_t classes_of(const MlpShape *shape) {
    return shape->layers[shape->layer_count - 1].outputs;
}

size_t mlp_reference_bytes(const MlpShape *shape, size_t rows) {
    return sizeof(double) * (shape->train ? train_doubles(shape) : rows * classes_of(shape));
}

static size_t outputs_at(const Worker *worker, size_t l) {
    return worker->shape->layers[0].inputs + worker->shape->layers[l].units_before;
}

static double input_of(const Worker *worker, size_t row, size_t l, size_t i) {
    size_t first = outputs_at(worker, l) - worker->shape->layers[l].inputs;
    double value = worker->values[row * worker->width + first + i];
    return l > 0 && value < 0 ? 0 : value;
}

static double sum_of_squares(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i] * values[i];
    return sum;
}

WIDEST_VECTORS static void forward(const Worker *worker, size_t rows) {
    for (size_t l = 0; l < worker->shape->layer_count; l++) {
        MlpLayer layer = worker->shape->layers[l];
        double *units = worker->values + outputs_at(worker, l);
        for (size_t row = 0; row < rows; row++)
            for (size_t j = 0; j < layer.outputs; j++)
                units[row * worker->width + j] = worker->parameters[layer.biases + j];
        for (size_t i = 0; i < layer.inputs; i++) {
            const float *weights = worker->parameters + layer.weights + i * layer.outputs;
            for (size_t row = 0; row < rows; row++) {
                double input = input_of(worker, row, l, i), *out = units + row * worker->width;
                for (size_t j = 0; j < (input == 0 ? 0 : layer.outputs); j++)
                    out[j] += input * weights[j];
            }
        }
    }
}

/* Returns the log of the normaliser. */
static double probabilities_of(const double *logits, size_t classes, double *probabilities) {
    double most = -INFINITY, sum = 0;
    for (size_t j = 0; j < classes; j++)
        most = fmax(most, logits[j]);
    for (size_t j = 0; j < classes; j++)
        sum += exp(logits[j] - most);
    for (size_t j = 0; j < classes; j++)
        probabilities[j] = exp(logits[j] - most) / sum;
    return most + log(sum);
}

/* Fills in the deltas below the last layer's. A unit counts as active above `side` times the kink's
 * width. Returns whether any unit was within that width. */
WIDEST_VECTORS static bool backward(const Worker *worker, size_t row, double side, double *deltas) {
    bool is_near_kink = false;
    for (size_t l = worker->shape->layer_count - 1; l > 0; l--) {
        MlpLayer layer = worker->shape->layers[l];
        const double *above = deltas + outputs_at(worker, l);
        const double *units = worker->values + row * worker->width + outputs_at(worker, l - 1);
        double size = sqrt(sum_of_squares(units, layer.inputs) / (double)layer.inputs);
        double near = kink * size + kink_noise_factor * noise_after(worker->dtype, l) * size;
        for (size_t i = 0; i < layer.inputs; i++) {
            const float *weights = worker->parameters + layer.weights + i * layer.outputs;
            size_t count = units[i] > side * near ? layer.outputs : 0;
            double sum = 0;
#pragma omp simd reduction(+ : sum)
            for (size_t j = 0; j < count; j++)
                sum += weights[j] * above[j];
            deltas[outputs_at(worker, l - 1) + i] = sum;
            is_near_kink |= fabs(units[i]) < near;
        }
    }
    return is_near_kink;
}

/* Adds one row to the allowances. `other` is its deltas with the units near the kink on its other
 * side. */
static void allow_for(const Worker *worker, size_t row, const double *deltas, const double *other) {
    Allowance *allowances = (Allowance *)(worker->sums + worker->shape->parameters + 1);
    for (size_t l = 0; l < worker->shape->layer_count; l++) {
        MlpLayer layer = worker->shape->layers[l];
        double inputs = 0, terms = 0, kink_error = 0;
        for (size_t i = 0; i < layer.inputs; i++)
            inputs += input_of(worker, row, l, i) * input_of(worker, row, l, i);
        for (size_t j = outputs_at(worker, l); j < outputs_at(worker, l) + layer.outputs; j++) {
            terms += deltas[j] * deltas[j];
            kink_error += (deltas[j] - other[j]) * (deltas[j] - other[j]);
        }
        allowances[l].weight_terms += inputs * terms;
        allowances[l].bias_terms += terms;
        allowances[l].weight_kink_error += inputs * kink_error;
        allowances[l].bias_kink_error += kink_error;
    }
}

/* Takes the last layer's deltas of a row's own loss, and finds all those of the batch's mean. */
static void pass_back(const Worker *worker, size_t row, double loss, size_t batch) {
    double *deltas = worker->deltas + row * worker->width;
    double *other = worker->deltas + ROWS * worker->width;
    worker->sums[worker->shape->parameters] += loss / (double)batch;
    for (size_t j = worker->width - classes_of(worker->shape); j < worker->width; j++)
        other[j] = deltas[j] /= (double)batch;
    bool is_near_kink = backward(worker, row, 1, deltas);
    if (is_near_kink)
        backward(worker, row, -1, other);
    allow_for(worker, row, deltas, is_near_kink ? other : deltas);
}

static void find_class_deltas(const Worker *worker, size_t row, int32_t label, size_t batch) {
    size_t classes = classes_of(worker->shape), top = (row + 1) * worker->width - classes;
    const double *logits = worker->values + top;
    double loss = probabilities_of(logits, classes, worker->deltas + top) - logits[label];
    worker->deltas[top + (size_t)label] -= 1;
    pass_back(worker, row, loss, batch);
}

/* The weights keep outputs near 1. A smaller output comes from terms that cancel, and has the same
 * absolute error. */
static double scale_of(double output) {
    return fmax(1, fabs(output));
}

/* An output that nearly hits its target still has its own rounding error. So the allowance is for a
 * residual of some size, and the deltas, which are in proportion to the residual, are scaled
 * afterwards. */
static void find_target_deltas(const Worker *worker, size_t row, double target, size_t batch) {
    double *deltas = worker->deltas + row * worker->width;
    double output = worker->values[(row + 1) * worker->width - 1], residual = output - target;
    double allowed_for =
        fmax(fabs(residual), scale_of(output) / (dtype_is_reduced(worker->dtype) ? 1 : 4));
    deltas[worker->width - 1] = 2 * allowed_for;
    pass_back(worker, row, residual * residual, batch);
    for (size_t j = outputs_at(worker, 0); j < worker->width; j++)
        deltas[j] *= residual / allowed_for;
}

/* A layer's biases follow its weights, as the weights of one more input that is always 1. */
WIDEST_VECTORS static void add_gradient(const Worker *worker, size_t rows) {
    for (size_t l = 0; l < worker->shape->layer_count; l++) {
        MlpLayer layer = worker->shape->layers[l];
        for (size_t i = 0; i <= layer.inputs; i++) {
            double *gradient = worker->sums + layer.weights + i * layer.outputs;
            for (size_t row = 0; row < rows; row++) {
                const double *deltas = worker->deltas + row * worker->width + outputs_at(worker, l);
                double input = i < layer.inputs ? input_of(worker, row, l, i) : 1;
                for (size_t j = 0; j < (input == 0 ? 0 : layer.outputs); j++)
                    gradient[j] += input * deltas[j];
            }
        }
    }
}

static void pass_rows(const Worker *worker, const BeProblem *problem, void *const *buffers,
                      size_t first, double *reference) {
    size_t rows = problem->items - first < ROWS ? problem->items - first : ROWS;
    const MlpShape *shape = worker->shape;
    size_t inputs = shape->layers[0].inputs, classes = classes_of(shape);
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < inputs; i++)
            worker->values[row * worker->width + i] =
                number_at(buffers[MLP_INPUTS], problem->buffer_dtypes[MLP_INPUTS],
                          (first + row) * inputs + i);
    forward(worker, rows);
    for (size_t row = 0; row < rows; row++) {
        const double *outputs = worker->values + (row + 1) * worker->width - classes;
        size_t at = first + row, batch = problem->items;
        if (shape->train && shape->regression)
            find_target_deltas(worker, row, ((const float *)buffers[MLP_LABELS])[at], batch);
        else if (shape->train)
            find_class_deltas(worker, row, ((const int32_t *)buffers[MLP_LABELS])[at], batch);
        else if (shape->regression)
            reference[at] = *outputs;
        else
            probabilities_of(outputs, classes, reference + at * classes);
    }
    if (shape->train)
        add_gradient(worker, rows);
}

static const char *expect_with(const BeProblem *problem, void *const *buffers,
                               const float *parameters, void *reference) {
    const MlpShape *shape = problem->shape;
    size_t width = shape->layers[0].inputs + shape->units;
    size_t sums = shape->train ? train_doubles(shape) : 0;
    bool out_of_memory = false;
    memset(reference, 0, problem->reference_bytes);
    /* Each thread has sums of its own, so a very large network gets one thread. */
#pragma omp parallel reduction(|| : out_of_memory) if (problem->items > 64 && sums < 1 << 24)
    {
        double *memory = calloc((2 * ROWS + 1) * width + sums, sizeof *memory);
        out_of_memory = !memory;
        Worker worker = {shape, parameters, problem->dtype, width, memory, NULL, NULL};
        if (memory) {
            worker.deltas = memory + ROWS * width;
            worker.sums = worker.deltas + (ROWS + 1) * width;
        }
        bool has_sums = false;
#pragma omp for schedule(dynamic)
        for (size_t first = 0; first < problem->items; first += ROWS) {
            has_sums = memory != NULL;
            if (memory)
                pass_rows(&worker, problem, buffers, first, reference);
        }
#pragma omp critical
        for (size_t i = 0; i < sums && has_sums; i++)
            ((double *)reference)[i] += worker.sums[i];
        free(memory);
    }
    return out_of_memory ? "out of memory" : NULL;
}

const char *mlp_expect(const BeProblem *problem, void *const *buffers, void *reference) {
    if (!dtype_is_narrow(problem->dtype))
        return expect_with(problem, buffers, buffers[MLP_PARAMETERS], reference);
    size_t count = ((const MlpShape *)problem->shape)->parameters;
    float *widened = malloc(count * sizeof *widened);
    if (!widened)
        return "out of memory";
    for (size_t i = 0; i < count; i++)
        widened[i] = (float)be_number_at(buffers[MLP_PARAMETERS], problem->dtype, i);
    const char *failure = expect_with(problem, buffers, widened, reference);
    free(widened);
    return failure;
}

/* Errors in random rows' terms partly cancel. The user's rows may be alike, or repeat, and then
 * every addition errs the same way. */
typedef struct {
    double drift;   /* the share of a sum that may be lost so */
    double repeats; /* how often each row, and so each unit near the kink, comes up */
    double noise;   /* of the type, which a row that repeats has again each time */
} Correlation;

static Correlation correlation_of(size_t batch, size_t own_rows, double noise) {
    if (own_rows == 0)
        return (Correlation){0, 1, noise};
    return (Correlation){fmin((double)batch * 0x1p-25, (double)greatest_error),
                         ceil((double)batch / (double)own_rows), noise};
}

static double check_tensor(const float *found, const double *expected, size_t count, double terms,
                           double kink_error, Correlation correlation) {
    double squares = 0, size = sum_of_squares(expected, count);
    for (size_t i = 0; i < count; i++)
        squares += (found[i] - expected[i]) * (found[i] - expected[i]);
    double rounding = fmax(tensor_tolerance * sqrt(terms + size), correlation.drift * sqrt(size));
    rounding += tensor_noise_factor * correlation.noise * sqrt(correlation.repeats * terms + size);
    return excess(sqrt(squares), rounding + 2 * sqrt(correlation.repeats * kink_error));
}

double mlp_verify(const BeProblem *problem, void *const *buffers, const void *reference,
                  size_t own_rows) {
    const MlpShape *shape = problem->shape;
    const float *found = buffers[MLP_OUTPUT];
    const double *expected = reference;
    double worst = 0;
    if (!shape->train) {
        double noise = output_noise_factor * noise_after(problem->dtype, shape->layer_count);
        for (size_t i = 0; i < problem->items * classes_of(shape); i++) {
            /* An error in the logits moves a probability p by at most 2 p (1 - p) times as much. */
            double scale = scale_of(expected[i]);
            double gain = shape->regression ? scale : 2 * expected[i] * (1 - expected[i]);
            worst = fmax(worst,
                         excess(found[i] - expected[i], output_tolerance * scale + noise * gain));
        }
        return worst;
    }
    Correlation correlation = correlation_of(problem->items, own_rows,
                                             noise_after(problem->dtype, shape->layer_count + 1));
    const Allowance *allowances = (const Allowance *)(expected + shape->parameters + 1);
    for (size_t l = 0; l < shape->layer_count; l++) {
        MlpLayer layer = shape->layers[l];
        worst = fmax(worst, check_tensor(found + layer.weights, expected + layer.weights,
                                         layer.inputs * layer.outputs, allowances[l].weight_terms,
                                         allowances[l].weight_kink_error, correlation));
        worst = fmax(worst, check_tensor(found + layer.biases, expected + layer.biases,
                                         layer.outputs, allowances[l].bias_terms,
                                         allowances[l].bias_kink_error, correlation));
    }
    return fmax(worst, check_tensor(found + shape->parameters, expected + shape->parameters, 1, 1,
                                    0, correlation));
}
