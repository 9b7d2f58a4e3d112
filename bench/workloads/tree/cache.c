/* A run describes each problem several times, and a sweep's problems share their forest. So the
 * latest grown model is kept, and with it what was compiled from it. */
#include "parts.h"

#include <stdlib.h>

typedef struct {
    Model model; /* first, so that the rest can be found from it */
    size_t users;
    ForestSpec growth;
    double spans[];
} Grown;

static Grown *latest; /* which counts as a user */

static size_t span_bytes(const ForestSpec *growth) {
    return growth->spans ? 2 * growth->features * sizeof *growth->spans : 0;
}

static bool grow_alike(const ForestSpec *a, const ForestSpec *b) {
    bool same_shape = a->trees == b->trees && a->depth == b->depth && a->features == b->features &&
                      a->outputs == b->outputs && a->mixed == b->mixed;
    if (!same_shape || a->seed != b->seed || span_bytes(a) != span_bytes(b))
        return false;
    return !a->spans || !b->spans || memcmp(a->spans, b->spans, span_bytes(a)) == 0;
}

static void drop_user(Grown *grown) {
    if (!grown || --grown->users > 0)
        return;
    model_free(&grown->model);
    free(grown);
}

static Grown *grow_anew(const ForestSpec *growth) {
    Grown *grown = malloc(sizeof *grown + span_bytes(growth));
    if (!grown)
        return NULL;
    grown->users = 1;
    grown->growth = *growth;
    if (growth->spans)
        grown->growth.spans = memcpy(grown->spans, growth->spans, span_bytes(growth));
    if (tree_grow(growth, &grown->model))
        return grown;
    drop_user(grown);
    return NULL;
}

const Model *tree_borrow_grown(const ForestSpec *growth) {
    if (!latest || !grow_alike(&latest->growth, growth)) {
        drop_user(latest);
        latest = grow_anew(growth);
    }
    if (!latest)
        return NULL;
    latest->users++;
    return &latest->model;
}

void tree_give_back(const Model *model) {
    drop_user((Grown *)model);
}
