#include "node_features.h"

#include "support/list.h"
#include "support/macros.h"

#include <regex.h>
#include <strings.h>

static const char gpu_models[] =
    "rtx|gtx|titan|kepler|maxwell|pascal|volta|turing|ampere|hopper|blackwell|"
    "[pvahb]100|[hb][23]00|[ah]800|[kmpa][2-6]000|"
    "(^|[^a-z0-9]|gpu|tesla|nvidia)"
    "(k[248]0|m[46]0|p40?|t4|a(2|10|16|30|40)|l40?|h20)[a-z]?($|[^a-z0-9])";

static const char cpu_models[] =
    "xeon|epyc|opteron|(sandy|ivy)[-_]?bridge|haswell|broadwell|(sky|cascade|ice)[-_]?lake|"
    "sapphire|emerald|granite[-_]?rapids|neoverse|graviton|aarch64|ppc64|x86|^cpu[-_]?(gen|sku)|"
    "(^|[^a-z])(intel|amd|arm|grace|naples|rome|milan|genoa|bergamo|turin|zen|znver|"
    "snb|ivb|hsw|bdw|skl|skx|clx|csl|icx|icl|spr|emr)(x|cpu)?($|[^a-z])|power[-_]?(8|9|10)";

static const struct {
    const char *feature, *architecture;
} architectures[] = {{"x86_64", "x86_64"},
                     {"aarch64", "aarch64"},
                     {"arm64", "aarch64"},
                     {"arm", "aarch64"},
                     {"ppc64le", "ppc64le"}};

static bool matches(const regex_t *pattern, const ShortString *feature) {
    return regexec(pattern, feature->text, 0, NULL, 0) == 0;
}

static void sort_offer(Offer *offer, const regex_t *gpus, const regex_t *cpus) {
    const char *features = offer->features;
    for (ShortString feature; list_take(&features, &feature);) {
        if (matches(gpus, &feature))
            APPEND(offer->gpu_features, "%s%s", offer->gpu_features[0] ? "," : "", feature.text);
        else if (matches(cpus, &feature))
            APPEND(offer->cpu_features, "%s%s", offer->cpu_features[0] ? "," : "", feature.text);
        for (size_t i = 0; i < COUNT_OF(architectures); i++)
            if (strcasecmp(feature.text, architectures[i].feature) == 0)
                offer->architecture = short_string("%s", architectures[i].architecture);
    }
}

bool node_features_sort(Offers *offers, Error *error) {
    enum { FLAGS = REG_EXTENDED | REG_ICASE | REG_NOSUB };
    regex_t gpus, cpus;
    if (regcomp(&gpus, gpu_models, FLAGS) != 0)
        return FAIL_MEMORY(error);
    if (regcomp(&cpus, cpu_models, FLAGS) != 0) {
        regfree(&gpus);
        return FAIL_MEMORY(error);
    }
    FOR_EACH_OFFER (offer, offers)
        sort_offer(offer, &gpus, &cpus);
    regfree(&gpus);
    regfree(&cpus);
    return true;
}
