#include "migration.h"

#include "support/macros.h"

enum { CBLAS = 1 << LIBRARY_CBLAS, CUBLAS = 1 << LIBRARY_CUBLAS };

static const struct {
    const char *name, *axis;
    unsigned traits;
    unsigned gpu_libraries; /* that all its GPU variants were charged for */
    const char *reshaped_by, *axis_unit;
    double launches; /* in its usual shape, if more than one */
} workloads[] = {
    {"matmul", "size", TRAIT_REACHES_PEAK | TRAIT_SIZE_IS_EDGE, .reshaped_by = "n"},
    {"dot", "size", .traits = 0},
    {"sort", "size", .launches = 6},
    {"tree", "size", .traits = TRAIT_TAKES_MODEL | TRAIT_GATHERS | TRAIT_SERVES_MODEL},
    {"mlp-forward", "size", TRAIT_SERVES_MODEL, .gpu_libraries = CUBLAS, .launches = 3},
    {"mlp-train", "size", TRAIT_SERVES_MODEL, .gpu_libraries = CUBLAS, .launches = 6},
    {"intensity", "fmas", TRAIT_MICROBENCHMARK, .axis_unit = "multiply-adds on each element"},
    {"branch", "paths", .traits = TRAIT_MICROBENCHMARK | TRAIT_MEASURES_DIVERGENCE},
    {"chains", "size", .traits = TRAIT_MICROBENCHMARK | TRAIT_MEASURES_LATENCY},
    {"transfer", "size", .traits = TRAIT_MICROBENCHMARK | TRAIT_MEASURES_LINK},
};

static const struct {
    const char *name;
    Rung rung;
    unsigned libraries;
} variants[] = {
    {"plain", RUNG_FIRST, 0},         {"coalesced", RUNG_MIDDLE, 0},
    {"shared-tiles", RUNG_MIDDLE, 0}, {"register-tiles", RUNG_MIDDLE, 0},
    {"blas", RUNG_LIBRARY, CBLAS},    {"cublas", RUNG_LIBRARY, CUBLAS},
};

void migration_declare(Timing *timing) {
    const CaseKey *key = &timing->key;
    timing->suite = SUITE_PLUG_IN;
    timing->rung = RUNG_TOP;
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        if (same(key->variant, variants[i].name)) {
            timing->rung = variants[i].rung;
            timing->libraries = variants[i].libraries;
        }
    }
    for (size_t i = 0; i < COUNT_OF(workloads); i++) {
        if (!same(key->workload, workloads[i].name))
            continue;
        bool own_axis = same(timing_axis(timing), workloads[i].axis);
        bool reshaped = workloads[i].reshaped_by && key_position(key, workloads[i].reshaped_by);
        timing->suite = SUITE_CLASSIC;
        timing->traits = workloads[i].traits | (own_axis && !reshaped ? TRAIT_OWN_SWEEP : 0);
        timing->libraries |= key->side == BE_GPU ? workloads[i].gpu_libraries : 0;
        if (workloads[i].launches > 0)
            timing->launches = workloads[i].launches;
        if (own_axis && workloads[i].axis_unit)
            SET_TEXT(timing->axis_unit, "%s", workloads[i].axis_unit);
    }
}
