/* A type that is added to the table reaches no plug-in that was built before it, and one that is
 * not in the table reaches nobody. This program's table takes the place of the real one. */
#include "expect.h"
#include "io/dtype.h"
#include "setting_up.h"

enum { NEWER = 1 << 20, UNLISTED = 1 << 21 };

const Dtype dtype_table[] = {
    {BE_F32, DTYPE_REAL, "f32", "float32", .bytes = 4, .interface = 1},
    {(BeDtype)NEWER, DTYPE_REAL, "newer", "newer", .bytes = 2, .interface = 2},
    {.name = "", .numpy_name = ""},
};

static Registry registry;

static const char *describe(const BeRequest *request, BeProblem *problem) {
    problem->work = (double)request->size;
    be_add_array(problem, BE_OUT | BE_PER_ITEM, BE_F32, 1);
    return NULL;
}

static const char *run(const BeCall *call) {
    (void)call;
    return NULL;
}

static void generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    (void)problem, (void)buffer, (void)data, (void)seed;
}

/* As a plug-in of that interface would; 0 is for built-in code. */
static const Workload *add_workload(unsigned interface, const char *name, unsigned dtypes) {
    registry.interface = interface;
    registry.refusal.status = EXIT_DONE;
    registry.registrar.add_workload(&registry.registrar,
                                    &(BeWorkload){.struct_bytes = sizeof(BeWorkload),
                                                  .name = name,
                                                  .traits = BE_TAKES_INPUT,
                                                  .dtypes = dtypes,
                                                  .describe = describe,
                                                  .generate = generate});
    return registry_workload(&registry, name);
}

static void add_variant(unsigned interface, const char *name, unsigned dtypes) {
    registry.interface = interface;
    registry.refusal.status = EXIT_DONE;
    registry.registrar.add_variants(
        &registry.registrar,
        &(BeVariant){sizeof(BeVariant), "both", name, BE_CPU, dtypes, .run = run}, 1);
}

static bool takes_input_of(const Workload *workload, BeDtype dtype) {
    const BeTable *input = &(BeTable){sizeof(BeTable), "data", 1, 1, dtype, .values = &(float){0}};
    BeProblem problem;
    CaseKey key;
    return job_describe(&(Job){workload, .input_count = 1, .inputs = &input}, &problem, &key,
                        &error);
}

int main(void) {
    registry_start(&registry);
    EXPECT(!add_workload(0, "unlisted", BE_F32 | UNLISTED));
    EXPECT(!add_workload(1, "too-early", BE_F32 | NEWER));

    const Workload *both = add_workload(0, "both", BE_F32 | NEWER);
    add_variant(1, "old", ~0U);
    add_variant(2, "rebuilt", 0);
    add_variant(2, "new", ~0U);
    EXPECT(both && registry_variant(&registry, both, BE_F32, BE_CPU, "rebuilt"));
    EXPECT(both && !registry_variant(&registry, both, NEWER, BE_CPU, "rebuilt"));
    EXPECT(both && registry_variant(&registry, both, BE_F32, BE_CPU, "old"));
    EXPECT(both && !registry_variant(&registry, both, NEWER, BE_CPU, "old"));
    EXPECT(both && registry_variant(&registry, both, NEWER, BE_CPU, "new"));

    const Workload *old = add_workload(1, "old", BE_F32);
    EXPECT(old && takes_input_of(old, BE_F32));
    EXPECT(old && !takes_input_of(old, (BeDtype)NEWER) && strstr(error.message, "came after"));
    return conclude();
}
