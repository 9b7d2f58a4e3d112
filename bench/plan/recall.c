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

const Timing *recall_timing(const Results *earlier, const Timing *wanted) {
    const Timing *timings = earlier->rows[TABLE_TIMINGS];
    for (size_t i = 0; i < earlier->counts[TABLE_TIMINGS]; i++) {
        const Timing *timing = &timings[i];
        if (timing->round == wanted->round && timing->size == wanted->size &&
            timing->mode == wanted->mode && timing->threads == wanted->threads &&
            timing->status != STATUS_FAILED && same(timing->variant, wanted->variant) &&
            same(timing->workload, wanted->workload) && same(timing->params, wanted->params))
            return timing;
    }
    return NULL;
}

bool recall_has_energy(const Results *earlier, const Timing *timing) {
    const Energy *rows = earlier->rows[TABLE_ENERGY];
    for (size_t i = 0; i < earlier->counts[TABLE_ENERGY]; i++)
        if (rows[i].side == timing->side && same(rows[i].workload, timing->workload) &&
            same(rows[i].params, timing->params))
            return true;
    return false;
}
