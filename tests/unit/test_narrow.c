/* The narrow types: their rounding, the AMX and dot-product engines on instructions that are
 * written out in C, and the faults that matmul's verifier must catch in them. */
#include "expect.h"
#include "io/dtype.h"
#include "io/halves.h"
#include "setting_up.h"
#include "support/macros.h"
#include "workloads/matmul/matmul.h"

void matmul_register_in_c_32(BeRegistrar *registrar);
void mlp_register_in_c_32(BeRegistrar *registrar);
MultiplyAdd *amx_ceiling_loop_in_c_32(BeDtype dtype);

static Machine machine;

static uint16_t stored(BeDtype dtype, double value) {
    uint16_t half = 0;
    dtype_of(dtype)->store(&half, 0, value);
    return half;
}

static double value_of(BeDtype dtype, uint16_t half) {
    return dtype_of(dtype)->load(&half, 0);
}

/* Every value stays, and the point midway to the next goes to the even one of the two. */
static void check_rounding(BeDtype dtype, uint16_t infinity) {
    size_t faults = 0;
    for (uint16_t half = 0; half < infinity; half++) {
        uint16_t next = (uint16_t)(half + 1);
        double value = value_of(dtype, half), above = value_of(dtype, next);
        faults += stored(dtype, value) != half || stored(dtype, -value) != (half | 0x8000);
        faults +=
            next < infinity && (stored(dtype, (value + above) / 2) != (half % 2 ? next : half) ||
                                stored(dtype, 0.6 * value + 0.4 * above) != half ||
                                stored(dtype, 0.4 * value + 0.6 * above) != next);
    }
    EXPECT(faults == 0);
    EXPECT(value_of(dtype, (uint16_t)(infinity - 1)) == dtype_of(dtype)->largest);
    EXPECT(stored(dtype, INFINITY) == infinity && isinf(value_of(dtype, infinity)));
    EXPECT(isnan(value_of(dtype, stored(dtype, NAN))));
}

static bool passes(Runner *runner) {
    return runner_verify(runner, &(double){0});
}

static void check_engines(const char *workload, const char *settings, BeDtype dtype) {
    static const char *const variants[] = {"amx", "avx512-dot"};
    ShortString all = short_string("%s dtype=%s", settings, dtype_of(dtype)->name);
    ProblemData problem_data;
    open_problem_data(&problem_data, &machine, workload, all.text, NULL);
    for (size_t i = 0; i < (dtype == BE_F16 ? 1 : COUNT_OF(variants)); i++) {
        for (int threads = 1; threads <= 3; threads += 2) {
            Runner runner;
            Case what = case_of(&machine, &problem_data, variants[i], MODE_HOST);
            what.threads = threads;
            need(what.variant &&
                 runner_open(&runner, &machine, &problem_data, what, usual_chunking));
            call_once(&runner);
            EXPECT_FOR(short_string("%s %s %s", variants[i], workload, all.text).text,
                       passes(&runner));
            runner_close(&runner);
        }
    }
    problem_data_close(&problem_data);
}

typedef enum {
    NO_FAULT,
    CUT_SHORT, /* as tensor cores do, which is no fault either */
    STEP_DROPPED,
    SUMMED_NARROW,
    ROUNDED_ONCE,
    OFF_BY_ONE,
} Fault;

static double narrowed(BeDtype dtype, double sum) {
    return dtype == BE_I8 ? (int16_t)(int32_t)sum : value_of(dtype, stored(dtype, sum));
}

