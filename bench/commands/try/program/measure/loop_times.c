#include "loop_times.h"

#include "samples.h"
#include "support/macros.h"

#include <math.h>
#include <stdlib.h>

/* Compilers give a region the first or the last line of its directive, or its loop's. */
enum { MAX_LINES_APART = 30 };

bool loops_list(Findings *findings, const Exchange *profile, Error *error) {
    findings->loops = calloc(profile->loop_count + 1, sizeof *findings->loops);
    if (!findings->loops)
        return FAIL_MEMORY(error);
    findings->loop_count = profile->loop_count;
    for (size_t i = 0; i < findings->loop_count; i++) {
        findings->loops[i] = (ProgramLoop){.facts = profile->loops[i],
                                           .profiled_s = profile->loops[i].seconds,
                                           .cpu_s = NAN,
                                           .gpu_s = NAN};
        samples_extrapolate(&findings->loops[i]);
    }
    return true;
}

/* -1 if two places, such as "src/a.c:12" and "a.c:14", are not in one file. */
static long lines_apart(const char *one, const char *other) {
    one = path_last_name(one);
    other = path_last_name(other);
    size_t length = strcspn(one, ":");
    if (!one[length] || strncmp(one, other, length + 1) != 0)
        return -1;
    return labs(strtol(one + length + 1, NULL, 10) - strtol(other + length + 1, NULL, 10));
}

/* The one loop that a region of the other build must be, or NULL. Without binutils there is no
 * line, and the region's name, such as "advect._omp_fn.0", has to tell. */
static ProgramLoop *match(const Findings *findings, uint64_t runs, const Name *line,
                          const Name *function) {
    ProgramLoop *nearest = NULL;
    long least = MAX_LINES_APART;
    for (EACH_LOOP(loop, findings)) {
        long apart = line->text[0] ? lines_apart(loop->facts.place, line->text)
                     : strstr(function->text, loop->facts.function) ? 0
                                                                    : -1;
        if (loop->facts.runs != runs || apart < 0 || apart > least)
            continue;
        nearest = apart < least ? loop : NULL;
        least = apart;
    }
    return nearest;
}

static bool take_by_address(const Runs *runs, const Exchange *exchange, Error *error) {
    const char *program = runs->settings.built->tuned.text;
    size_t count = exchange->loop_count;
    uint64_t addresses[MAX_PROGRAM_LOOPS] = {0};
    Name *lines = calloc(2 * count + 1, sizeof *lines);
    if (!lines)
        return FAIL_MEMORY(error);
    Name *functions = lines + count;
    for (size_t i = 0; i < count; i++)
        addresses[i] = exchange->loops[i].address;
    symbols_find_lines(program, addresses, count, lines);
    symbols_find_functions(program, addresses, count, functions);
    for (size_t i = 0; i < count; i++) {
        ProgramLoop *loop =
            match(runs->findings, exchange->loops[i].runs, &lines[i], &functions[i]);
        if (loop)
            loop->cpu_s = fmin(loop->cpu_s, exchange->loops[i].seconds);
    }
    free(lines);
    return true;
}

bool loops_take_cpu_times(const Runs *runs, const Run *run, Error *error) {
    Findings *findings = runs->findings;
    const RunRecord *record = run->record;
    if (record->kind == KIND_ON_CPU || record->loops_s > 0)
        findings->host_cpu_s = fmin(findings->host_cpu_s, record->wall_s - record->loops_s);
    if (record->kind != KIND_ON_CPU)
        return take_by_address(runs, run->exchange, error);
    for (size_t i = 0; i < findings->loop_count; i++)
        findings->loops[i].cpu_s = fmin(findings->loops[i].cpu_s, run->exchange->loops[i].seconds);
    return true;
}

void loops_take_gpu_times(Findings *findings, const Run *run) {
    for (size_t i = 0; i < findings->loop_count; i++) {
        ProgramLoop *loop = &findings->loops[i];
        loop->is_on_gpu = !run->exchange->orders[i].stays_on_cpu;
        if (loop->is_on_gpu) {
            loop->gpu_s = run->exchange->loops[i].seconds;
            loop->prefetch_s = run->exchange->loops[i].prefetch_s;
        }
    }
}

static double least_cpu_s(const ProgramLoop *loop) {
    return fmin(loop->cpu_s, loop->profiled_s);
}

static int compare_loops(const void *a, const void *b) {
    const ProgramLoop *one = a, *other = b;
    return FIRST_ORDER(ORDER(least_cpu_s(other), least_cpu_s(one)),
                       strverscmp(one->facts.place, other->facts.place));
}

void loops_sort_hottest_first(Findings *findings) {
    if (findings->loops)
        qsort(findings->loops, findings->loop_count, sizeof *findings->loops, compare_loops);
}
