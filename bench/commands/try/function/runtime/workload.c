/* The user's function as a plug-in's workload. */
#include "calls.h"
#include "data.h"
#include "offer.h"
#include "profile.h"
#include "support/memory.h"
#include "variants.h"
#include "verify.h"

static const char *complete(Problem *problem, const BeRequest *request, BeProblem *described) {
    if (described->struct_bytes < sizeof *described)
        return "it was built by a newer breakeven";
    RETURN_IF_FAILED(problem_read(problem, request));
    size_t steps = problem_steps(problem);
    if (request->input_count && data_fixes_size(problem) &&
        request->size != request->inputs[0]->rows)
        return refuse(
            "the inputs' whole numbers may be indices, so the size must be their own, %zu",
            request->inputs[0]->rows);
    RETURN_IF_FAILED(data_check_shapes(problem));
    RETURN_IF_FAILED(profile_find(problem));
    problem_lay_out(problem, described);
    unsigned roles = problem->arrays[loop_program.array_count].bytes ? BE_OUT : 0;
    for (size_t b = 0; b < described->buffer_count; b++)
        roles |= described->buffer_roles[b];
    if (!(roles & BE_OUT))
        return refuse("%s returns nothing and writes to no array but its work arrays, so there is "
                      "no answer to check",
                      loop_program.file);
    double accesses = ceil(profile_predict(&problem->profile, COUNT_ACCESSES, request->size));
    described->work = (loop_program.counts_flops ? problem->flops : accesses) * (double)steps;
    described->launches =
        round(profile_predict(&problem->profile, COUNT_LAUNCHES, request->size) * (double)steps);
    described->traffic_bytes =
        round(profile_predict(&problem->profile, COUNT_TRAFFIC, request->size) * (double)steps);
    described->reference_bytes = problem->block_bytes;
    if (steps > 1)
        APPEND(described->params, "%s=%zu", loop_program.scalars[LOOP_STEPS].name, steps);
    return NULL;
}

static const char *describe(const BeRequest *request, BeProblem *described) {
    described->shape = calloc(1, sizeof(Problem));
    return described->shape ? complete(described->shape, request, described) : "out of memory";
}

static void release(BeProblem *described) {
    Problem *problem = described->shape;
    free(problem->initial);
    problem->initial = NULL;
}

/* The set-up function fills all arrays at once, and the harness asks for them one at a time. If
 * there is no memory for that, the inputs stay NaN, which no reference passes. */
static void generate(const BeProblem *described, size_t buffer, void *data, uint64_t seed) {
    Problem *problem = described->shape;
    void *arrays[LOOP_MAX_ARRAYS];
    bool is_first = !problem->initial, is_last = true;
    (void)seed;
    if (is_first && !(problem->initial = memory_allocate(problem->block_bytes)))
        return;
    problem_find_in_block(problem, problem->initial, arrays);
    if (is_first)
        data_fill(problem, build_of(WAY_SERIAL), arrays);
    for (size_t a = 0; a < loop_program.array_count; a++) {
        const Array *array = &problem->arrays[a];
        if (array->buffer == (int)buffer)
            memcpy((char *)data + array->offset, arrays[a], array->bytes);
        is_last &= !(array->roles & BE_IN) || array->buffer <= (int)buffer;
    }
    if (is_last)
        release(&(BeProblem){.shape = problem});
}

/* That of the first array of reals; or else of the arithmetic. */
static BeDtype precision(void) {
    for (const LoopArray *array = loop_program.arrays;
         array < loop_program.arrays + loop_program.array_count; array++)
        for (const LoopField *field = array->fields; field < array->fields + array->field_count;
             field++)
            if (field->kind == LOOP_REAL)
                return field->bytes == sizeof(double) ? BE_F64 : BE_F32;
    return loop_program.has_f64 && !loop_program.has_f32 ? BE_F64 : BE_F32;
}

BE_PLUGIN(registrar) {
    static const char *options[LOOP_MAX_ARRAYS + 1] = {LOOP_KEPT_OPTION};
    static size_t awkward_sizes[2];
    const LoopProgram *program = &loop_program;
    size_t largest = program->growth == 2 ? 1 << 15 : 1 << 28;
    size_t usual_size = (size_t)be_tried_value(LOOP_USUAL_SIZE);
    size_t least_size = (size_t)be_tried_value(LOOP_LEAST_SIZE);
    for (size_t s = LOOP_STEPS; s < program->scalar_count; s++)
        options[s] = program->scalars[s].name;
    awkward_sizes[0] = 2 * least_size;
    const BeWorkload workload = {.struct_bytes = sizeof workload,
                                 .name = program->name,
                                 .summary = program->file,
                                 .size_unit = program->scalars[LOOP_SIZE].name,
                                 .work_unit = program->counts_flops ? "flop" : "access (est.)",
                                 .traits = BE_TAKES_INPUT | BE_SLICEABLE | BE_GENERATED_PORT,
                                 .dtypes = precision(),
                                 .usual_size = usual_size,
                                 .options = options,
                                 .smallest = least_size,
                                 .largest = largest > 4 * usual_size ? largest : 4 * usual_size,
                                 .growth = program->growth,
                                 .awkward_sizes = awkward_sizes,
                                 .describe = describe,
                                 .generate = generate,
                                 .expect = verify_expect,
                                 .verify = verify_outputs,
                                 .release = release};
    registrar->add_workload(registrar, &workload);
    variants_add(registrar);
    offer_study();
}
