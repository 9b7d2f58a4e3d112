#include "registry.h"

#include "builtin.h"
#include "defaults.h"
#include "nearest.h"

enum { MAX_NAME_BYTES = 63, PUBLIC_VARIANT_TRAITS = BE_PLAIN | BE_SERIAL | BE_OWN_THREADS };

/* The structs' sizes in the first release. Later ones are only larger. */
#define END_OF(Type, field) (offsetof(Type, field) + sizeof((Type *)0)->field)
static const size_t least_workload_bytes = END_OF(BeWorkload, release),
                    least_variant_bytes = END_OF(BeVariant, close);

const Workload *registry_workload(const Registry *registry, const char *name) {
    for (size_t i = 0; i < registry->workload_count; i++)
        if (same(registry->workloads[i].base.name, name))
            return &registry->workloads[i];
    return NULL;
}

bool registry_find(const Registry *registry, const char *name, const Workload **workload,
                   Error *error) {
    *workload = registry_workload(registry, name);
    if (*workload)
        return true;
    const Workload *nearest = nearest_workload(registry->workloads, registry->workload_count, name);
    error_set(error, EXIT_USAGE, "there is no workload '%.80s'; ", name);
    if (nearest)
        APPEND(error->message, "did you mean %s? ", nearest->base.name);
    APPEND(error->message, "%s", nearest ? "There are" : "there are");
    for (size_t i = 0; i < registry->workload_count; i++)
        APPEND(error->message, "%s %s", i ? "," : "", registry->workloads[i].base.name);
    APPEND(error->message, ". For other work, `breakeven try` measures a loop in plain C, and "
                           "`breakeven estimate` predicts one from its numbers");
    return false;
}

bool variant_serves(const BeVariant *variant, const Workload *workload, unsigned dtypes) {
    return (variant->dtypes & dtypes) && same(variant->workload, workload->base.name);
}

const BeVariant *registry_variant(const Registry *registry, const Workload *workload,
                                  unsigned dtypes, BeSide side, const char *name) {
    for (size_t i = 0; i < registry->variant_count; i++) {
        const BeVariant *variant = &registry->variants[i];
        if (variant->side == side && variant_serves(variant, workload, dtypes) &&
            (!name || same(variant->name, name)))
            return variant;
    }
    return NULL;
}

bool registry_is_extended(const Registry *registry, const Workload *workload) {
    for (size_t i = 0; i < registry->variant_count; i++)
        if (registry->variants[i].traits & VARIANT_FOREIGN &&
            variant_serves(&registry->variants[i], workload, ~0U))
            return true;
    return false;
}

/* Copies a struct that begins with its size, which a plug-in may have built from another header. */
static const char *copy_struct(void *to, size_t bytes, size_t least_bytes, const void *from) {
    size_t given_bytes = from ? *(const size_t *)from : 0;
    memset(to, 0, bytes);
    if (given_bytes < least_bytes)
        return "its struct_bytes must be set, with sizeof";
    memcpy(to, from, given_bytes < bytes ? given_bytes : bytes);
    return given_bytes > bytes ? "it was built against a newer breakeven.h" : NULL;
}

/* The results' reader trims cells, so blanks at either end would not come back. */
static const char *fault_of_name(const char *name) {
    size_t length = name ? strlen(name) : 0;
    if (length == 0 || length > MAX_NAME_BYTES)
        return "it needs a name of 1 to 63 bytes";
    bool padded = (unsigned char)name[0] <= ' ' || (unsigned char)name[length - 1] <= ' ';
    return padded ? "its name starts or ends with a blank" : NULL;
}

static unsigned dtypes_up_to(unsigned interface) {
    unsigned dtypes = 0;
    FOR_EACH_DTYPE (type, ~0U)
        if (type->interface <= interface)
            dtypes |= type->dtype;
    return dtypes;
}

/* A plug-in neither brings nor gets a type that came after its header. */
static unsigned known_dtypes(const Registry *registry) {
    return dtypes_up_to(registry->interface ? registry->interface : BE_INTERFACE);
}

static const char *fault_of_workload(const Registry *registry, const BeWorkload *workload) {
    unsigned usual = workload->usual_dtype;
    RETURN_IF_FAILED(fault_of_name(workload->name));
    if (!workload->describe)
        return "it lacks a describe function";
    if (workload->traits & BE_TAKES_INPUT && defaults_generate_for(workload))
        return "it takes input, so it needs a generate function that copies that in";
    if (workload->expect && !workload->verify)
        return "it has an expect function, and no verify function to use it";
    if (workload->dtypes & ~known_dtypes(registry))
        return "it names a type that its breakeven.h does not have";
    if (!(usual & workload->dtypes) || usual & (usual - 1))
        return "its usual_dtype must be one of its dtypes";
    if (workload->growth < 2 || workload->growth > 1024 || workload->largest < workload->smallest ||
        (double)workload->largest > 0x1p53)
        return "its sweep must grow by a factor of 2 to 1024, from smallest to largest";
    if (!(workload->tolerance >= 0 && workload->tolerance < 1))
        return "its tolerance must be below 1, and not negative";
    if (registry_workload(registry, workload->name))
        return "that name is taken";
    return registry->workload_count == MAX_WORKLOADS ? "there are too many" : NULL;
}

