#include "gather.h"

#include "commands/watch/packages.h"
#include "commands/watch/routines.h"
#include "io/dtype.h"
#include "sampled.h"
#include "support/symbols.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static Path path_of(const SharedCounters *counters, size_t module) {
    Path path = {""};
    if (module >= 1 && module <= MAX_MODULES)
        APPEND(path.text, "%.*s", (int)sizeof counters->modules->path,
               counters->modules[module - 1].path);
    return path;
}

/* A transform of fewer than three dimensions has zeros for the rest. */
static ShortString format_shape(const Dimension *shape, const SiteKey *key) {
    ShortString text = {""};
    for (; *shape != DIM_END; shape++) {
        uint64_t size = dimension_size(*shape, key->sizes);
        if (size == 0 && key->routine == ROUTINE_FFT)
            break;
        APPEND(text.text, "%s%" PRIu64, text.text[0] ? "x" : "", size);
    }
    return text;
}

/* The call's flops over those of the problem that stands in for it. A complex multiply-add is four
 * real ones, and the solvers' problems are square, with one right-hand side. */
static double factor_of(const Routine *routine, const SiteKey *key) {
    double m = (double)key->sizes[0], n = (double)key->sizes[1],
           extra_right_sides = fmax(0, (double)key->sizes[2] - 1);
    double factor = key->routine >= FIRST_BLAS_ROUTINE && strchr("cz", key->precision) ? 4 : 1;
    if (routine->operation == OPERATION_LU)
        return factor * ((3 * fmax(m, n) / fmin(m, n) - 1) / 2 + 3 * extra_right_sides / n);
    return routine->operation == OPERATION_CHOLESKY ? factor * (1 + 6 * (double)key->sizes[2] / n)
                                                    : factor;
}

static BeDtype dtype_for(const SiteKey *key) {
    if (key->routine == ROUTINE_SORT)
        return key->sizes[2] == 4 ? BE_U32 : key->sizes[2] == 8 ? BE_U64 : 0;
    return key->precision == 's' || key->precision == 'c' ? BE_F32 : BE_F64;
}

static void describe_job(const SiteKey *key, Site *site) {
    static const char *const vectors[] = {"", " vectors=right", " vectors=left", " vectors=no"};
    if (key->job & JOB_SOME_VALUES)
        APPEND(site->shape, " values=%s",
               key->sizes[2] ? short_string("%" PRIu64, key->sizes[2]).text : "some");
    APPEND(site->shape, "%s",
           key->job & JOB_ALL_VECTORS ? " " SHAPE_ALL_VECTORS : vectors[key->job & JOB_NO_VECTORS]);
}

/* Calls within a region belong to the region's file, whichever file passed them on. */
static void name_caller(const SharedCounters *counters, const SiteKey *key, Site *site) {
    bool is_in_region = key->region >= 1 && key->region <= MAX_SITES;
    size_t module = is_in_region ? counters->sites[key->region - 1].key.module : key->caller;
    SET_TEXT(site->caller, "%s", path_of(counters, module).text);
    const Package *package = package_of_file(site->caller);
    site->by_numpy = package->route == ROUTE_CUPY && package->passes_calls_on;
}

static void describe_call(const SiteCounters *seen, Site *site) {
    const SiteKey *key = &seen->key;
    const Routine *routine = &routines[0];
    while (routine[1].name && routine < routines + key->routine)
        routine++;
    SET_TEXT(site->name, "%.*s", (int)sizeof key->name, key->name);
    if (key->routine == 0)
        return;
    site->bytes_in = (double)seen->bytes_in;
    site->bytes_out = (double)seen->bytes_out;
    site->new_bytes_in = (double)seen->new_bytes_in;
    site->new_bytes_out = (double)seen->new_bytes_out;
    SET_TEXT(site->shape, "%s%s", key->exactness == SHAPE_ROUNDED ? "about " : "",
             key->exactness == SHAPE_UNKNOWN ? "various" : format_shape(routine->shape, key).text);
    if (key->batch > 1)
        APPEND(site->shape, " batch=%" PRIu64, key->batch);
    describe_job(key, site);
    bool is_empty = dimension_size(key->routine == ROUTINE_SORT ? DIM_N : DIM_M, key->sizes) == 0;
    for (size_t i = 0; routine->problem[i] != DIM_END && key->routine != ROUTINE_FFT; i++)
        is_empty |= dimension_size(routine->problem[i], key->sizes) == 0;
    /* Our SVD is the thin one, which for a long matrix is far less work. Our eigensolver finds all
     * values, which is far more than a few. */
    if (is_empty || key->job & (JOB_ALL_VECTORS | JOB_SOME_VALUES) || !dtype_for(key))
        return;
    site->operation = routine->operation;
    SET_TEXT(site->dtype, "%s", dtype_of(dtype_for(key))->name);
    SET_TEXT(site->problem, "%s", format_shape(routine->problem, key).text);
    site->batch = key->batch;
    site->factor = factor_of(routine, key);
}

