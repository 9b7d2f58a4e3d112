/* On data as awkward as users' can be, the verifiers pass every variant and fail planted faults.
 * Usage: test_own_data cpu|gpu */
#include "../expect.h"
#include "../setting_up.h"
#include "io/dtype.h"
#include "support/random.h"
#include "workloads/dot/dot.h"
#include "workloads/matmul/matmul.h"
#include "workloads/mlp/mlp.h"

typedef enum {
    SIGNED,
    POSITIVE,
    CONSTANT,
    WHOLE,
    OFFSET,   /* far from zero, with little spread */
    SCALED,   /* each row and each column on a scale of its own */
    RAMP,     /* sums that climb, and come back to zero */
    PERIODIC, /* sums that stay small in order, and climb in each vector lane */
    HUGE_VALUES,
    TINY_VALUES,
    KINDS
} Kind;

static Machine machine;
static Mode mode;

/* `p` runs along the sums, to `k`, and `other` across them. */
static double value_of(Kind kind, BeDtype dtype, size_t factor, size_t other, size_t p, size_t k) {
    static const double period[] = {0.3, 0.1, -0.17, -0.23};
    double random = random_signed(factor, other * k + p), far = dtype == BE_F64 ? 1e148 : 1e15;
    const double values[KINDS] = {
        [SIGNED] = random,
        [POSITIVE] = fabs(random),
        [CONSTANT] = factor ? 0.7 : 0.1,
        [WHOLE] = floor(3 * fabs(random)) + 1,
        [OFFSET] = 1000 + random,
        [SCALED] = ldexp(random, 20 * (int)(other % 3) + (factor ? 9 : -9) * (int)(p % 4)),
        [RAMP] = factor ? 0.7 + 0.01 * (double)other : 2 * (double)p / (double)k - 1.02,
        [PERIODIC] = factor ? 0.7 + 0.01 * (double)other : period[p % 4] + 0.01,
        [HUGE_VALUES] = random * far,
        [TINY_VALUES] = random / far,
    };
    return values[kind];
}

/* The first factor is `across` x k, and the second k x `across`. */
static BeTable table_of(Kind kind, BeDtype dtype, size_t factor, size_t across, size_t k) {
    void *values = malloc(across * k * sizeof(double));
    need(values != NULL);
    for (size_t other = 0; other < across; other++)
        for (size_t p = 0; p < k; p++)
            set_number(values, dtype, factor ? p * across + other : other * k + p,
                       value_of(kind, dtype, factor, other, p, k));
    size_t rows = factor ? k : across, columns = factor ? across : k;
    return (BeTable){.struct_bytes = sizeof(BeTable),
                     .name = "data",
                     .rows = rows,
                     .columns = columns,
                     .dtype = dtype,
                     .values = values,
                     .label_column = columns};
}

static void open_on(ProblemData *problem_data, const char *workload, const char *settings,
                    const BeTable *tables, size_t count) {
    const BeTable *inputs[] = {&tables[0], &tables[count - 1]};
    Job job = {.seed = 7, .input_count = count, .inputs = inputs};
    settings_read(&job.settings, settings);
    need(registry_find(&machine.registry, workload, &job.workload, &error) &&
         problem_data_open(problem_data, &job, &error) && problem_data_fill(problem_data, &error));
}

static double excess_of(Runner *runner) {
    double excess = INFINITY;
    runner_verify(runner, &excess);
    return excess;
}

static void every_variant_passes(ProblemData *problem_data, const char *name) {
    for (size_t i = 0; i < machine.registry.variant_count; i++) {
        const BeVariant *variant = &machine.registry.variants[i];
        if (!variant_serves(variant, problem_data->instance.workload,
                            problem_data->instance.problem.dtype) ||
            (variant->side == BE_CPU) != (mode == MODE_HOST))
            continue;
        for (int threads = mode == MODE_HOST; threads <= 2 * (mode == MODE_HOST); threads++) {
            Runner runner;
            if (runner_open(&runner, &machine, problem_data, (Case){variant, mode, threads},
                            usual_chunking)) {
                call_once(&runner);
                double excess = excess_of(&runner);
                EXPECT_FOR(short_string("%s, %s: %.3g", name, variant->name, excess).text,
                           excess <= 1);
            }
            runner_close(&runner);
        }
    }
}

