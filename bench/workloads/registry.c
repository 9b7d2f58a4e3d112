#include "registry.h"

#include "builtin.h"
#include "defaults.h"

enum { LONGEST_NAME = 63, ALL_DTYPES = 2 * BE_TF32 - 1 };

/* The sizes of the first release's structs, which later ones only outgrow. */
#define END_OF(Type, field) (offsetof(Type, field) + sizeof((Type *)0)->field)
static const size_t least_workload_bytes = END_OF(BeWorkload, release),
                    least_variant_bytes = END_OF(BeVariant, close);

const BeWorkload *registry_workload(const Registry *registry, const char *name) {
    for (size_t i = 0; i < registry->workload_count; i++)
        if (same(registry->workloads[i].name, name))
            return &registry->workloads[i];
    return NULL;
}

bool registry_find(const Registry *registry, const char *name, const BeWorkload **workload,
                   Error *error) {
    *workload = registry_workload(registry, name);
    if (*workload)
        return true;
    error_set(error, EXIT_USAGE, "there is no workload '%.80s'; there are", name);
    for (size_t i = 0; i < registry->workload_count; i++)
        APPEND(error->message, "%s %s", i ? "," : "", registry->workloads[i].name);
    return false;
}

bool workload_takes(const BeWorkload *workload, const char *option) {
    for (const char *const *name = workload->options; name && *name; name++)
        if (same(*name, option))
            return true;
    return false;
}

bool variant_serves(const BeVariant *variant, const BeWorkload *workload, unsigned dtypes) {
    return (variant->dtypes & dtypes) && same(variant->workload, workload->name);
}

const BeVariant *registry_variant(const Registry *registry, const BeWorkload *workload,
                                  unsigned dtypes, BeSide side, const char *name) {
    for (size_t i = 0; i < registry->variant_count; i++) {
        const BeVariant *variant = &registry->variants[i];
        if (variant->side == side && variant_serves(variant, workload, dtypes) &&
            (!name || same(variant->name, name)))
            return variant;
    }
    return NULL;
}

bool registry_is_extended(const Registry *registry, const BeWorkload *workload) {
    for (size_t i = 0; i < registry->variant_count; i++)
        if (registry->variants[i].traits & VARIANT_FOREIGN &&
            variant_serves(&registry->variants[i], workload, ALL_DTYPES))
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
    if (length == 0 || length > LONGEST_NAME)
        return "it needs a name of 1 to 63 bytes";
    bool padded = (unsigned char)name[0] <= ' ' || (unsigned char)name[length - 1] <= ' ';
    return padded ? "its name starts or ends with a blank" : NULL;
}

static const char *fault_of_workload(const Registry *registry, const BeWorkload *workload) {
    unsigned usual = workload->usual_dtype;
    if (fault_of_name(workload->name))
        return fault_of_name(workload->name);
    if (!workload->describe)
        return "it lacks a describe function";
    if (workload->traits & BE_TAKES_INPUT && defaults_generate_for(workload))
        return "it takes input, so it needs a generate function that copies that in";
    if (workload->expect && !workload->verify)
        return "it has an expect function, and no verify function to use it";
    if (workload->dtypes & ~(unsigned)ALL_DTYPES || !(usual & workload->dtypes) ||
        usual & (usual - 1))
        return "its usual_dtype must be one of its dtypes";
    if (workload->growth < 2 || workload->growth > 1024 || workload->largest < workload->smallest ||
        (double)workload->largest > 0x1p53)
        return "its sweep must grow by a factor of 2 to 1024, from smallest to largest";
    if (!(workload->tolerance >= 0 && workload->tolerance < 1))
        return "its tolerance must be below 1, and not negative";
    if (registry_workload(registry, workload->name))
        return "that name is taken";
    return registry->workload_count == MOST_WORKLOADS ? "there are too many" : NULL;
}

static const char *fault_of_variant(const Registry *registry, const BeVariant *variant) {
    const BeWorkload *workload =
        variant->workload ? registry_workload(registry, variant->workload) : NULL;
    if (fault_of_name(variant->name))
        return fault_of_name(variant->name);
    if (!workload)
        return "it names no known workload (add a workload before its variants)";
    if (!variant->run || (variant->side != BE_CPU && variant->side != BE_GPU))
        return "it lacks a run function, or its side is neither BE_CPU nor BE_GPU";
    if (!(variant->dtypes & workload->dtypes))
        return "it serves none of its workload's dtypes";
    if (registry_variant(registry, workload, variant->dtypes, variant->side, variant->name))
        return "that name is taken";
    return registry->variant_count == MOST_VARIANTS ? "there are too many" : NULL;
}

static bool accepted(Registry *registry, const char *kind, const char *name, const char *fault) {
    if (fault && registry->refusal.status == EXIT_DONE)
        error_set(&registry->refusal, EXIT_USAGE, "the %s '%.80s' is refused: %s", kind,
                  name ? name : "", fault);
    return !fault;
}

static void add_workload(BeRegistrar *registrar, const BeWorkload *given) {
    Registry *registry = (Registry *)registrar;
    BeWorkload workload;
    const char *fault = copy_struct(&workload, sizeof workload, least_workload_bytes, given);
    defaults_complete(&workload);
    if (accepted(registry, "workload", workload.name,
                 fault ? fault : fault_of_workload(registry, &workload)))
        registry->workloads[registry->workload_count++] = workload;
}

static void add_variants(BeRegistrar *registrar, const BeVariant *given, size_t count) {
    Registry *registry = (Registry *)registrar;
    for (size_t i = 0; i < count && given && registry->refusal.status == EXIT_DONE; i++) {
        BeVariant variant;
        const char *fault = copy_struct(&variant, sizeof variant, least_variant_bytes,
                                        (const char *)given + i * given->struct_bytes);
        variant.dtypes = variant.dtypes ? variant.dtypes : ALL_DTYPES;
        variant.summary = variant.summary ? variant.summary : "";
        variant.traits |= registry->foreign ? VARIANT_FOREIGN : 0;
        if (accepted(registry, "variant", variant.name,
                     fault ? fault : fault_of_variant(registry, &variant)))
            registry->variants[registry->variant_count++] = variant;
    }
}

void registry_start(Registry *registry) {

    *registry = (Registry){.registrar = {sizeof(BeRegistrar), add_workload, add_variants}};
    builtin_add_workloads(&registry->registrar);
}
