#include "breakdown.h"

#include "support/macros.h"

#include <math.h>
#include <stdlib.h>

/* Samples do not show who called NumPy. scikit-learn does most of its arithmetic there, so a little
 * time in its own code shows that it is at work. pandas does more of its work itself. These are
 * their least times, as a share of NumPy's and SciPy's. */
static const double least_for_sklearn = 0.05, least_for_others = 0.33;
enum { MIN_DOTS_OF_A_SOLVER = 20 };

ShortString function_in_short(const char *name) {
    static const char anonymous[] = "(anonymous namespace)::";
    const char *start = strstr(name, anonymous);
    start = start && start == name + strcspn(name, "<(") ? start + strlen(anonymous) : name;
    size_t length = strcspn(start, "<(");
    const char *blank = start[length] ? memrchr(start, ' ', length) : NULL;
    return blank ? short_string("%.*s", (int)(start + length - blank - 1), blank + 1)
                 : short_string("%.*s", (int)length, start);
}

const Package *breakdown_package(const Breakdown *breakdown, const Site *site) {
    const Package *package = site_package(site);
    return package == generated_code ? breakdown->generator : package;
}

ShortString breakdown_package_name(const Breakdown *breakdown, const Site *site) {
    return package_name(breakdown_package(breakdown, site), site_file(site));
}

double breakdown_seconds(const Breakdown *breakdown, Route route) {
    double seconds = 0;
    for (size_t i = 0; i < breakdown->package_count; i++)
        seconds +=
            breakdown->packages[i].package->route == route ? breakdown->packages[i].seconds : 0;
    return seconds;
}

/* Users know the names of their own functions, but only the modules of a Python package. */
static ShortString label_of(const Package *package, const Site *site) {
    const char *file = path_last_name(site->library), *module = file + strspn(file, "_");
    if (site->kind == SITE_LIBRARY)
        return short_string("%s", site->name);
    if (package->route == ROUTE_INTERPRETER || !*file)
        return short_string("%s", package->route == ROUTE_OWN_CODE ? site->name : "");
    if (package->route == ROUTE_OWN_CODE)
        return function_in_short(site->name);
    if (package->route == ROUTE_NONE || strstr(file, ".cpython-"))
        return short_string("%.*s", (int)strcspn(module, "."), module);
    return starts_with(site->name, file) ? short_string("%s", "") : function_in_short(site->name);
}

static void add_to_package(Breakdown *breakdown, const Site *site) {
    PackageTime added = {breakdown_package_name(breakdown, site),
                         breakdown_package(breakdown, site), 0};
    PackageTime *row = breakdown->packages;
    row[breakdown->package_count] = added;
    while (!same(row->name.text, added.name.text))
        row++;
    breakdown->package_count += row == breakdown->packages + breakdown->package_count;
    row->seconds += site->cpu_s;
}

static const Site *dots_of_a_solver(const Recording *recording) {
    for (const Site *site = recording->sites; site < recording->sites + recording->count; site++)
        if (site->operation == OPERATION_DOT && site->calls >= MIN_DOTS_OF_A_SOLVER)
            return site;
    return NULL;
}

static void add_to_work(Breakdown *breakdown, const Site *site, const Site *dots) {
    const Package *package = breakdown_package(breakdown, site);
    WorkTime added = {package,
                      breakdown_package_name(breakdown, site),
                      label_of(package, site),
                      known_work_of(package, site),
                      site->problem[0] ? site : NULL,
                      0};
    if (added.known == sparse_products && dots) {
        added.known = iterative_solver;
        added.sized = dots;
    }
    const char *spelling = known_work_spelling(site);
    if (added.known)
        added.label = spelling ? short_string("%s (%s)", added.known->label, spelling)
                               : short_string("%s", added.known->label);
    WorkTime *row = breakdown->works;
    row[breakdown->work_count] = added;
    while (!same(row->label.text, added.label.text) ||
           !same(row->package_name.text, added.package_name.text))
        row++;
    breakdown->work_count += row == breakdown->works + breakdown->work_count;
    row->seconds += site->cpu_s;
}

static int compare_packages(const void *left, const void *right) {
    const PackageTime *a = left, *b = right;
    return FIRST_ORDER(ORDER(b->seconds, a->seconds), strcmp(a->name.text, b->name.text));
}

static int compare_works(const void *left, const void *right) {
    const WorkTime *a = left, *b = right;
    return FIRST_ORDER(ORDER(b->seconds, a->seconds), strcmp(a->label.text, b->label.text));
}

static const Package *find_generator(const Recording *recording) {
    for (size_t i = 0; i < recording->count; i++)
        if (site_package(&recording->sites[i])->generates_code)
            return site_package(&recording->sites[i]);
    return generated_code;
}

static const Package *find_over_numpy(const Breakdown *breakdown) {
    double numpy_s = breakdown_seconds(breakdown, ROUTE_CUPY);
    for (size_t i = 0; i < breakdown->package_count; i++) {
        const PackageTime *row = &breakdown->packages[i];
        double least = row->package == sklearn_package ? least_for_sklearn : least_for_others;
        if (row->package->route == ROUTE_OVER_NUMPY && row->seconds >= least * numpy_s)
            return row->package;
    }
    return NULL;
}

bool breakdown_of(const Recording *recording, Breakdown *breakdown, Error *error) {
    *breakdown =
        (Breakdown){calloc(recording->count + 1, sizeof(PackageTime)),
                    calloc(recording->count + 1, sizeof(WorkTime)),
                    .unseen_s = recording->program.wall_s, .generator = find_generator(recording)};
    if (!breakdown->packages || !breakdown->works)
        return FAIL_MEMORY(error);
    const Site *dots = dots_of_a_solver(recording);
    for (const Site *site = recording->sites; site < recording->sites + recording->count; site++) {
        add_to_package(breakdown, site);
        add_to_work(breakdown, site, dots);
        breakdown->unseen_s = fmax(0, breakdown->unseen_s - site->cpu_s);
    }
    qsort(breakdown->packages, breakdown->package_count, sizeof(PackageTime), compare_packages);
    qsort(breakdown->works, breakdown->work_count, sizeof(WorkTime), compare_works);
    breakdown->over_numpy = find_over_numpy(breakdown);
    return true;
}

void breakdown_free(Breakdown *breakdown) {
    free(breakdown->packages);
    free(breakdown->works);
}
