#include "remedy.h"

#include "report/wording.h"
#include "support/macros.h"

#include <math.h>

/* Our calls run hot, and the program's did not. So they must be this much faster. */
static const double clearly_faster = 1.5;

/* Of a library's name or path; or NULL. */
static const char *family_of(const char *text) {
    static const char *const families[] = {"OpenBLAS", "MKL", "BLIS"};
    for (size_t i = 0; text && i < COUNT_OF(families); i++)
        if (strcasestr(text, families[i]))
            return families[i];
    return NULL;
}

/* Our solvers divide and conquer, which finds vectors far sooner than QR iteration does. */
static const char *better_routine(const Site *site) {
    const char *routine = site->name + 1;
    if (same(routine, "gesvd"))
        return "gesdd";
    if (same(routine, "syev") || same(routine, "syevx"))
        return "syevd";
    return same(routine, "heev") || same(routine, "heevx") ? "heevd" : NULL;
}

static bool had_slow_kernel(const Site *site, const Results *measured) {
    Path folder = path_parent(results_metadata(measured, "blas_file"));
    return same(path_parent(site->library).text, folder.text) &&
           (*results_metadata(measured, "blas_replaced_kernel") ||
            *results_metadata(measured, KERNEL_WAS_FORCED));
}

/* NULL unless it is a library's, on the CPU. */
static const char *family_measured(const Results *measured, const Result *result) {
    if (result->timing->key.mode != MODE_HOST || !result->timing->libraries)
        return NULL;
    const char *label = library_of(result->timing);
    return family_of(label ? label : results_metadata(measured, "blas_file"));
}

/* The program's own times may have suffered from cold caches or a busy machine. So a tuned library
 * is given up only if it also lost in our measurement. */
static bool beats_library_of(const Site *site, const Results *measured, const Point *point,
                             const Result *rival) {
    const char *family = family_of(site->library);
    double best_s = NAN;
    for (size_t i = 0; i < point->result_count; i++)
        if (family_measured(measured, &point->results[i]) == family)
            best_s = fmin(best_s, point->results[i].warm_s);
    return !family || best_s > clearly_faster * rival->warm_s;
}

static Remedy remedy_by(const Site *site, const Results *measured, const Point *point,
                        const Result *result) {
    const char *family = family_measured(measured, result);
    Remedy remedy = {REMEDY_NONE, (double)site->calls * site->factor * result->warm_s, family,
                     better_routine(site)};
    if (!family || site->cpu_s < clearly_faster * remedy.seconds)
        return remedy;
    if (remedy.routine)
        remedy.kind = REMEDY_ROUTINE;
    else if (beats_library_of(site, measured, point, result))
        remedy.kind = REMEDY_LIBRARY;
    else if (same(family, "OpenBLAS") && family == family_of(site->library) &&
             had_slow_kernel(site, measured))
        remedy.kind = REMEDY_KERNEL;
    return remedy;
}

Remedy remedy_for(const Site *site, const Analysis *on_own_cpu, const Point *point) {
    Remedy best = {.kind = REMEDY_NONE};
    for (const Result *result = point->results; result < point->results + point->result_count;
         result++) {
        Remedy remedy = remedy_by(site, &on_own_cpu->results, point, result);
        if (remedy.kind != REMEDY_NONE &&
            (best.kind == REMEDY_NONE || remedy.seconds < best.seconds))
            best = remedy;
    }
    return best;
}
