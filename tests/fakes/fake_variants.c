#include "fake_device.h"

#include "core/machine/machine.h"
#include "cpu.h"
#include "io/dtype.h"
#include "support/macros.h"
#include "workloads/registry.h"

/* ---- toy: out = in + 1 ---- */

static const char *describe_toy(const BeRequest *request, BeProblem *problem) {
    (void)request;
    problem->work = (double)problem->items;
    be_add_array(problem, BE_IN | BE_PER_ITEM, BE_U32, 1);
    be_add_array(problem, BE_OUT | BE_PER_ITEM, BE_U32, 1);
    return NULL;
}

static void generate_toy(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    (void)buffer;
    for (size_t i = 0; i < problem->items; i++)
        ((uint32_t *)data)[i] = (uint32_t)(seed % 1000 + i);
}

static double verify_toy(const BeProblem *problem, void *const *buffers, const void *reference) {
    (void)reference;
    double faults = 0;
    for (size_t i = 0; i < problem->items; i++)
        faults += ((const uint32_t *)buffers[1])[i] != ((const uint32_t *)buffers[0])[i] + 1;
    return 2 * faults;
}

static void add_to_items(const BeCall *call, uint32_t term) {
    const uint32_t *in = call->buffers[0];
    uint32_t *out = call->buffers[1];
    for (size_t i = call->first, end = i + call->count; i < end; i++)
        out[i] = in[i] + term;
}

static const char *toy_on_cpu(const BeCall *call) {
    add_to_items(call, 1);
    fake_charge_cpu((double)call->count * fake.cpu_s_a_work);
    return NULL;
}

static const char *toy_kernel(const BeCall *call) {
    add_to_items(call, fake.gpu_is_wrong ? 2 : 1);
    return NULL;
}

static const char *open_toy(BeCall *call) {
    (void)call;
    return fake.refusal;
}

static const char *toy_on_gpu(const BeCall *call) {
    if (fake.inexact)
        call->device->inexact = fake.inexact;
    return fake_launch(toy_kernel, call);
}

/* ---- the built-in workloads ---- */

static Registry on_cpu;

typedef struct {
    const BeVariant *variant;
    void *state;
} Twin;

static BeCall as_twins(const BeCall *call) {
    BeCall copy = *call;
    copy.threads = 1;
    copy.state = ((const Twin *)call->state)->state;
    return copy;
}

static const char *run_twin(const BeCall *call) {
    BeCall copy = as_twins(call);
    return ((const Twin *)call->state)->variant->run(&copy);
}

static const char *launch_twin(const BeCall *call) {
    return fake_launch(run_twin, call);
}

/* Our tuned code, or else that of the first library that is there. */
static const BeVariant *twin_for(const Workload *workload, BeDtype dtype) {
    const BeVariant *twin = registry_variant(&on_cpu, workload, dtype, BE_CPU, "tuned");
    for (size_t i = 0; i < on_cpu.variant_count && !twin; i++)
        if (variant_serves(&on_cpu.variants[i], workload, dtype) &&
            !machine_start_cpu_libraries(on_cpu.variants[i].traits))
            twin = &on_cpu.variants[i];
    return twin;
}

static const char *open_twin(BeCall *call, size_t workload) {
    static Twin twins[8]; /* more than are ever open at once */
    static size_t opened;
    Twin *twin = &twins[opened++ % COUNT_OF(twins)];
    twin->variant = twin_for(&on_cpu.workloads[workload], call->problem->dtype);
    if (!twin->variant)
        return "the fake device has no library for it";
    if (opened == 1 && fake.first_plan_s > 0)
        fake_charge_cpu(fake.first_plan_s);
    call->threads = 1;
    const char *refusal = twin->variant->open ? twin->variant->open(call) : NULL;
    twin->state = call->state;
    call->state = twin;
    return refusal;
}

static void close_twin(BeCall *call) {
    const BeVariant *variant = ((const Twin *)call->state)->variant;
    BeCall copy = as_twins(call);
    if (variant->close)
        variant->close(&copy);
}

/* A call does not say whose it is, so each place in the registry has a function. */
#define EIGHT(DO, n) DO(n##0) DO(n##1) DO(n##2) DO(n##3) DO(n##4) DO(n##5) DO(n##6) DO(n##7)
#define PLACES(DO) EIGHT(DO, 00) EIGHT(DO, 01) EIGHT(DO, 02) EIGHT(DO, 03)
#define OPEN_TWIN(n)                                                                               \
    static const char *open_##n(BeCall *call) {                                                    \
        return open_twin(call, n);                                                                 \
    }
#define OPENER(n) open_##n,
PLACES(OPEN_TWIN)

static unsigned twin_dtypes(const Workload *workload) {
    unsigned dtypes = workload->base.usual_dtype;
    FOR_EACH_DTYPE (type, workload->base.dtypes)
        dtypes |= dtype_is_reduced(type->dtype) ? type->dtype : 0;
    return dtypes;
}

void device_add_variants(BeRegistrar *registrar) {
    static const BeWorkload toy = {.struct_bytes = sizeof toy,
                                   .name = "toy",
                                   .summary = "adds one",
                                   .size_unit = "items",
                                   .work_unit = "item",
                                   .traits = BE_SLICEABLE,
                                   .dtypes = BE_U32,
                                   .usual_dtype = BE_U32,
                                   .usual_size = 1000,
                                   .axis = "size",
                                   .smallest = 16,
                                   .largest = 4096,
                                   .growth = 4,
                                   .describe = describe_toy,
                                   .generate = generate_toy,
                                   .verify = verify_toy};
    static const BeVariant toys[] = {
        {sizeof(BeVariant), "toy", "tuned", BE_CPU, BE_U32, BE_SERIAL, "", NULL, toy_on_cpu, NULL},
        {sizeof(BeVariant), "toy", "tuned", BE_GPU, BE_U32, 0, "", open_toy, toy_on_gpu, NULL}};
    registrar->add_workload(registrar, &toy);
    registrar->add_variants(registrar, toys, COUNT_OF(toys));

    static const char *(*const openers[])(BeCall *) = {PLACES(OPENER)};
    static BeVariant twins[COUNT_OF(openers)];
    size_t builds = 0;
    const CpuBuild *baseline = cpu_builds(&builds);
    baseline += builds - 1;
    registry_start(&on_cpu);
    on_cpu.missing = USES(LIBRARY_CBLAS);

    baseline->add_variants[0](&on_cpu.registrar);
    for (size_t i = 0; i < on_cpu.workload_count; i++)
        twins[i] = (BeVariant){sizeof(BeVariant),
                               on_cpu.workloads[i].base.name,
                               "tuned",
                               BE_GPU,
                               twin_dtypes(&on_cpu.workloads[i]),
                               on_cpu.workloads[i].workspace_bytes ? VARIANT_LIBRARY : 0,
                               "",
                               openers[i],
                               launch_twin,
                               close_twin};
    registrar->add_variants(registrar, twins, on_cpu.workload_count);
}
