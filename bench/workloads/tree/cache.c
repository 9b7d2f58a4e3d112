/* A run describes each problem several times, and a sweep's problems share their forest. So the
 * latest grown model is kept, and with it what was compiled from it. */
#include "parts.h"

#include <stdlib.h>

typedef struct {
    Model model; /* first, so that the rest can be found from it */
    size_t references;
    ForestSpec spec;
    double spans[];
} CacheEntry;

static CacheEntry *latest; /* holds one reference */

static size_t span_bytes(const ForestSpec *spec) {
    return spec->spans ? 2 * spec->features * sizeof *spec->spans : 0;
}

static bool specs_equal(const ForestSpec *a, const ForestSpec *b) {
    bool same_shape = a->trees == b->trees && a->depth == b->depth && a->features == b->features &&
                      a->outputs == b->outputs && a->mixed == b->mixed;
    if (!same_shape || a->seed != b->seed || span_bytes(a) != span_bytes(b))
        return false;
    return !a->spans || !b->spans || memcmp(a->spans, b->spans, span_bytes(a)) == 0;
}

static void release_entry(CacheEntry *grown) {
    if (!grown || --grown->references > 0)
        return;
    model_free(&grown->model);
    free(grown);
}

static CacheEntry *grow_entry(const ForestSpec *spec) {
    CacheEntry *grown = malloc(sizeof *grown + span_bytes(spec));
    if (!grown)
        return NULL;
    grown->references = 1;
    grown->spec = *spec;
    if (spec->spans)
        grown->spec.spans = memcpy(grown->spans, spec->spans, span_bytes(spec));
    if (tree_grow(spec, &grown->model))
        return grown;
    release_entry(grown);
    return NULL;
}

const Model *tree_acquire_grown(const ForestSpec *spec) {
    if (!latest || !specs_equal(&latest->spec, spec)) {
        release_entry(latest);
        latest = grow_entry(spec);
    }
    if (!latest)
        return NULL;
    latest->references++;
    return &latest->model;
}

void tree_release_grown(const Model *model) {
    release_entry((CacheEntry *)model);
}
