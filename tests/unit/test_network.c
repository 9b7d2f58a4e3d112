/* The network's variants on one side really learn, and their gradients are the loss's slopes.
 * Usage: test_network cpu|gpu DIGITS.csv */
#include "expect.h"
#include "io/arrays/input.h"
#include "io/dtype.h"
#include "setting_up.h"
#include "workloads/mlp/mlp.h"

static Machine machine;
static Mode mode;

typedef struct {
    ProblemData problem_data;
    Runner runner;
    float *parameters, *output;
    size_t count; /* of parameters */
} Network;

static void open_network(Network *network, const char *workload, const char *variant,
                         const char *settings, const BeTable *input) {
    open_problem_data(&network->problem_data, &machine, workload, settings, input);
    need(runner_open(&network->runner, &machine, &network->problem_data,
                     case_of(&machine, &network->problem_data, variant, mode), usual_chunking) ||
         FAIL(&error, EXIT_FAILED, "%s", network->runner.cause));
    void *buffers[BE_MAX_BUFFERS];
    instance_buffers(&network->problem_data.instance, network->problem_data.instance.host, 0,
                     buffers);
    network->parameters = buffers[MLP_PARAMETERS];
    network->output = buffers[MLP_OUTPUT];
    network->count = ((const MlpShape *)network->problem_data.instance.problem.shape)->parameters;
}

static void close_network(Network *network) {
    runner_close(&network->runner);
    problem_data_close(&network->problem_data);
}

static double loss_with(Network *network, size_t parameter, float change) {
    float kept = network->parameters[parameter];
    network->parameters[parameter] += change;
    call_once(&network->runner);
    network->parameters[parameter] = kept;
    return network->output[network->count];
}

static void check_slopes(const char *variant, const char *settings) {
    const float step = 0x1p-10F;
    Network network;
    open_network(&network, "mlp-train", variant, settings, NULL);
    double largest = 0;
    for (size_t i = 0; i < network.count; i++) {
        double slope = (loss_with(&network, i, step) - loss_with(&network, i, -step)) / (2 * step);
        loss_with(&network, i, 0);
        EXPECT_FOR(
            short_string("%s, parameter %zu: %g, slope %g", variant, i, network.output[i], slope)
                .text,
            fabs(network.output[i] - slope) < 1e-3);
        largest = fmax(largest, fabs(slope));
    }
    EXPECT(largest > 0.1);
    close_network(&network);
}

/* Every fifth row is held out. */
static BeTable part_of(const BeTable *all, bool held_out) {
    BeTable part = *all;
    double *values = malloc(all->rows * all->columns * sizeof *values);
    need(values != NULL);
    part.values = values;
    part.dtype = BE_F64;
    part.lines = NULL;
    part.rows = 0;
    for (size_t row = 0; row < all->rows; row++) {
        if ((row % 5 == 0) != held_out)
            continue;
        for (size_t i = 0; i < all->columns; i++)
            *values++ = be_number_at(all->values, all->dtype, row * all->columns + i);
        part.rows++;
    }
    return part;
}

static double accuracy_of(Network *network, const BeTable *rows) {
    size_t right = 0;
    call_once(&network->runner);
    for (size_t row = 0; row < rows->rows; row++) {
        size_t best = 0;
        for (size_t digit = 1; digit < 10; digit++)
            best =
                network->output[row * 10 + digit] > network->output[row * 10 + best] ? digit : best;
        right +=
            (double)best == be_number_at(rows->values, rows->dtype, (row + 1) * rows->columns - 1);
    }
    return (double)right / (double)rows->rows;
}

/* Full-batch gradient descent with momentum. The weights add up their steps in f32. */
static void check_learning(const char *variant, BeDtype dtype, const BeTable *seen,
                           const BeTable *held_out) {
    Network learner, judge;
    ShortString settings = short_string("layers=64,128,10 dtype=%s", dtype_of(dtype)->name);
    open_network(&learner, "mlp-train", variant, settings.text, seen);
    open_network(&judge, "mlp-forward", variant, settings.text, held_out);
    EXPECT(accuracy_of(&judge, held_out) < 0.3);
    float *velocity = calloc(2 * learner.count, sizeof *velocity);
    need(velocity != NULL);
    float *weights = velocity + learner.count;
    for (size_t i = 0; i < learner.count; i++)
        weights[i] = (float)number_at(learner.parameters, dtype, i);
    for (int step = 0; step < 100; step++) {
        call_once(&learner.runner);
        for (size_t i = 0; i < learner.count; i++) {
            weights[i] += velocity[i] = 0.9F * velocity[i] - 0.2F * learner.output[i];
            set_number(learner.parameters, dtype, i, weights[i]);
        }
    }
    memcpy(judge.parameters, learner.parameters, learner.count * be_dtype_bytes(dtype));
    double accuracy = accuracy_of(&judge, held_out);
    printf("%s, %s: %.1f%% of %zu held-out digits\n", variant, dtype_of(dtype)->name,
           100 * accuracy, held_out->rows);
    EXPECT_FOR(variant, accuracy >= 0.95);
    free(velocity);
    close_network(&learner);
    close_network(&judge);
}

int main(int argc, char **argv) {
    static const char *const variants[] = {"plain", "tuned", "cublas"};
    BeTable digits;
    need(argc == 3 &&
         input_read_as(argv[2], &(InputChoices){0}, &digits, &(ReadSummary){0}, &error));
    mode = same(argv[1], "gpu") ? MODE_PAGEABLE : MODE_HOST;
    open_machine(&machine, mode == MODE_HOST);
    if (mode != MODE_HOST && !machine_has_gpu(&machine)) {
        printf("skipped: %s\n", machine.no_gpu);
        input_free(&digits);
        return SKIPPED;
    }
    BeTable seen = part_of(&digits, false), held_out = part_of(&digits, true);
    for (size_t i = 0; i < (mode == MODE_HOST ? 2 : 3); i++) {
        check_slopes(variants[i], "size=9 layers=5,7,6,3");
        check_slopes(variants[i], "size=9 layers=5,7,6,1");
        FOR_EACH_DTYPE (type, BE_F32 | BE_TF32 | BE_BF16)
            if (mode == MODE_HOST ? type->dtype != BE_TF32
                                  : 10 * machine.gpu->info.major >= type->tensor_cores_from)
                check_learning(variants[i], type->dtype, &seen, &held_out);
    }
    free((void *)seen.values);
    free((void *)held_out.values);
    input_free(&digits);
    machine_close(&machine);
    return conclude();
}
