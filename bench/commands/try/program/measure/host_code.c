#include "host_code.h"

#include "support/macros.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_PLACES = 2 * MAX_HOST_PLACES };

typedef struct {
    HostFunction function;
    HostPlace hottest;
} Tally;

typedef struct {
    uint64_t addresses[MAX_HOST_PLACES];
    Name names[MAX_HOST_PLACES];
    Tally tallies[MAX_PLACES];
    size_t count;
} Tallies;

static const Name libraries = {IN_LIBRARIES};

/* Our runtime lies in the executable, but stands in for libomp and malloc. */
static bool is_ours(const Name *name) {
    return starts_with(name->text, "be_") || starts_with(name->text, "__wrap_");
}

static Tally *tally_of(Tallies *all, Name name) {
    if (is_ours(&name))
        name = libraries;
    char *parameters = strchr(name.text + 1, '(');
    if (parameters)
        *parameters = '\0';
    for (size_t i = 0; i < all->count; i++)
        if (same(all->tallies[i].function.name.text, name.text))
            return &all->tallies[i];
    all->tallies[all->count].function.name = name;
    return &all->tallies[all->count++];
}

static void add_run(Tallies *all, const char *program, const Exchange *run, bool is_on_gpu) {
    for (size_t i = 0; i < MAX_HOST_PLACES; i++) {
        all->addresses[i] = run->places[i].address;
        all->names[i] = libraries;
    }
    symbols_find_functions(program, all->addresses, MAX_HOST_PLACES, all->names);
    for (size_t i = 0; i < MAX_HOST_PLACES; i++) {
        const HostPlace *place = &run->places[i];
        if (!(place->seconds > 0))
            continue;
        Tally *tally = tally_of(all, all->names[i]);
        *(is_on_gpu ? &tally->function.gpu_s : &tally->function.cpu_s) += place->seconds;
        tally->function.page_faults += is_on_gpu ? (double)place->page_faults : 0;
        if (place->seconds > tally->hottest.seconds)
            tally->hottest = *place;
    }
}

static int compare_tallies(const void *a, const void *b) {
    const HostFunction *one = &((const Tally *)a)->function, *other = &((const Tally *)b)->function;
    return ORDER(fmax(other->cpu_s, other->gpu_s), fmax(one->cpu_s, one->gpu_s));
}

bool host_code_find(const char *program, const Exchange *on_cpu, const Exchange *on_gpu,
                    Findings *findings, Error *error) {
    Tallies *all = calloc(1, sizeof *all);
    if (!all)
        return FAIL_MEMORY(error);
    add_run(all, program, on_cpu, false);
    if (on_gpu)
        add_run(all, program, on_gpu, true);
    qsort(all->tallies, all->count, sizeof *all->tallies, compare_tallies);
    for (const Tally *tally = all->tallies; tally < all->tallies + all->count; tally++)
        if (tally->function.page_faults > 0)
            findings->host_paging_s += fmax(0, tally->function.gpu_s - tally->function.cpu_s);

    size_t count = all->count < MAX_HOST_FUNCTIONS ? all->count : MAX_HOST_FUNCTIONS;
    Name lines[MAX_HOST_FUNCTIONS] = {{""}};
    for (size_t i = 0; i < count; i++)
        all->addresses[i] = all->tallies[i].hottest.address;
    symbols_find_lines(program, all->addresses, count, lines);
    for (size_t i = 0; i < count; i++) {
        HostFunction *function = &findings->functions[i];
        *function = all->tallies[i].function;
        function->line = lines[i];
        if (!on_gpu)
            function->gpu_s = function->page_faults = NAN;
    }
    findings->function_count = count;
    free(all);
    return true;
}