/* One site for each of the shared counters', in its order. */
static bool copy_sites(const Monitor *monitor, Recording *recording, Error *error) {
    const SharedCounters *counters = monitor->counters;
    size_t count = at_most(ATOMIC_LOAD(counters->site_count), MAX_SITES);
    for (size_t i = 0; i < count; i++) {
        const SiteCounters *seen = &counters->sites[i];
        Site site = site_empty(site_is_region(seen) ? SITE_REGION : SITE_LIBRARY);
        site.calls = seen->calls;
        site.threads = seen->threads;
        site.summed_s = (double)seen->nanoseconds * 1e-9;
        site.cpu_s = site.summed_s * monitor_share_of(monitor, i);
        SET_TEXT(site.library, "%s", path_of(counters, seen->key.module).text);
        if (!site_is_region(seen)) {
            describe_call(seen, &site);
            name_caller(counters, &seen->key, &site);
        }
        if (!recording_add(recording, &site, error))
            return false;
    }
    return true;
}

/* A call's time within a region is taken off that region. If polling only ever found one thread in
 * the call, the others are taken to wait, so all its time counts. Otherwise the threads' mean
 * counts. */
static void share_within_regions(const Monitor *monitor, Recording *recording) {
    for (size_t i = 0; i < recording->count; i++) {
        size_t outer = monitor->counters->sites[i].key.region;
        if (outer == 0 || outer > recording->count)
            continue;
        Site *call = &recording->sites[i], *region = &recording->sites[outer - 1];
        call->threads = region->threads;
        if (monitor->overlaps[i].polls == 0 || monitor->overlaps[i].by_several)
            call->cpu_s = call->summed_s / fmax(1, (double)region->threads) *
                          monitor_share_of(monitor, outer - 1);
        call->cpu_s = fmin(region->cpu_s, call->cpu_s);
        region->cpu_s -= call->cpu_s;
    }
}

static void name_regions(const SharedCounters *counters, bool looks_up, Recording *recording) {
    static uint64_t addresses[MAX_SITES];
    static size_t places[MAX_SITES];
    static Name names[MAX_SITES];
    for (size_t module = 0; module <= at_most(counters->module_count, MAX_MODULES); module++) {
        size_t count = 0;
        for (size_t i = 0; i < recording->count; i++) {
            places[count] = i;
            addresses[count] = counters->sites[i].key.sizes[0];
            count +=
                recording->sites[i].kind == SITE_REGION && counters->sites[i].key.module == module;
        }
        if (count > 0)
            name_lines(path_of(counters, module).text, addresses, count, looks_up, names);
        for (size_t i = 0; i < count; i++)
            SET_TEXT(recording->sites[places[i]].name, "%s", names[i].text);
    }
}

/* The shares of calls that overlap come from samples, and may add up to a little too much. */
static void fit_to_wall_time(Recording *recording) {
    size_t kept = 0;
    double total_s = 0;
    for (size_t i = 0; i < recording->count; i++) {
        recording->sites[kept] = recording->sites[i];
        total_s += recording->sites[i].cpu_s;
        kept += recording->sites[i].calls > 0;
    }
    recording->count = kept;
    for (size_t i = 0; i < kept && total_s > recording->program.wall_s; i++)
        recording->sites[i].cpu_s *= recording->program.wall_s / total_s;
}

bool gather_sites(const Launch *launch, bool is_final, Recording *recording, Error *error) {
    const SharedCounters *counters = launch->monitor.counters;
    if (!copy_sites(&launch->monitor, recording, error))
        return false;
    share_within_regions(&launch->monitor, recording);
    name_regions(counters, is_final, recording);
    fit_to_wall_time(recording);
    if (is_final && launch->profile &&
        !sampled_add(launch->profile, &launch->monitor, recording, error))
        return false;
    recording_merge_and_sort(recording);
    return true;
}