/* Each of a few results in turn is made `share` too large, and then NaN. Results that cancel to
 * nearly nothing are passed over, by taking the largest of each few. */
static void faults_show(ProblemData *problem_data, size_t buffer, double share, const char *name) {
    Runner runner;
    BeDtype dtype = problem_data->instance.problem.dtype;
    runner_open(&runner, &machine, problem_data,
                case_of(&machine, problem_data, "tuned", MODE_HOST), usual_chunking);
    call_once(&runner);
    void *output = runner.call.buffers[buffer];
    size_t count = be_buffer_bytes(&problem_data->instance.problem, buffer) / be_dtype_bytes(dtype);
    for (size_t first = 0; first < 3 && first < count; first++) {
        size_t at = first;
        for (size_t i = first; i < count && i < 12; i += 3)
            at = fabs(number_at(output, dtype, i)) > fabs(number_at(output, dtype, at)) ? i : at;
        double right = number_at(output, dtype, at);
        set_number(output, dtype, at, right * (1 + share));
        EXPECT_FOR(short_string("%s: %.3g", name, excess_of(&runner)).text, excess_of(&runner) > 1);
        set_number(output, dtype, at, NAN);
        EXPECT_FOR(name, !(excess_of(&runner) <= 1));
        set_number(output, dtype, at, right);
    }
    runner_close(&runner);
}

static void try_product(const char *workload, Kind kind, BeDtype dtype, size_t m, size_t n,
                        size_t k, double share) {
    BeTable tables[] = {table_of(kind, dtype, 0, m, k), table_of(kind, dtype, 1, n, k)};
    ShortString name =
        short_string("%s %zux%zux%zu %s, kind %d", workload, m, n, k, dtype_of(dtype)->name, kind);
    ProblemData problem_data;
    open_on(&problem_data, workload, "", tables, 2);
    EXPECT_FOR(name.text, problem_data.instance.problem.dtype == dtype);
    every_variant_passes(&problem_data, name.text);
    faults_show(&problem_data, same(workload, "dot") ? DOT_SUM : MATMUL_C,
                dtype == BE_F64 ? share * 0x1p-29 : share, name.text);
    problem_data_close(&problem_data);
    free((void *)tables[0].values);
    free((void *)tables[1].values);
}

/* A large batch that cycles through few rows adds the same gradient over and over. */
static void try_network(const char *workload, Kind kind, size_t rows) {
    BeTable table = table_of(kind, BE_F32, 0, rows, 9);
    for (size_t row = 0; row < rows; row++)
        ((float *)table.values)[row * 9 + 8] = (float)(row % 3);
    ShortString name = short_string("%s on %zu rows, kind %d", workload, rows, kind);
    ProblemData problem_data;
    open_on(&problem_data, workload, "size=8000 layers=8,6,3", &table, 1);
    every_variant_passes(&problem_data, name.text);
    faults_show(&problem_data, MLP_OUTPUT, 0.5, name.text);
    problem_data_close(&problem_data);
    free((void *)table.values);
}

int main(int argc, char **argv) {
    mode = argc == 2 && same(argv[1], "gpu") ? MODE_PAGEABLE : MODE_HOST;
    open_machine(&machine, mode == MODE_HOST);
    if (mode != MODE_HOST && !machine_has_gpu(&machine)) {
        printf("skipped: %s\n", machine.no_gpu);
        return SKIPPED;
    }
    for (Kind kind = 0; kind < KINDS; kind++) {
        for (BeDtype dtype = BE_F32; dtype <= BE_F64; dtype++) {
            double cancelling = kind == RAMP || kind == PERIODIC ? 20 : 1;
            try_product("dot", kind, dtype, 1, 1, 1000, 3e-4 * cancelling);
            try_product("dot", kind, dtype, 1, 1, 30011, 0.02 * cancelling);
            try_product("matmul", kind, dtype, 13, 70, 100, 1e-3 * cancelling);
            try_product("matmul", kind, dtype, 4, 17, 5001, 0.02 * cancelling);
            try_product("matmul", kind, dtype, 3, 2, 9001, 0.05 * cancelling);
        }
        try_network("mlp-forward", kind, 50);
        try_network("mlp-train", kind, 1);
        try_network("mlp-train", kind, 50);
    }
    machine_close(&machine);
    return conclude();
}