static double sum_with(Fault fault, const BeCall *call, size_t i, size_t j) {
    const BeMatmulShape *shape = call->problem->shape;
    BeDtype dtype = call->problem->dtype;
    double sum = 0;
    for (size_t p = fault == STEP_DROPPED; p < shape->k; p++) {
        sum += be_number_at(call->buffers[MATMUL_A], dtype, i * shape->k + p) *
               be_number_at(call->buffers[MATMUL_B], dtype, p * shape->n + j);
        if (p % 16 == 15 && fault == SUMMED_NARROW)
            sum = narrowed(dtype, sum);
        if (p % 8 == 7 && fault == CUT_SHORT && dtype != BE_I8)
            sum = fabs((double)(float)sum) > fabs(sum) ? nextafterf((float)sum, 0) : (float)sum;
    }
    return fault == ROUNDED_ONCE ? narrowed(dtype, sum) : sum + (fault == OFF_BY_ONE && i + j == 0);
}

static void plant_faults(BeDtype dtype, const char *shape, Fault last) {
    ProblemData problem_data;
    Runner runner;
    ShortString settings = short_string("shape=%s dtype=%s", shape, dtype_of(dtype)->name);
    open_problem_data(&problem_data, &machine, "matmul", settings.text, NULL);
    need(runner_open(&runner, &machine, &problem_data,
                     case_of(&machine, &problem_data, "tuned", MODE_HOST), usual_chunking));
    const BeProblem *problem = runner.call.problem;
    size_t n = problem->result_columns;
    for (Fault fault = NO_FAULT; fault <= last; fault++) {
        for (size_t cell = 0; cell < problem->items * n; cell++)
            set_number(runner.call.buffers[MATMUL_C], problem->buffer_dtypes[MATMUL_C], cell,
                       sum_with(fault, &runner.call, cell / n, cell % n));
        EXPECT_FOR(short_string("%s, fault %d", settings.text, fault).text,
                   passes(&runner) == (fault <= CUT_SHORT));
    }
    runner_close(&runner);
    problem_data_close(&problem_data);
}

/* It returns one of its sums, which grows with each product of 32 x 32 x 64 bytes. */
static void check_ceiling_loop(void) {
    const size_t flops = (size_t)2 * 32 * 32 * 64;
    MultiplyAdd *loop = amx_ceiling_loop_in_c_32(BE_I8);
    uint32_t once = (uint32_t)loop(flops);
    EXPECT(once != 0 && (uint32_t)loop(flops + 1) == 2 * once);
    EXPECT((uint32_t)loop(3 * flops) == 3 * once);
}

int main(void) {
    static const char *const shapes[] = {
        "shape=1x1x1",      "shape=32x32x64",     "shape=33x65x67",   "shape=2x3x4201",
        "shape=70x67x2051", "shape=3x1000x1027",  "shape=131x1x130",  "shape=7x611x1030",
        "shape=6x7x17001",  "shape=101x390x1088", "shape=1100x40x512"};
    static const char *const networks[] = {"size=1 layers=3,2", "size=37 layers=65,33,17,10",
                                           "size=801 layers=19,40,1"};
    check_rounding(BE_BF16, 0x7F80);
    check_rounding(BE_F16, 0x7C00);
    EXPECT(stored(BE_F16, 1) == 0x3C00 && stored(BE_F16, 0x1p-24) == 1 &&
           stored(BE_BF16, -2) == 0xC000);

    check_ceiling_loop();

    open_machine(&machine, true);
    registry_start(&machine.registry);
    matmul_register_in_c_32(&machine.registry.registrar);
    mlp_register_in_c_32(&machine.registry.registrar);
    FOR_EACH_DTYPE (type, BE_BF16 | BE_F16 | BE_I8) {
        for (size_t i = 0; i < COUNT_OF(shapes); i++)
            check_engines("matmul", shapes[i], type->dtype);
        plant_faults(type->dtype, "64x16x512", OFF_BY_ONE);
        plant_faults(type->dtype, "64x4x16384", SUMMED_NARROW);
    }
    for (size_t i = 0; i < COUNT_OF(networks); i++) {
        check_engines("mlp-forward", networks[i], BE_BF16);
        check_engines("mlp-train", networks[i], BE_BF16);
    }
    return conclude();
}