static const char *fault_of_variant(const Registry *registry, const BeVariant *variant) {
    const Workload *workload =
        variant->workload ? registry_workload(registry, variant->workload) : NULL;
    RETURN_IF_FAILED(fault_of_name(variant->name));
    if (!workload)
        return "it names no known workload (add a workload before its variants)";
    if (!variant->run || (variant->side != BE_CPU && variant->side != BE_GPU))
        return "it lacks a run function, or its side is neither BE_CPU nor BE_GPU";
    if (!(variant->dtypes & workload->base.dtypes))
        return "it serves none of its workload's dtypes";
    if (registry_variant(registry, workload, variant->dtypes, variant->side, variant->name))
        return "that name is taken";
    return registry->variant_count == MAX_VARIANTS ? "there are too many" : NULL;
}

static bool accepted(Registry *registry, const char *kind, const char *name, const char *fault) {
    if (fault && registry->refusal.status == EXIT_DONE)
        error_set(&registry->refusal, EXIT_USAGE, "the %s '%.80s' is refused: %s", kind,
                  name ? name : "", fault);
    return !fault;
}

static void enter_workload(Registry *registry, Workload workload) {
    defaults_complete(&workload.base);
    workload.known_dtypes = known_dtypes(registry);
    workload.traits |= workload.base.traits & BE_PROBE ? TRAIT_MICROBENCHMARK : 0;
    workload.traits |= workload.base.traits & BE_GENERATED_PORT ? TRAIT_GENERATED_PORT : 0;
    if (accepted(registry, "workload", workload.base.name,
                 fault_of_workload(registry, &workload.base)))
        registry->workloads[registry->workload_count++] = workload;
}

/* A plug-in may be older than the built-in pattern of the same name, so the plug-in's replaces
 * it. */
static void remove_built_in_pattern(Registry *registry, const char *name) {
    Workload *ours = name ? (Workload *)registry_workload(registry, name) : NULL;
    if (!ours || ours->suite != SUITE_PATTERNS)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < registry->variant_count; i++)
        if (!same(registry->variants[i].workload, name))
            registry->variants[kept++] = registry->variants[i];
    registry->variant_count = kept;
    APPEND(registry->displaced.text, "%s%s", registry->displaced.text[0] ? ", " : "", name);
    memmove(ours, ours + 1,
            (size_t)(registry->workloads + --registry->workload_count - ours) * sizeof *ours);
}

static void add_workload(BeRegistrar *registrar, const BeWorkload *given) {
    Registry *registry = (Registry *)registrar;
    Workload workload = {.suite = registry->interface ? SUITE_PLUG_IN : SUITE_CLASSIC};
    const char *fault =
        copy_struct(&workload.base, sizeof workload.base, least_workload_bytes, given);
    if (!accepted(registry, "workload", workload.base.name, fault))
        return;
    remove_built_in_pattern(registry, workload.base.name);
    enter_workload(registry, workload);
}

static void add_variants(BeRegistrar *registrar, const BeVariant *given, size_t count) {
    Registry *registry = (Registry *)registrar;
    for (size_t i = 0; i < count && given && registry->refusal.status == EXIT_DONE; i++) {
        BeVariant variant;
        const char *fault = copy_struct(&variant, sizeof variant, least_variant_bytes,
                                        (const char *)given + i * given->struct_bytes);
        /* An old source that names no types may have been built again, with a newer header. */
        variant.dtypes = variant.dtypes ? variant.dtypes & known_dtypes(registry) : dtypes_up_to(1);
        if (!variant.summary)
            variant.summary = "";
        if (registry->interface)
            variant.traits = (variant.traits & PUBLIC_VARIANT_TRAITS) | VARIANT_FOREIGN;
        if (accepted(registry, "variant", variant.name, fault) &&
            accepted(registry, "variant", variant.name, fault_of_variant(registry, &variant)) &&
            !(variant.traits & registry->missing))
            registry->variants[registry->variant_count++] = variant;
    }
}

void registry_start(Registry *registry) {
    *registry = (Registry){.registrar = {sizeof(BeRegistrar), add_workload, add_variants}};
    for (size_t i = 0; workload_built_in(i); i++)
        enter_workload(registry, *workload_built_in(i));
}
