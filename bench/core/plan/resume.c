#include "resume.h"

#include "support/macros.h"

#include <stdlib.h>

/* The first release stored no hashes. */
static bool check_contents(const Results *earlier, const Results *now, const char *files,
                           Error *error) {
    ShortString key = short_string("%s_hash", files);
    const char *then = results_metadata(earlier, key.text);
    return !*then || same(then, results_metadata(now, key.text)) ||
           FAIL(error, EXIT_USAGE, "cannot resume %s: the content of its %s has changed: %s",
                earlier->folder.text, files, results_metadata(now, files));
}

bool resume_check_metadata(const Results *earlier, const Results *now, Error *error) {
    static const char *const keys[] = {"request", "seed",    "input", "plugins", "commit", "cpu",
                                       "cpu_isa", "threads", "blas",  "gpu",     "driver"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *then = results_metadata(earlier, keys[i]),
                   *here = results_metadata(now, keys[i]);
        if (!same(then, here))
            return FAIL(error, EXIT_USAGE, "cannot resume %s: its %s was '%s', and is now '%s'",
                        earlier->folder.text, keys[i], then, here);
    }
    return check_contents(earlier, now, "input", error) &&
           check_contents(earlier, now, "plugins", error);
}

/* The status is part of the order, so that a lookup never finds a failed row. */
static int compare_rows(const void *left, const void *right) {
    const Timing *a = left, *b = right;
    return FIRST_ORDER(ORDER(a->round, b->round), key_compare_problems(&a->key, &b->key),
                       key_compare_methods(&a->key, &b->key),
                       ORDER(a->status == STATUS_FAILED, b->status == STATUS_FAILED));
}

void resume_sort(Results *earlier) {
    if (earlier->counts[TABLE_TIMINGS] > 0)
        qsort(earlier->rows[TABLE_TIMINGS], earlier->counts[TABLE_TIMINGS], sizeof(Timing),
              compare_rows);
}

const Timing *resume_timing(const Results *earlier, const CaseKey *key, size_t round) {
    Timing wanted = {.key = *key, .round = round};
    if (earlier->counts[TABLE_TIMINGS] == 0)
        return NULL;
    return bsearch(&wanted, earlier->rows[TABLE_TIMINGS], earlier->counts[TABLE_TIMINGS],
                   sizeof wanted, compare_rows);
}

bool resume_has_energy(const Results *earlier, const CaseKey *key) {
    CaseKey sweep = key_of_sweep(key, "size");
    const Energy *rows = earlier->rows[TABLE_ENERGY];
    for (size_t i = 0; i < earlier->counts[TABLE_ENERGY]; i++) {
        CaseKey other = key_of_sweep(&rows[i].key, "size");
        if (other.side == sweep.side && key_compare_problems(&other, &sweep) == 0)
            return true;
    }
    return false;
}
