#include "recall.h"

bool recall_check_facts(const Results *earlier, const Results *now, Error *error) {
    static const char *const keys[] = {"request", "seed",    "input", "plugins", "commit", "cpu",
                                       "cpu_isa", "threads", "blas",  "gpu",     "driver"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *then = results_fact(earlier, keys[i]), *here = results_fact(now, keys[i]);
        if (!same(then, here))
            return FAIL(error, EXIT_USAGE, "cannot resume %s: its %s was '%s', and is now '%s'",
                        earlier->folder.text, keys[i], then, here);
    }
    return true;
}

const Timing *recall_timing(const Results *earlier, const CaseKey *key, size_t round) {
    const Timing *timings = earlier->rows[TABLE_TIMINGS];
    for (size_t i = 0; i < earlier->counts[TABLE_TIMINGS]; i++)
        if (timings[i].round == round && timings[i].status != STATUS_FAILED &&
            key_compare_methods(&timings[i].key, key) == 0 &&
            key_compare_problems(&timings[i].key, key) == 0)
            return &timings[i];
    return NULL;
}

bool recall_has_energy(const Results *earlier, const CaseKey *key) {
    CaseKey sweep = key_of_sweep(key, "size");
    const Energy *rows = earlier->rows[TABLE_ENERGY];
    for (size_t i = 0; i < earlier->counts[TABLE_ENERGY]; i++) {
        CaseKey other = key_of_sweep(&rows[i].key, "size");
        if (other.side == sweep.side && key_compare_problems(&other, &sweep) == 0)
            return true;
    }
    return false;
}
